"""A compiled copy of module_utils on the host. Upkeep runs it, and it saves each plan from being sent and compiled."""

from __future__ import annotations

import os
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

from .records import make_folder, write_atomically
from .resource import Change, Resource, difference

PACKAGE = "nemoclaw_host"


@dataclass
class Code(Resource[Optional[str]]):
    """The live state is the fingerprint that `current` leads to. `sources` is needed only to apply."""

    state_dir: str
    fingerprint: str
    sources: dict[str, str] = field(default_factory=dict)

    @property
    def current(self) -> Path:
        return Path(self.state_dir, "code", "current")

    def read(self) -> str | None:
        return os.readlink(self.current) if self.current.is_dir() else None

    def compare(self, live: str | None) -> Change | None:
        return difference("code", {"fingerprint": live} if live else None, {"fingerprint": self.fingerprint})

    def apply(self, live: str | None, change: Change) -> None:
        import compileall

        folder = self.current.parent
        make_folder(folder, 0o755)
        target = folder / self.fingerprint
        shutil.rmtree(target, ignore_errors=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".") as staging:
            for name, text in self.sources.items():
                write_atomically(Path(staging, "new", PACKAGE, name), text.encode(), mode=0o644)
            compileall.compile_dir(Path(staging, "new"), quiet=2)
            Path(staging, "new").rename(target)
            Path(staging, "link").symlink_to(self.fingerprint)
            Path(staging, "link").replace(self.current)
        # The previous copy stays, for an upkeep that is running from it.
        for old in folder.iterdir():
            if old.name not in (self.current.name, self.fingerprint, live):
                shutil.rmtree(old)
