"""Long lists, a page at a time. A page costs the same however deep it lies."""

from typing import Annotated, Generic, TypeVar

from fastapi import Query
from pydantic import BaseModel

T = TypeVar("T")
Limit = Annotated[int, Query(ge=1, le=500, description="The most items on the page.")]
Before = Annotated[int | None, Query(ge=0, le=2**53, description="The `next` of the page before.")]


class Page(BaseModel, Generic[T]):
    """Pass `next` as `before` for the following page. It is null on the last."""

    items: list[T]
    next: int | None


def page_of(numbered: dict[int, T], limit: int) -> Page[T]:
    """From up to `limit` + 1 items by their falling numbers. The extra one shows that more follow."""
    following = list(numbered)[limit - 1] if len(numbered) > limit else None
    return Page(items=list(numbered.values())[:limit], next=following)
