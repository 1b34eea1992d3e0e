"""What a migration carries into the sandbox, and what it leaves on the host."""

from __future__ import annotations

import mmap
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import FleetError
from . import conversations
from .credentials import Credentials
from .install import CONFIG, SHARED_DATABASE, Install
from .zstd import MAGIC, unpacked

# What OpenClaw keeps for itself, and makes again.
REMADE = ("agents", "cache", "config-journal", "logs", "migration", CONFIG, "plugin-skills", "state", "tmp")
_BOOKKEEPING = ("$schema", "auth", "channels", "gateway", "meta", "models", "wizard")
_KNOWN = {
    "credentials": "sign-ins of chat channels",
    "extensions": "plugins, which belong in the image",
    ".env": "variables, less the model keys",
}
_COUNTED = {
    "device_pairing_paired": "paired device(s)",
    "secret_store_entries": "stored secret(s)",
}


@dataclass
class Cargo:
    """`files` are by their name in the sandbox's state folder. Folders and links are among them."""

    files: dict[str, Path] = field(default_factory=dict)
    conversations: int = 0
    left: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, install: Install) -> Cargo:
        if not install.database.is_file():
            raise FleetError(
                f"There is no {install.database}. If this OpenClaw is an old one, update it and run "
                "`openclaw doctor --fix`. If its agent `main` has never been used, onboard a new one instead."
            )
        credentials, cargo = Credentials.read(install), cls()
        with conversations.opened(install.database) as database:
            cargo.conversations = sum(1 for _ in conversations.rows(database, "session_nodes"))
            _refuse_keys(conversations.holding(database, credentials.gateway_secrets))
        for place, folder in install.folders.items():
            is_talk = place.endswith("sessions")
            cargo._add(place, folder, credentials.gateway_secrets if is_talk else credentials.all_secrets, is_talk)
        cargo.left += [*_left_settings(install), *_left_state(install)]
        return cargo

    def _add(self, place: str, folder: Path, secrets: set[bytes], is_talk: bool) -> None:
        for path in walk(folder):
            name = os.path.normpath(os.path.join(place, path.relative_to(folder)))
            if path.is_symlink():
                inside = not os.path.isabs(os.readlink(path)) and path.resolve().is_relative_to(folder)
                why = None if inside else "a link that leads out of its folder"
            elif path.is_file():
                why = "it holds a key or token" if _holds(path, secrets) else None
                _refuse_keys([str(path)] if why and is_talk and path.parent.name == "cold" else [])
            else:
                why = None if path.is_dir() else "not a plain file"
            if why:
                self.left.append(f"{path}: {why}")
            else:
                self.files[name] = path

    def summary(self) -> list[str]:
        plain = [name for name, path in self.files.items() if path.is_file()]
        skills = [name for name in plain if name.endswith("/SKILL.md")]
        megabytes = sum(self.files[name].stat().st_size for name in plain) / 1e6
        return [
            f"{self.conversations} conversation(s)",
            f"{sum(name.startswith('workspace/') for name in plain)} file(s) of the workspace",
            f"{len(skills)} skill(s)",
            f"{megabytes:.1f} MB of files in all",
        ]


def walk(folder: Path) -> Iterator[Path]:
    """The folder and all that is in it, parents first. No link is followed, and nothing unreadable is passed over."""
    if os.path.lexists(folder):
        yield folder
    if folder.is_dir() and not folder.is_symlink():
        for path in sorted(folder.iterdir()):
            yield from walk(path)


def _holds(path: Path, secrets: set[bytes]) -> bool:
    if not (secrets and path.stat().st_size):
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as mapped:
        content = unpacked(mapped[:]) if mapped[:4] == MAGIC and "sessions" in path.parts else mapped
        return any(content.find(secret) >= 0 for secret in secrets)


def _refuse_keys(places: list[str]) -> None:
    if places:
        raise FleetError(
            f"A model key or a bot's token stands in the text of {', '.join(places[:5])}, "
            "and would go into the sandbox with it. "
            "Replace it with a new one, at its vendor and in OpenClaw, or delete the conversation. "
            "Nothing was changed."
        )


def _left_settings(install: Install) -> Iterator[str]:
    for channel in install.setting("channels") or {}:
        advice = ": set nemoclaw_telegram_token and nemoclaw_telegram_senders" if channel == "telegram" else ""
        yield f"the chat channel {channel}{advice}"
    if sections := [name for name in install.config if name not in _BOOKKEEPING]:
        yield f"the settings under {', '.join(sections)}: put those that you need in nemoclaw_openclaw_settings"


def _left_state(install: Install) -> Iterator[str]:
    carried = install.folders.values()
    for path in sorted(install.state.iterdir()):
        only_our_plugin = path.name == "extensions" and {one.name for one in path.glob("*")} <= {"nemoclaw"}
        if not (path.name.startswith(REMADE) or path.resolve() in carried or only_our_plugin):
            yield f"{path}: {_KNOWN.get(path.name, 'not known to be safe to carry')}"
    yield from (f"the agent {path.name}" for path in sorted(install.state.glob("agents/*")) if path.name != "main")
    if (personal := Path.home() / ".agents/skills").is_dir():
        yield f"{personal}: skills that other programs share; name them in nemoclaw_skills"
    if (install.state / SHARED_DATABASE).exists():
        with conversations.opened(install.state / SHARED_DATABASE) as database:
            counts = {what: sum(1 for _ in conversations.rows(database, table)) for table, what in _COUNTED.items()}
            counts["scheduled job(s): make them again in the sandbox"] = conversations.scheduled_jobs(database)
        yield from (f"{count} {what}" for what, count in counts.items() if count)
