"""Which page of a list is wanted."""

from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta

from app.core.paging import Page, PageNumber

T = TypeVar("T")
PageSize = Annotated[int, Meta(ge=1, le=1000)]


class Paging(msgspec.Struct, rename="camel"):
    page: PageNumber = 1
    limit: PageSize = 200

    @property
    def offset(self) -> int:
        return (self.page - 1) * self.limit

    def of(self, items: list[T], total: int) -> Page[T]:
        return Page.of(items, total, self.page, self.limit)


class Search(Paging):
    q: Annotated[str, Meta(max_length=200)] | None = None

    @property
    def text(self) -> str | None:
        return (self.q or "").strip() or None
