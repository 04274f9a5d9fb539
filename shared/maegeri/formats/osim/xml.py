"""OpenSim's XML, as components whose properties can be read by name."""

import math
import re
from collections.abc import Iterator
from typing import NoReturn
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from maegeri.errors import InputError, quoted

_MOST_LEVELS, _MOST_ELEMENTS = 64, 1_000_000
_TOO_LARGE = f"It passes the limit of {_MOST_LEVELS} levels or {_MOST_ELEMENTS:,} elements."


class Element:
    """A tag with its attributes, text and children. What it lacks is taken from the file's `defaults`."""

    __slots__ = ("attributes", "children", "defaults", "line", "parent", "tag", "text", "version")

    def __init__(self, tag: str, attributes: dict[str, str], parent: "Element | None", line: int) -> None:
        self.tag, self.attributes, self.parent, self.line = tag, attributes, parent, line
        self.text = ""
        self.children: list[Element] = []
        self.defaults: dict[str, Element] = parent.defaults if parent else {}
        stated = attributes.get("Version", "") if tag == "OpenSimDocument" else ""
        self.version: int = parent.version if parent else 0  # the file's, which its root states
        if stated.isdecimal():
            self.version = int(stated[:9])

    @property
    def name(self) -> str:
        return self.attributes.get("name", "").strip()

    def child(self, *tags: str) -> "Element | None":
        """The first child with one of these tags."""
        for holder in (self, self.defaults.get(self.tag)):
            for child in holder.children if holder else ():
                if child.tag in tags:
                    return child
        return None

    def members(self, *tags: str) -> list["Element"]:
        """The objects of a set or list property."""
        holder = self.child(*tags)
        holder = holder and (holder.child("objects") or holder)
        return [child for child in holder.children if child.tag != "groups"] if holder else []

    def descendants(self) -> Iterator["Element"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def first(self, tag: str) -> "Element | None":
        """Itself or its first descendant with this tag, other than one among the file's `defaults`."""
        found = (element for element in [self, *self.descendants()] if element.tag == tag)
        return next((e for e in found if not e.parent or e.parent.tag != "defaults"), None)

    def stated(self, tag: str) -> str:
        """A `word`, which is empty also where OpenSim has written that there is none."""
        return "" if self.word(tag) == "Unassigned" else self.word(tag)

    def word(self, *tags: str) -> str:
        return child.text.strip() if (child := self.child(*tags)) else ""

    def switch(self, tag: str, default: bool = False) -> bool:
        word = self.word(tag).lower() or str(default).lower()
        if word not in ("true", "false", "1", "0"):
            self.refuse(f"<{tag}> should be true or false, not {quoted(word)}.")
        return word in ("true", "1")

    def numbers(self, tag: str, default: tuple[float, ...] = (), infinite: bool = False) -> list[float]:
        """As many as `default` has, unless that is empty."""
        text = self.word(tag)
        try:
            values = [float(word) for word in re.split(r"[\s(),~\[\]]+", text) if word] or list(default)
        except ValueError:
            self.refuse(f"<{tag}> should hold numbers, not {quoted(text)}.")
        if default and len(values) != len(default):
            self.refuse(
                f"<{tag}> should hold {len(default)} number{'s' * (len(default) > 1)}, not {quoted(text)}."
            )
        if any(math.isnan(value) or (math.isinf(value) and not infinite) for value in values):
            self.refuse(f"<{tag}> should be given and finite, not {quoted(text)}.")
        return values

    def upgraded(self, tag: str, default: tuple[float, ...]) -> list[float]:
        """`numbers` that OpenSim 4 moves elsewhere when it opens an older file, and cuts to six digits."""
        return [float(f"{value:.6g}") for value in self.numbers(tag, default)]

    def number(self, tag: str, default: float = math.nan, infinite: bool = False) -> float:
        return self.numbers(tag, (default,), infinite)[0]

    def given(self, keys: dict[str, str]) -> dict[str, float]:
        """For each of our keys, the number under its tag, if the file has one."""
        return {key: self.number(tag) for key, tag in keys.items() if self.word(tag)}

    def refuse(self, cause: str) -> NoReturn:
        raise InputError(f"line {self.line}, {self}: {cause}")

    def __str__(self) -> str:
        return f"{self.tag} {quoted(self.name)}" if self.name else self.tag


def read_xml(content: bytes) -> Element:
    """The root. Without namespaces, since OpenSim writes tags with `::`; and without entities."""
    from charset_normalizer import from_bytes

    # OpenSim's own reader lets pass any encoding, any comment and a bare ampersand, and its files have them.
    text = str(from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best() or "")
    text = re.sub(r"<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), text, flags=re.DOTALL)
    text = re.sub(r"&(?!#?\w{1,20};)", "&amp;", re.sub(r"\A\s*<\?xml[^>]*>", "", text))
    if text.count("<") - text.count("</") > _MOST_ELEMENTS:
        raise InputError(_TOO_LARGE)
    parser = expat.ParserCreate()
    opened = [Element("", {}, None, 0)]

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(opened) > _MOST_LEVELS:
            raise InputError(_TOO_LARGE)
        opened[-1].children.append(element := Element(tag, attributes, opened[-1], parser.CurrentLineNumber))
        opened.append(element)

    def characters(data: str) -> None:
        if not opened[-1].children:
            opened[-1].text += data

    def refuse_declarations(*_: object) -> None:
        raise InputError("It has a DOCTYPE, which OpenSim never writes and Maegeri does not read.")

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: opened.pop()
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = characters, refuse_declarations
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        cut_short = f" It ends inside <{opened[-1].tag}>, so it may be cut short." * (
            len(opened) > 1 and error.lineno > text.rstrip().count("\n")
        )
        raise InputError(f"It is not valid XML: {error}.{cut_short}") from None
    return opened[0].children[0]


def xml_text(root: Element, indent: str = "\t") -> str:
    return "\n".join(['<?xml version="1.0" encoding="UTF-8" ?>', *_lines(root, "", indent), ""])


def _lines(element: Element, margin: str, indent: str) -> Iterator[str]:
    attributes = (f"{key}={quoteattr(value)}" for key, value in element.attributes.items())
    opening = " ".join([element.tag, *attributes])
    if not element.children:
        yield f"{margin}<{opening}>{escape(element.text.strip())}</{element.tag}>"
        return
    yield f"{margin}<{opening}>"
    for child in element.children:
        yield from _lines(child, margin + indent, indent)
    yield f"{margin}</{element.tag}>"
