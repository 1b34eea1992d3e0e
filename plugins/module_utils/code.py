"""A compiled copy of module_utils on the host. Upkeep runs it, and so do plans and steps, to save time."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

from .records import make_folder, write_atomically
from .resource import Change, Resource, difference

PACKAGE = "nemoclaw_host"
INTERPRETER = "interpreter"  # Names the Python that compiled the copy, which saves Ansible from looking for one.
STARTED = "nemoclaw_host has started"  # Tells work that broke off from a copy that is not there.


@dataclass
class Code(Resource[Optional[dict[str, str]]]):
    """The live state is the copy that `current` leads to. `sources` is needed only to apply."""

    state_dir: str
    fingerprint: str
    sources: dict[str, str] = field(default_factory=dict)

    @property
    def current(self) -> Path:
        return Path(self.state_dir, "code", "current")

    def read(self) -> dict[str, str] | None:
        if not (self.current / INTERPRETER).is_file():
            return None
        return {"fingerprint": os.readlink(self.current), "python": (self.current / INTERPRETER).read_text()}

    def compare(self, live: dict[str, str] | None) -> Change | None:
        return difference("code", live, {"fingerprint": self.fingerprint, "python": sys.executable})

    def apply(self, live: dict[str, str] | None, change: Change) -> None:
        import compileall

        os.umask(0o022)  # The owner reads the compiled files too, and only root may write them.
        folder = self.current.parent
        make_folder(folder, 0o755)
        target = folder / self.fingerprint
        with tempfile.TemporaryDirectory(dir=folder, prefix=".") as staging:
            for name, text in self.sources.items():
                write_atomically(Path(staging, "new", PACKAGE, name), text.encode(), mode=0o644)
            write_atomically(Path(staging, "new", INTERPRETER), sys.executable.encode(), mode=0o644)
            compileall.compile_dir(Path(staging, "new"), quiet=2)
            shutil.rmtree(target, ignore_errors=True)
            Path(staging, "new").rename(target)
            Path(staging, "link").symlink_to(self.fingerprint)
            Path(staging, "link").replace(self.current)
        # The previous copy stays, for an upkeep that is running from it.
        for old in folder.iterdir():
            if old.name not in (self.current.name, self.fingerprint, live and live["fingerprint"]):
                shutil.rmtree(old)
