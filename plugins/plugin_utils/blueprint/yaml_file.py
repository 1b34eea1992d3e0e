"""Reads one YAML document as plain data, and remembers the line of every value.

PyYAML's own loader keeps the last of two equal keys, reads `1.10` as 1.1, `0443` as 291 and `no` as false, and has no
limits. So only its parser is used, and a value is a number only if that number prints as the same text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from ...module_utils.errors import FleetError
from ...module_utils.policy.faults import Fault, Location, describe, quoted
from ...module_utils.printable import spelled_out

LARGEST_FILE = 1024 * 1024
MOST_VALUES = 100_000
DEEPEST_NESTING = 32

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NUMBER = re.compile(r"(0|-?[1-9][0-9]{0,17})(\.[0-9]{1,15})?")
_SYNTAX_REMEDIES = {
    b"```": "Remove the ``` lines, which are Markdown.",
    "\N{NO-BREAK SPACE}".encode(): "This line or the one above has a no-break space. Type plain spaces instead.",
    b"\t": "Indent with spaces, not tabs.",
    b"": "Check the indentation and brackets, and put quotes round values that start with *, { or [.",
}


@dataclass
class _Node:
    value: Any
    line: int
    children: dict[Any, _Node] = field(default_factory=dict)
    size: int = 1
    height: int = 1


class _LineError(Exception):
    """Holds a line and a message."""


class YamlFile:
    def __init__(self, name: str, content: bytes) -> None:
        self.name = spelled_out(name)
        if len(content) > LARGEST_FILE:
            raise FleetError(f"{self.name}: is over the limit of {LARGEST_FILE // 1024} KiB for a YAML file. Split it.")
        try:
            self._root = _Builder(yaml.parse(content, Loader=_LOADER)).document()
        except _LineError as error:
            raise FleetError(f"{self.name}:{error.args[0]}: {error.args[1]}") from None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            near = b"".join(content.splitlines()[max(line - 2, 0) : line])
            remedy = next(remedy for sign, remedy in _SYNTAX_REMEDIES.items() if sign in near)
            raise FleetError(f"{self.name}:{line}: is not valid YAML: {error.problem}. {remedy}") from None
        except yaml.reader.ReaderError as error:
            line = content.count(b"\n", 0, error.position) + 1
            raise FleetError(
                f"{self.name}:{line}: is not text in UTF-8 or UTF-16 ({error.reason}). Save it as UTF-8."
            ) from None
        self.data = self._root.value

    def place(self, at: Location) -> str:
        """`file:line` of a value, or of the nearest thing that holds it."""
        node = self._root
        for step in at:
            same = (child for key, child in node.children.items() if str(key).strip().lower() == step)
            child = node.children.get(step) or next(same, None)
            if child is None:
                break
            node = child
        return f"{self.name}:{node.line}"

    def explain(self, fault: Fault) -> str:
        return f"{self.place(fault.at)}: {describe(fault.at)}: {fault.message}"


class _Builder:
    def __init__(self, events: Iterator[Any]) -> None:
        self.events = events
        self.anchors: dict[str, _Node] = {}
        self.values = 0

    def document(self) -> _Node:
        roots = [
            self._node(next(self.events), 1) for event in self.events if isinstance(event, yaml.DocumentStartEvent)
        ]
        roots = [root for root in roots if root.value is not None]
        if not roots:
            raise _LineError(1, "is empty. Check that the file was saved.")
        if len(roots) > 1:
            raise _LineError(roots[1].line, "starts a second document. Remove the `---`, or use two files.")
        return roots[0]

    def _node(self, event: Any, depth: int) -> _Node:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                alias = quoted(f"*{event.anchor}")
                raise _LineError(line, f"{alias} refers to no finished anchor. If it is a glob, put it in quotes.")
            node = self.anchors[event.anchor]
            self._count(line, node.size, depth + node.height - 1)
            return node
        self._count(line, 1, depth)
        if event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            raise _LineError(line, f"the tag {quoted(event.tag)} is not read here. Remove it.")
        if isinstance(event, yaml.ScalarEvent):
            node = _Node(event.value if event.style or event.tag else _plain_value(event.value), line)
            node.size += len(event.value) // 64  # Or aliases of one long text would multiply it freely.
        else:
            items = []
            while not isinstance(inner := next(self.events), yaml.CollectionEndEvent):
                items.append(self._node(inner, depth + 1))
            if isinstance(event, yaml.MappingStartEvent):
                children = _entries(items)
                node = _Node({key: child.value for key, child in children.items()}, line, children)
            else:
                node = _Node([item.value for item in items], line, dict(enumerate(items)))
            node.size += sum(item.size for item in items)
            node.height += max((item.height for item in items), default=0)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def _count(self, line: int, values: int, depth: int) -> None:
        self.values += values
        if self.values > MOST_VALUES:
            raise _LineError(line, f"is over the limit of {MOST_VALUES} values, aliases included. Make it smaller.")
        if depth > DEEPEST_NESTING:
            raise _LineError(line, f"is nested past the limit of {DEEPEST_NESTING} levels. Flatten it.")


def _plain_value(text: str) -> Any:
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    if not (number := _NUMBER.fullmatch(text)):
        return text
    value = float(text) if number[2] else int(text)
    return value if str(value) == text else text


def _entries(items: list[_Node]) -> dict[str, _Node]:
    """A mapping's values by key, each at its key's line, with `<<` merged in."""
    own: dict[str, _Node] = {}
    for key, item in zip(items[::2], items[1::2], strict=True):
        if isinstance(key.value, (dict, list)):
            raise _LineError(key.line, "has a key that is not text. Templates such as {{ x }} are never filled in.")
        name = str(key.value).lower() if key.value is None or isinstance(key.value, bool) else str(key.value)
        if name in own:
            first = own[name].line
            raise _LineError(key.line, f"{quoted(name)} is given twice, first on line {first}. Keep one.")
        own[name] = _Node(item.value, key.line, item.children)
    merged = own.pop("<<", None)
    if merged is None:
        return own
    for source in merged.children.values() if isinstance(merged.value, list) else [merged]:
        if not isinstance(source.value, dict):
            raise _LineError(merged.line, "`<<` can merge only mappings. Point it at one.")
        own = {**source.children, **own}
    return own


def as_yaml(document: Any) -> str:
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True)
