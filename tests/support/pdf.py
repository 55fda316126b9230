"""Real PDF files for tests."""

import io

from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject


def make_pdf(pages, *, title=None, password=None):
    """One page for each ASCII text; an empty one is like a scan. An empty password still encrypts."""
    writer = PdfWriter()
    font = _dictionary(
        Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica")
    )
    for text in pages:
        page = writer.add_blank_page(612, 792)
        page[NameObject("/Resources")] = _dictionary(Font=_dictionary(F1=font))
        lines = " ".join(f"<{line.encode().hex()}> Tj T*" for line in text.splitlines())
        content = ContentStream(None, writer)
        content.set_data(f"BT /F1 11 Tf 14 TL 72 720 Td {lines} ET".encode())
        page.replace_contents(content)
    if title:
        writer.add_metadata({"/Title": title})
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-256")
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def _dictionary(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})
