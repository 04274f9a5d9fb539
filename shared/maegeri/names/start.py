"""Where in an earlier result a movement starts."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from maegeri.documents import Document, Number, Text
from maegeri.model.values import Bounded


class Start(Document):
    """The body's and muscles' whole state in an earlier `result` at `time`, by default its end."""

    result: Text
    time: Annotated[Number, Field(ge=0)] | None = None
    state: dict[Text, Bounded] | None = None  # copied from the result when the document is read

    @model_validator(mode="before")
    @classmethod
    def _result_alone(cls, data: Any) -> Any:
        return {"result": data} if isinstance(data, str) else data
