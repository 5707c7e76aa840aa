"""One spelling for all the ways in which people write a header."""

import unicodedata


def normalise_header(text: str) -> str:
    """Keeps only letters and digits, so that "Unit Price *", "unit_price" and "unitPrice" agree."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
