"""The text of a PDF."""

import io
import logging

import pypdf

from wikichat.model.errors import WikichatError

MAX_PAGES = 5_000

# pypdf logs each flaw that it works around, and most real files have some.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def pdf_text(data: bytes, name: str) -> tuple[str, str, str]:
    """The title, the text, and a warning if some pages have none."""
    try:
        reader = pypdf.PdfReader(io.BytesIO(data))
        if len(reader.pages) > MAX_PAGES:
            raise WikichatError(
                f"{name} is over the limit of {MAX_PAGES:,} pages.", "Split it and ingest the parts."
            )
        pages = [page.extract_text().strip() for page in reader.pages]
        title = str(reader.metadata.title or "") if reader.metadata else ""
    except WikichatError:
        raise
    except pypdf.errors.FileNotDecryptedError as error:
        raise WikichatError(
            f"{name} is encrypted with a password.", "Open it, save a copy without one, and ingest that."
        ) from error
    except Exception as error:  # On a damaged file pypdf also raises KeyError, TypeError and others.
        raise WikichatError(
            f"{name} is damaged or is not a PDF ({error}).", "Download or export it again."
        ) from error
    if not any(pages):
        raise WikichatError(
            f"{name} has no text: it looks scanned.", "Run it through text recognition (OCR) first."
        )
    blank = pages.count("")
    warning = f"{blank} of {len(pages)} pages have no text, and may be scans." if blank else ""
    return title, "\n\n".join(filter(None, pages)), warning
