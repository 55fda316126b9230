"""Model servers behind one `Provider` protocol."""

import sys

# httpx imports its own command line, and rich and pygments with it, unless that fails. They take longer to
# load than all the rest of it.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
