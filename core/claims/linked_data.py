"""Reads schema.org's terms from JSON-LD, in the many shapes that say the same thing."""

import html
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

Node = dict[str, Any]
_PREFIXES = ("", "schema:", "http://schema.org/", "https://schema.org/")
# With its semicolon only: in an address, "&region=1" is no "®".
_CHARACTER_REFERENCE = re.compile(r"&#?\w+;")


def listed(value: Any) -> list[Any]:
    """A property's values, whether it has none, one or several."""
    if isinstance(value, dict):
        value = value.get("@list") or value.get("@set") or value
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def has_type(node: Any, name: str) -> bool:
    """Whether a node is of a type, written bare, with a prefix or as a whole address."""
    if not isinstance(node, dict):
        return False
    types = listed(node.get("@type") or node.get("type"))
    return any(re.split("[/:#]", str(written))[-1] == name for written in types)


def is_reference(node: Node) -> bool:
    """Whether a node only names another, and says nothing itself."""
    return node.keys() <= {"@id", "@type"}


def nodes(value: Any, parent: Node | None = None) -> Iterator[tuple[Node, Node | None]]:
    """Every object in a JSON value, with the object that holds it."""
    if isinstance(value, dict):
        yield value, parent
        holder: Node | None = value
        contents = list(value.values())
    elif isinstance(value, list):
        holder = parent
        contents = value
    else:
        return
    for inner in contents:
        if isinstance(inner, dict | list):
            yield from nodes(inner, holder)


def as_text(value: Any) -> str | None:
    """A value's text, if it is text."""
    if isinstance(value, dict):
        value = value.get("@value")
    if not isinstance(value, str):
        return None
    return _CHARACTER_REFERENCE.sub(lambda reference: html.unescape(reference[0]), value)


class Graph:
    """A JSON value whose nodes may refer to one another by `@id`."""

    def __init__(self, value: Any) -> None:
        self._value = value

    @cached_property
    def _by_id(self) -> dict[str, Node]:
        described: dict[str, Node] = {}
        for node, _ in nodes(self._value):
            if isinstance(node.get("@id"), str):
                described.setdefault(node["@id"], {}).update(node)
        return described

    def _described(self, value: Any) -> Any:
        """The node that a value refers to, or else the value."""
        if isinstance(value, dict) and isinstance(value.get("@id"), str):
            # Only a bare reference: some sites give all their nodes one id.
            if is_reference(value):
                return self._by_id.get(value["@id"], value)
        elif isinstance(value, str) and value.startswith(("#", "_:", "http")):
            return self._by_id.get(value, value)
        return value

    def things(self, node: Any, name: str) -> list[Any]:
        """A property's values, with each reference replaced by the node that it names."""
        return [self._described(value) for value in values(node, name)]

    def name(self, node: Any, name: str) -> str | None:
        """The name of a property's first value that has one, or is one."""
        names = (as_text(thing) or text(thing, "name") for thing in self.things(node, name))
        return next(filter(None, names), None)


def values(node: Any, name: str) -> list[Any]:
    """A property's values as they are written."""
    if isinstance(node, dict):
        # Microdata that states no type comes with its properties one level down.
        if node.keys() == {"properties"}:
            return values(node["properties"], name)
        for prefix in _PREFIXES:
            if prefix + name in node:
                return listed(node[prefix + name])
    return []


def text(node: Any, *names: str) -> str | None:
    """The first text that any of these properties has."""
    texts = (as_text(value) for name in names for value in values(node, name))
    return next(filter(None, texts), None)


def links(node: Any, *names: str) -> list[str]:
    """The addresses that these properties have, as text or as references."""
    stated = (value for name in names for value in values(node, name))
    written = (as_text(value) or text(value, "@id") for value in stated)
    return [link.strip() for link in written if link and link.strip()]
