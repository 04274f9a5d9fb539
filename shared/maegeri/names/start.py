"""Where in an earlier result a movement starts."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from maegeri.documents import Document, Number, Text
from maegeri.model.values import Bounded


class Start(Document):
    """A moment of an earlier result, from whose whole state of body and muscles a movement begins.

    The result's name alone may stand for it.
    """

    result: Text
    """The id of a stored job, or the folder that its files were written to. Its model needs the same
    coordinates, muscles and motor units.
    """

    time: Annotated[Number, Field(ge=0)] | None = None
    """The moment of that result's best movement, in seconds. By default it is the end."""

    state: dict[Text, Bounded] | None = None
    """The values of the state at that moment. Maegeri copies them from the result when it reads the document,
    so leave this out.
    """

    @model_validator(mode="before")
    @classmethod
    def _result_alone(cls, data: Any) -> Any:
        return {"result": data} if isinstance(data, str) else data
