"""The fleet report as one HTML page that loads nothing."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files

import jinja2

from .report import Data, counted, stamp


def render(report: Data, columns: Sequence[str], rows: list[Data]) -> str:
    template, style, script = (
        files(__package__).joinpath(f"page.{kind}").read_text(encoding="utf-8") for kind in ("html.j2", "css", "js")
    )
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(stamp=stamp, counted=counted)
    # Should escaping ever fail, the browser still runs nothing but this script and fetches nothing.
    policy = (
        f"default-src 'none'; base-uri 'none'; form-action 'none'; style-src {_hash(style)}; script-src {_hash(script)}"
    )
    worst_first = sorted(rows, key=lambda row: (row["health"] == "healthy", not row["attention"]))
    return environment.from_string(template).render(
        report=report, columns=columns, rows=worst_first, style=style, script=script, policy=policy
    )


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
