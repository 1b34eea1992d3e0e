"""Plain facts about this host."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Platform:
    distribution: str
    release: str
    architecture: str

    @classmethod
    def read(cls) -> Platform:
        lines = (read_text(Path("/etc/os-release")) or "").splitlines()
        fields = {name: value.strip("\"'") for name, _, value in (line.partition("=") for line in lines)}
        return cls(fields.get("ID", "linux"), fields.get("VERSION_ID", ""), os.uname().machine)

    def __str__(self) -> str:
        return f"{self.distribution}-{self.release}-{self.architecture}"


def find_program(name: str) -> str | None:
    return shutil.which(name, path=f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin")


def read_text(path: Path) -> str | None:
    try:
        return path.read_text(errors="replace")
    except FileNotFoundError:
        return None
