"""Long lists, a page at a time. A page costs the same however deep it lies."""

from typing import Annotated, Generic, TypeVar

from fastapi import Query
from pydantic import BaseModel

T = TypeVar("T")
Limit = Annotated[int, Query(ge=1, le=500, description="The most items on the page.")]
Before = Annotated[int | None, Query(ge=0, le=2**53, description="The `next` of the page before.")]
Search = Annotated[
    str | None,
    Query(
        max_length=200,
        pattern=r"^[^\x00]*$",
        description="Words that must each be in the name, owner or kind.",
    ),
]


class Page(BaseModel, Generic[T]):
    """A part of a long list."""

    items: list[T]
    """The items on this page, newest first."""
    next: int | None
    """What to pass as `before` for the following page. It is null on the last."""


def page_of(numbered: dict[int, T], limit: int) -> Page[T]:
    """From up to `limit` + 1 items by their falling numbers. The extra one shows that more follow."""
    following = list(numbered)[limit - 1] if len(numbered) > limit else None
    return Page(items=list(numbered.values())[:limit], next=following)
