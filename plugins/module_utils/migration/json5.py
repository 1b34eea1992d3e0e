"""Reads JSON5, which OpenClaw's config is. The standard library cannot, and a host has nothing else."""

from __future__ import annotations

import json
import re
from typing import Any

_TOKEN = re.compile(
    r"""(?P<blank>//[^\n]*|/\*.*?\*/|[\s\ufeff]+)|(?P<text>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|(?P<word>[\w$.+-]+)|.""",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|\r\n|.)", re.DOTALL)
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}


def loads(source: str) -> Any:
    """Raises ValueError."""
    tokens = [token for token in _TOKEN.finditer(source) if not token["blank"]]
    following = [token[0] for token in tokens[1:]] + [""]
    return json.loads(" ".join(map(_as_json, tokens, following)))


def _as_json(token: re.Match[str], following: str) -> str:
    word = token[0]
    if token["text"]:
        return json.dumps(_ESCAPE.sub(_unescaped, word[1:-1]))
    if not token["word"]:
        return "" if word == "," and following in ("]", "}") else word
    if following == ":":
        return json.dumps(word)
    if word in ("true", "false", "null"):
        return word
    return json.dumps(int(word, 0) if re.fullmatch(r"[+-]?(0[xX]\w+|\d+)", word) else float(word))


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 2 else _ESCAPED.get(code, code)
