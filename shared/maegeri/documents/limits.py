"""How large a document may be."""

from maegeri.errors import InputError

MAX_FILE_BYTES = 2_000_000
MAX_SENT_YAML_BYTES = 300_000  # to a server; YAML is a hundred times slower to read than JSON
MAX_NESTING = 32
MAX_VALUES = 400_000


def too_many_values(source: str = "The document") -> InputError:
    return InputError(f"{source} holds more than the limit of {MAX_VALUES:,} values.")


def too_deep(source: str = "The document") -> InputError:
    return InputError(f"{source} is nested more than {MAX_NESTING} levels deep.")
