"""Describes the form of a document, and reads a typed one into exactly that form."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from .faults import Fault, Location, quoted

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_WHOLE_NUMBER = re.compile(r"(0|-?[1-9][0-9]{0,17})(\.0+)?")
_ANCHOR_PREFIXES = ("x-", ".")


class Shape(NamedTuple):
    """`kind` is text, prose, number, flag, list, table (free keys), record (known keys), glob or anything."""

    kind: str
    doc: str = ""
    choices: tuple[str, ...] = ()
    bounds: tuple[int, int] = (0, 2**32 - 1)
    item: Any = None
    fields: Mapping[str, Any] = {}
    required: tuple[str, ...] = ()


def text(doc: str = "", *choices: str) -> Shape:
    return Shape("text", doc, choices)


def number(doc: str, low: int = 0, high: int = 2**32 - 1) -> Shape:
    return Shape("number", doc, bounds=(low, high))


def flag(doc: str) -> Shape:
    return Shape("flag", doc)


def list_of(item: Shape, doc: str = "") -> Shape:
    return Shape("list", doc, item=item)


def table_of(item: Shape, doc: str = "") -> Shape:
    return Shape("table", doc, item=item)


def record(doc: str, fields: Mapping[str, Shape], *required: str) -> Shape:
    return Shape("record", doc, fields=fields, required=required)


ANY_OF = record("Any one of several globs.", {"any": list_of(text())}, "any")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The remedy for an unknown word."""
    import difflib  # Only on failure: a converged run does not pay for it.

    known = list(choices)
    close = difflib.get_close_matches(word[:100].lower(), known, n=1, cutoff=0.7)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."


def conform(value: Any, shape: Shape) -> tuple[Any, list[Fault]]:
    """`value` in the form of `shape`, less the parts that do not fit, and a fault for each of those.

    Letter case, quotes and stray spaces are put right.
    """
    reader = _Reader()
    return reader.read(value, shape, ()), reader.faults


class _MisfitError(Exception):
    pass


class _Reader:
    def __init__(self) -> None:
        self.faults: list[Fault] = []

    def read(self, value: Any, shape: Shape, at: Location) -> Any:
        """None stands for a value that does not fit."""
        try:
            if shape.kind == "anything" or (shape.kind == "prose" and value is None):
                return value
            if shape.kind == "glob":
                return self.read(value, ANY_OF if isinstance(value, Mapping) else text(), at)
            if shape.kind == "list":
                return self._list(value, shape, at)
            if shape.kind in ("record", "table"):
                return self._mapping(value, shape, at)
            return _scalar(value, shape)
        except _MisfitError as misfit:
            self.faults.append(Fault(at, str(misfit)))
            return None

    def _list(self, value: Any, shape: Shape, at: Location) -> list[Any] | None:
        if value is None:
            return []
        if not isinstance(value, (list, tuple)):
            raise _MisfitError(f"must be a list, not {quoted(value)}. Start each item with `- `, or put them in [ ].")
        items = [self.read(item, shape.item, (*at, index)) for index, item in enumerate(value)]
        if shape.item.kind == "record":  # Misfits keep their place, so that later faults name the right index.
            return [item or {} for item in items]
        return None if None in items else items

    def _mapping(self, value: Any, shape: Shape, at: Location) -> dict[str, Any]:
        if value is None:
            value = {}
        if not isinstance(value, Mapping):
            example = next(iter(shape.required or shape.fields), "name")
            raise _MisfitError(f"must be a mapping, not {quoted(value)}. Write it like `{{{example}: ...}}`.")
        result: dict[str, Any] = {}
        for key, item in value.items():
            if not at and str(key).startswith(_ANCHOR_PREFIXES):
                continue
            try:
                name = self._key(key, shape, result)
            except _MisfitError as misfit:
                self.faults.append(Fault((*at, str(key)), str(misfit)))
                continue
            result[name] = self.read(item, shape.item or shape.fields[name], (*at, name))
        self.faults += [
            Fault((*at, name), f"is missing. Add `{name}`.") for name in shape.required if name not in result
        ]
        return {name: item for name, item in result.items() if item is not None or shape.item == Shape("anything")}

    def _key(self, key: Any, shape: Shape, seen: Mapping[str, Any]) -> str:
        name: str = _scalar(key, text())
        if shape.kind == "record":
            name = name.lower()
            if name not in shape.fields:
                raise _MisfitError(f"is not a known field here. {suggestion(name, shape.fields)}")
        if not name:
            raise _MisfitError("has an empty name. Give it one.")
        if name in seen:
            raise _MisfitError("is given twice. Keep one.")
        return name


def _scalar(value: Any, shape: Shape) -> Any:
    if value is None:
        raise _MisfitError("has no value. Give one, or remove the line.")
    if not isinstance(value, (str, int, float)):
        raise _MisfitError(f"must be a single value, not {quoted(value)}. Give one, in quotes if it holds {{ or [.")
    word = str(value).strip()
    if shape.kind == "flag":
        if word.lower() not in _BOOLEANS:
            raise _MisfitError(f"{quoted(value)} is neither true nor false. Write one of those.")
        return _BOOLEANS[word.lower()]
    if shape.kind == "number":
        low, high = shape.bounds
        whole = _WHOLE_NUMBER.fullmatch(word)
        if not whole or not low <= int(whole[1]) <= high:
            wanted = str(low) if low == high else f"a whole number from {low} to {high}, in plain digits"
            raise _MisfitError(f"{quoted(value)} is not allowed. Write {wanted}.")
        return int(whole[1])
    if isinstance(value, bool) and not shape.choices:
        raise _MisfitError(f"reads as the truth value {word.lower()}, but must be text. Put it in quotes.")
    if shape.kind == "text" and not word.isprintable():
        raise _MisfitError(f"{quoted(value)} holds an invisible character. Type it again.")
    if shape.choices and word.lower() not in shape.choices:
        raise _MisfitError(f"{quoted(value)} is not a known value. {suggestion(word, shape.choices)}")
    return word.lower() if shape.choices else word
