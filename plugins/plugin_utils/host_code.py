"""The code that runs on hosts, as the controller has it."""

from __future__ import annotations

import hashlib
from pathlib import Path

_FOLDER = Path(__file__).resolve().parent.parent / "module_utils"

# Read on import, which Ansible does once, before it forks for each host.
SOURCES = {path.relative_to(_FOLDER).as_posix(): path.read_text("utf-8") for path in sorted(_FOLDER.rglob("*.py"))}
FINGERPRINT = hashlib.sha256("\0".join(part for source in SOURCES.items() for part in source).encode()).hexdigest()[:20]
