"""The OpenSim file that a model came from, kept so that what Maegeri does not use can be written back."""

import base64
import binascii
import zlib
from typing import Annotated

from pydantic import Field

from maegeri.documents import Document, Text, optional
from maegeri.errors import InputError
from maegeri.model.values import Name, Positive

MAX_XML_BYTES = 32_000_000


class Origin(Document):
    """The OpenSim file that a model was read from, kept so that it can be written back with nothing lost."""

    packed: Annotated[str, Field(max_length=2 * MAX_XML_BYTES, repr=False)]
    """The file's XML, compressed by zlib and then written in Base64."""

    scales: dict[Name, Positive | tuple[Positive, Positive, Positive]] = optional({})
    """By body, the factor by which it has been enlarged since, and by which its geometry must be when it is
    written. Three factors are those along its x, y and z.
    """

    couplers: dict[Text, Name] = optional({})
    """For each of the file's coupler constraints of several coordinates, the coordinate that follows."""

    def __eq__(self, other: object) -> bool:
        """Files that differ only in what Maegeri does not use give equal models."""
        return isinstance(other, Origin) and (self.scales, self.couplers) == (other.scales, other.couplers)

    @staticmethod
    def pack(content: bytes) -> str:
        return base64.b64encode(zlib.compress(content)).decode()

    def content(self) -> bytes:
        """The file's XML, up to a limit that its closing tags and escapes cannot pass."""
        try:
            return zlib.decompressobj().decompress(base64.b64decode(self.packed), 4 * MAX_XML_BYTES)
        except (binascii.Error, zlib.error, ValueError):
            raise InputError("origin.packed: It is damaged. Remove `origin` to go on without it.") from None
