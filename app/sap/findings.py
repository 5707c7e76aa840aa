"""What SAP's confirmations say about one key. Pure."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from app.sap.wire import Confirmation


@dataclass(frozen=True)
class Finding:
    standing: Confirmation | None
    # The numbers of those that were posted and then reversed.
    reversed: list[str]


def find(key: UUID, confirmations: Iterable[Confirmation]) -> Finding:
    # A reversal is a document of its own, which may repeat the key of the one that it undoes.
    postings = [each for each in confirmations if each.carries(key) and not each.is_reversal]
    standing = next((each for each in postings if not each.is_reversed), None)
    return Finding(standing, sorted({each.number for each in postings if each.is_reversed and each.number}))
