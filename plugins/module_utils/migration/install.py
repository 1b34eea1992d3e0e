"""An OpenClaw that is installed on the host: its config, and where its files are. Use it as the owner."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import FleetError
from ..records import own_dir
from . import json5

CONFIG = "openclaw.json"
# Paths within a state folder, on the host and in the sandbox.
DATABASE = "agents/main/agent/openclaw-agent.sqlite"
SHARED_DATABASE = "state/openclaw.sqlite"
_DEEPEST_INCLUDE = 10


@dataclass(frozen=True)
class Install:
    state: Path
    config: dict[str, Any]

    @classmethod
    def read(cls, source: str) -> Install:
        state = Path.home().joinpath(Path(source).expanduser()).resolve()
        if not (state / CONFIG).is_file():
            raise FleetError(
                f"There is no OpenClaw in {state}: it has no {CONFIG}. Name its state folder in "
                "nemoclaw_migrate_from, or onboard a new agent."
            )
        install = cls(state, _read_config(state / CONFIG, 0))
        for folder in install.folders.values():
            if state.is_relative_to(folder) or own_dir().resolve().is_relative_to(folder):
                raise FleetError(
                    f"The folder {folder} would be carried, and it holds OpenClaw's or the gateway's own keys. "
                    "Give the agent a workspace of its own in agents.defaults.workspace, then run again."
                )
        return install

    def setting(self, path: str) -> Any:
        value: Any = self.config
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def agent_setting(self, name: str) -> Any:
        return self.setting(f"agents.entries.main.{name}") or self.setting(f"agents.defaults.{name}")

    @property
    def folders(self) -> dict[str, Path]:
        """What is carried as files, by its place in the sandbox's state folder."""
        usual = {name: self.state / name for name in ("workspace", "skills", "media", "agents/main/sessions")}
        if workspace := self.agent_setting("workspace"):
            usual["workspace"] = self._path(workspace)
        return {name: folder.resolve() for name, folder in usual.items()}

    @property
    def database(self) -> Path:
        folder = self.setting("agents.entries.main.agentDir")
        return self._path(folder) / Path(DATABASE).name if folder else self.state / DATABASE

    def _path(self, written: str) -> Path:
        return Path.home() / re.sub(r"^(~|\$\{?HOME\}?)(?=/|$)", ".", written)


def _read_config(path: Path, depth: int) -> dict[str, Any]:
    try:
        config = _with_includes(json5.loads(path.read_text(encoding="utf-8")), path, depth)
        return dict(config)
    except (ValueError, TypeError):
        # Not the parser's message, which could quote a key.
        raise FleetError(f"{path} cannot be read as JSON5. `openclaw config validate` shows why.") from None


def _with_includes(value: Any, path: Path, depth: int) -> Any:
    if not isinstance(value, dict):
        return value
    named = value.get("$include", [])
    if named and depth >= _DEEPEST_INCLUDE:
        raise FleetError(f"The $include in {path} goes round in a circle. Mend it, then run again.")
    merged: dict[str, Any] = {}
    for name in [named] if isinstance(named, str) else named:
        merged = _merge(merged, _read_config(path.parent / name, depth + 1))
    own = {name: _with_includes(item, path, depth) for name, item in value.items() if name != "$include"}
    return _merge(merged, own)


def _merge(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    both = [name for name in over if isinstance(over[name], dict) and isinstance(under.get(name), dict)]
    return {**under, **over, **{name: _merge(under[name], over[name]) for name in both}}
