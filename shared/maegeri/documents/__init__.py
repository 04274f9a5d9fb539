"""What jobs and models share as documents: reading, limits, and errors that name the field."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, NoReturn, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

from maegeri.documents.limits import MAX_FILE_BYTES, MAX_NESTING, MAX_VALUES, too_deep, too_many_values
from maegeri.errors import Fault, InputError, quoted, unknown

YAML_SUFFIXES = (".yaml", ".yml")
_MOST_FAULTS_SHOWN = 10
_DEFAULT_TAGS = ("pulses", "genetic", "pareto", "virtual")  # the kinds that need not be written

T = TypeVar("T")
Location = tuple[str | int, ...]
Named = Literal[
    "model", "table", "forces", "loads", "markers", "trials", "weights", "posture", "result", "state"
]
"""What a document can name instead of holding it."""
Names = Mapping[str, Named]


def _not_a_switch(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"Input should be a number, not {str(value).lower()}.")
    return value


def _printable(text: str) -> str:
    if re.search(r"[\x00-\x1f\x7f-\x9f]", text) or len(text) > 200:
        raise ValueError("Text should be one line of at most 200 characters, without control characters.")
    return text


Number = Annotated[float, BeforeValidator(_not_a_switch)]
Count = Annotated[int, BeforeValidator(_not_a_switch)]
Text = Annotated[str, AfterValidator(_printable)]


class Document(BaseModel):
    """An immutable part of a job or model that knows all its keys and holds finite numbers."""

    NAMES: ClassVar[Names] = {}
    """Where it may have names, which are resolved before it is parsed.

    `objective.[track].motion` is the `motion` of each item of `objective` whose `kind` is `track`, and
    `*` stands for every key.
    """

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, Mapping) else ():
            if key not in cls.model_fields:
                reject((str(key)[:70],), unknown("key", key, cls.model_fields))
        return data

    @classmethod
    def parse(cls, data: Any, **context: Any) -> Self:
        """The document that plain `data` describes, or an `InputError` that names each bad field."""
        check_size(data)
        return cls.parse_stored(data, **context)

    @classmethod
    def parse_stored(cls, data: Any, **context: Any) -> Self:
        """The same without the limits of size, which a document may pass once its defaults are filled in."""
        try:
            return cls.model_validate(data, context=context)
        except ValidationError as error:
            details = error.errors(include_url=False)[:_MOST_FAULTS_SHOWN]
            raise InputError([_fault(detail, data) for detail in details]) from None

    def to_dict(self) -> dict[str, Any]:
        """Plain data, fit for JSON or YAML, that reads back as this document."""
        return self.model_dump(mode="json", exclude_none=True)


def typed(record: type[T], data: Any) -> T:
    """A dataclass from the plain data that Maegeri itself has made of one."""
    value: T = _adapter(record).validate_python(data)
    return value


_adapter: Any = cache(TypeAdapter)


def optional(default: Any) -> Any:
    """A key that is written only where it is used, so that older clients can read all other documents."""
    return Field(default=default, exclude_if=lambda value: value == default)


def reject(location: Location, message: str) -> NoReturn:
    """Fails validation at a field below the document whose validator calls this."""
    error = PydanticCustomError("rejected", "{message}", {"message": message})
    raise ValidationError.from_exception_data("", [InitErrorDetails(type=error, loc=location, input=None)])


@contextmanager
def rejecting(location: Location) -> Iterator[None]:
    """Reports an `InputError` of its block at a field."""
    try:
        yield
    except InputError as error:
        reject(location, str(error))


def require_known(location: Location, what: str, name: str, choices: Iterable[str]) -> None:
    if name not in (choices := list(choices)):
        reject(location, unknown(what, name, choices))


def read_document(path: Path) -> Any:
    """The plain data in a YAML 1.2 or JSON file."""
    return parse_document(read_bytes(path, MAX_FILE_BYTES), str(path))


def parse_document(content: bytes, source: str, as_json: bool = False) -> Any:
    """The same from the bytes of a file called `source`."""
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{source} is larger than the limit of {MAX_FILE_BYTES / 1e6:g} MB.")
    as_json = as_json or source.lower().endswith(".json")
    try:
        if as_json:
            return json.loads(content, object_pairs_hook=_without_duplicates)
        from maegeri.documents.yaml_text import read_yaml  # slow to import, and often not needed

        return read_yaml(content, source)
    except InputError:
        raise
    except RecursionError:
        raise too_deep(source) from None
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{source} is not valid {'JSON' if as_json else 'YAML'}: {str(error)[:1000]}"
        ) from None


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {quoted(key)} appears twice.")
    return mapping


def read_bytes(path: Path, limit: int) -> bytes:
    """The content of a user's file of at most `limit` bytes."""
    try:
        is_too_large = path.stat().st_size > limit
        with path.open("rb") as file:
            # A pipe has no size. A limit on the reading would be allocated whole, so only a pipe gets one.
            content = b"" if is_too_large else file.read(-1 if path.is_file() else limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    if is_too_large or len(content) > limit:
        raise InputError(f"{path} is larger than the limit of {limit / 1e6:g} MB.")
    return content


def check_size(data: Any) -> None:
    """Refuses data that is too deep or too large, also where YAML aliases multiply it."""
    level, count = [data], 0
    for _ in range(MAX_NESTING + 1):
        below: list[Any] = []
        for value in level:
            if isinstance(value, Mapping | list | tuple):
                count += len(value)
                if count > MAX_VALUES:
                    raise too_many_values()
                below.extend([*value, *value.values()] if isinstance(value, Mapping) else value)
            elif isinstance(value, str) and not value.isascii() and re.search("[\ud800-\udfff]", value):
                raise InputError(f"The text {quoted(value)} is not valid Unicode.")
        if not (level := below):
            return
    raise too_deep()


def _fault(detail: ErrorDetails, data: Any) -> Fault:
    field, context, given = field_name(detail["loc"], data), detail.get("ctx", {}), detail["input"]
    match detail["type"]:
        case "missing":
            message = "This is required."
        case "union_tag_not_found":
            field, message = f"{field}.kind", "This is required."
        case "rejected":
            message = detail["msg"]
        case "value_error":
            message = str(context["error"])
        case "literal_error" if "'" in context["expected"]:
            message = unknown("choice", given, re.findall("'(.*?)'", context["expected"]))
        case "union_tag_invalid":
            key = context["discriminator"].strip("'")
            field += f".{key}"
            message = unknown(key, context["tag"], re.findall("'(.*?)'", context["expected_tags"]))
        case "model_type" | "model_attributes_type" | "dict_type":
            message = f"Input should be a mapping of keys to values, not {quoted(given)}."
        case "too_short" | "too_long":
            message = (
                re.sub(r"^\w+ should", "Input should", detail["msg"]).replace(" after validation", "") + "."
            )
        case _:
            message = f"{detail['msg'].replace('valid tuple', 'list')}, not {quoted(given)}."
    return Fault(field, message)


def field_name(location: Location, data: Any = None) -> str:
    """`objective[0].window`, without the tags that pydantic adds for the members of a union."""
    name = ""
    for part in location:
        given = data if isinstance(data, Mapping) else {}
        if part in (given.get("kind"), given.get("strategy"), *_DEFAULT_TAGS) and part not in given:
            continue
        name += f"[{part}]" if isinstance(part, int) else f".{part}"
        if isinstance(data, Mapping):
            data = data.get(part)
        else:
            data = (
                data[part] if isinstance(data, list) and isinstance(part, int) and part < len(data) else None
            )
    return name.removeprefix(".")
