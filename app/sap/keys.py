"""What makes two spellings the same work order, order or operation."""

import unicodedata
from uuid import UUID, uuid5

# Keys already in SAP's books derive from this value and from the rules below: neither may ever change.
NAMESPACE = UUID("6f1d0c52-8a4b-4e0f-9b57-3c2e7a91d4b8")


def idem_key(organisation_name: str, work_order_no: str) -> UUID:
    """By the organisation's name, not its row, so that even a database built anew arrives at the same key."""
    return uuid5(uuid5(NAMESPACE, organisation_name.lower()), normal_number(work_order_no))


def normal_number(number: str) -> str:
    """Spreadsheets drop leading zeros, and 000123 coming back as 123 must not count as new work."""
    text = " ".join(unicodedata.normalize("NFKC", number).split()).upper()
    return (text.lstrip("0") or "0") if text.isdecimal() else text


def normal_operation(operation: str) -> str:
    text = normal_number(operation)
    return text.zfill(4) if text.isdecimal() else text
