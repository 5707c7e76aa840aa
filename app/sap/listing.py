"""Which page of a list is wanted."""

from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta

from app.core.paging import Page, PageNumber

T = TypeVar("T")


class Paging(msgspec.Struct, rename="camel"):
    page: PageNumber = 1
    limit: Annotated[int, Meta(ge=1, le=1000)] = 200

    @property
    def offset(self) -> int:
        return (self.page - 1) * self.limit

    def of(self, items: list[T], total: int) -> Page[T]:
        return Page.of(items, total, self.page, self.limit)
