"""Lists come a page at a time, counted from 1."""

from typing import Annotated, Generic, Self, TypeVar

import msgspec
from msgspec import Meta

Item = TypeVar("Item")

PageNumber = Annotated[int, Meta(ge=1, le=1_000_000_000)]
RowId = Annotated[int, Meta(ge=1, le=2**63 - 1)]


class Page(msgspec.Struct, Generic[Item], rename="camel"):
    """The import routes call the page size `limit`, and the ledger's call it `size`."""

    items: list[Item]
    total: int
    page: int
    limit: int
    size: int
    total_pages: int

    @classmethod
    def of(cls, items: list[Item], total: int, page: int, size: int) -> Self:
        return cls(items, total, page, size, size, -(-total // size))
