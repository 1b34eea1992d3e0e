"""Fetches a blueprint and verifies it against a digest held outside it. Nothing is parsed before that."""

from __future__ import annotations

import re

from ...module_utils.errors import FleetError
from ...module_utils.policy.faults import quoted
from .model import Blueprint
from .sources import COLLECTION, SourceAccess, is_remote, label, read_source
from .tree import Files, digest_of, read_limited
from .yaml_file import LARGEST_FILE, YamlFile

BUNDLED_PIN = COLLECTION / "roles" / "nemoclaw" / "vars" / "main" / "bundled.yml"
BUNDLED_PIN_NAME = "__nemoclaw_bundled_digest"


def load_blueprint(source: str | None, digest: str | None, access: SourceAccess | None = None) -> Blueprint:
    """No source means the bundled blueprint, which alone has a digest to fall back on: the role's."""
    return Blueprint(verified_files(source, digest, access), source)


def verified_files(source: str | None, digest: str | None, access: SourceAccess | None = None) -> Files:
    access = access or SourceAccess()
    pinned = _well_formed(bundled_digest() if source is None and digest is None else digest, source)

    def fetch() -> Files:
        files = read_source(source, access)
        if (found := digest_of(files)) != pinned:
            raise _mismatch(source, pinned, found, files)
        return files

    if not is_remote(source):
        return fetch()
    from .cache import cached

    return cached(access.cache, pinned, fetch, attempt=repr((source, vars(access))))


def bundled_digest() -> str:
    return str(YamlFile(str(BUNDLED_PIN), read_limited(BUNDLED_PIN, LARGEST_FILE)).data[BUNDLED_PIN_NAME])


def _well_formed(digest: str | None, source: str | None) -> str:
    given = "" if digest is None else str(digest).strip().lower()
    if re.fullmatch(r"sha256:[0-9a-f]{64}", given):
        return given
    state = f"{quoted(digest)}, which is not sha256: and 64 hexadecimal digits" if given else "missing or blank"
    raise FleetError(
        f"The digest for {label(source)} is {state}. A blueprint is never used unverified. Review it, run "
        "`nemoclaw blueprint digest SOURCE`, and give the result as nemoclaw_blueprint_digest (or --digest)."
    )


def _mismatch(source: str | None, pinned: str, found: str, files: Files) -> FleetError:
    if digest_of({name: content.replace(b"\r\n", b"\n") for name, content in files.items()}) == pinned:
        remedy = "Only its line ends differ. Check it out again with git's core.autocrlf off."
    elif source is None:
        remedy = "Remove a digest that is meant for another blueprint, or install the collection again."
    else:
        remedy = (
            "Restore the pinned content; or review the change with `nemoclaw blueprint diff`, then pin the new digest."
        )
    return FleetError(
        f"The content of {label(source)} does not match its digest. Pinned: {pinned}. Found: {found}. {remedy}"
    )
