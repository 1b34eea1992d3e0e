"""The flags that describe an agent, and the role's variables that they stand for."""

from __future__ import annotations

import functools
import getpass
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO, Any

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.model import Blueprint
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.render import is_preset_file
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.sources import is_remote

from .target import Target
from .variables import Encrypted, Template, literal, parse_settings

WORKSPACE = "nemoclaw"
_PROXY_LOGIN = "openshell_proxy_credentials"
# Unlike a key, the host does not keep it: a run without it would take it away from the gateway.
_ASK_AGAIN = Template(
    f"{{{{ undef(hint='The login of the proxy is not saved. Add -e @FILE, with {_PROXY_LOGIN} in FILE.') }}}}"
)
# Saved, these would rebuild the sandbox, or take its key, on every run.
_ORDERS = ("nemoclaw_replace", "nemoclaw_revoke_key", "nemoclaw_migrate_overwrite")
_SECRET_ENDINGS = ("_key", "_token", "_credentials", "_password", "_pass", "blueprint_proxy")
_BLUEPRINT_SETTINGS = (
    "nemoclaw_blueprint", "nemoclaw_bundle", "openshell_proxy", "openshell_no_proxy", "openshell_ca_file",
)  # fmt: skip
_PATH_ENDINGS = ("_blueprint", "_ca_file", "_mirror", "_bundle", "_cache", "_cache_dir", "_command")

key_file_option = click.option(
    "--key-file",
    type=click.File(encoding="utf-8-sig", errors="replace"),
    help="A file with the API key, or - for standard input.  [default: the stored key, or the profile's variable]",
)
_OPTIONS = [
    # OpenClaw takes --profile for itself, wherever it stands, so the plugin's users need another name for it.
    click.option("--profile", "--inference", "profile", metavar="NAME", help="One of the blueprint's profiles."),
    click.option("--model", metavar="ID", help="The model, in place of the profile's."),
    click.option("--endpoint", metavar="URL", help="The API, in place of the profile's."),
    key_file_option,
    click.option(
        "--preset", "presets", metavar="NAME_OR_FILE", multiple=True, help="Network access to give, or `none`."
    ),
    click.option("--set", "settings", metavar="NAME=VALUE", multiple=True, help="Any variable of the roles, or @FILE."),
    click.option("--yes", "-y", is_flag=True, help="Ask nothing."),
]


@dataclass
class Choices:
    profile: str | None = None
    model: str | None = None
    endpoint: str | None = None
    key: str | None = field(default=None, repr=False)
    presets: list[str] | None = None
    settings: dict[str, Any] = field(default_factory=dict, repr=False)
    yes: bool = False

    @property
    def should_ask(self) -> bool:
        flagged = self.profile or self.model or self.endpoint or self.key or self.presets is not None
        return sys.stdin.isatty() and not (flagged or self.yes)

    def variables(self, saved: dict[str, Any] | None = None) -> dict[str, Any]:
        """Those that may be saved. None stands for the profile's own value."""
        given = {
            "nemoclaw_profile": self.profile,
            "nemoclaw_endpoint": self.endpoint,
            "nemoclaw_model": self.model,
            "nemoclaw_presets": self.presets,
        }
        # Another profile must not inherit the old one's endpoint, or its key would be sent there.
        moved = self.profile and (saved is None or self.profile != saved.get("nemoclaw_profile", "default"))
        return {
            **(dict.fromkeys(["nemoclaw_endpoint", "nemoclaw_model"]) if moved else {}),
            **{name: value for name, value in self.settings.items() if not _is_for_one_run(name, value)},
            **{
                name: value or None if isinstance(value, str) else value
                for name, value in given.items()
                if value is not None
            },
        }

    def for_one_run(self) -> dict[str, Any]:
        unsaved = {name: value for name, value in self.settings.items() if _is_for_one_run(name, value)}
        return dict(literal({**unsaved, **({"nemoclaw_api_key": self.key} if self.key else {})}))

    def for_this_machine(self, target: Target) -> dict[str, Any]:
        """With the names that tie the saved answers to one agent."""
        variables = self.variables(target.saved)
        if _PROXY_LOGIN in self.for_one_run():
            variables[_PROXY_LOGIN] = _ASK_AGAIN if self.settings[_PROXY_LOGIN] else None
        known = {**target.saved, **variables}
        owner = known.get("openshell_user") or (getpass.getuser() if os.geteuid() else os.environ.get("SUDO_USER"))
        if not owner:
            raise FleetError("root cannot own an agent. Run this as its owner, or add --set openshell_user=ACCOUNT.")
        names = {
            "nemoclaw_workspace": target.workspace or known.get("nemoclaw_workspace", WORKSPACE),
            "nemoclaw_sandbox_name": target.name
            or known.get("nemoclaw_sandbox_name")
            or blueprint_of({**known, **self.settings}).sandbox_name,
        }
        if (
            target.saved
            and (saved := [one for one in Target().recorded() if target.is_saved(one)])
            and any(target.saved[name] != value for name, value in names.items())
        ):
            raise FleetError(
                f"The saved answers are those of {saved[0].name}. For a second agent, write an inventory and give it "
                "with -i. To rename this one, run `nemoclaw destroy` first."
            )
        return {"openshell_user": owner, **variables, **names}


def _is_for_one_run(name: str, value: Any) -> bool:
    return name in _ORDERS or (name.endswith(_SECRET_ENDINGS) and not isinstance(value, Encrypted))


def blueprint_of(variables: dict[str, Any]) -> Blueprint:
    """Fetched as a run would fetch it, but for settings that only Ansible can render or decrypt."""
    from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.role_inputs import NEMOCLAW, OPENSHELL, with_company
    from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.spec import open_blueprint

    known = {
        name: value
        for name, value in variables.items()
        if name.startswith(_BLUEPRINT_SETTINGS) and not isinstance(value, Encrypted) and "{{" not in str(value)
    }
    known["nemoclaw_blueprint"] = variables.get("nemoclaw_blueprint")  # Never the bundled one in its place.
    known.setdefault("nemoclaw_blueprint_token", os.environ.get("NEMOCLAW_BLUEPRINT_TOKEN"))
    return open_blueprint(with_company(NEMOCLAW.typed(known), OPENSHELL.typed(known)), _full)


def read_key(file: IO[str] | None) -> str | None:
    key = file and file.read(100_000).strip()
    if file and not key:
        raise FleetError("The key file is empty. Put the API key in it, and nothing else.")
    return key or None


def preset_entries(words: list[str] | tuple[str, ...]) -> list[str]:
    """Names, and files by their full path, since a later run may start in another folder."""
    entries = [entry.strip() for word in words for entry in word.split(",")]
    named = [_full(entry) if is_preset_file(entry) else entry.lower() for entry in entries]
    return list(dict.fromkeys(entry for entry in named if entry not in ("", "none")))


def _full(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def _with_full_paths(settings: dict[str, Any]) -> dict[str, Any]:
    """They are saved, and a later run may start in another folder."""
    return {name: _anchored(name, value) for name, value in settings.items()}


def _anchored(name: str, value: Any) -> Any:
    if name in ("nemoclaw_skills", "nemoclaw_presets") and (type(value) is str or isinstance(value, list)):
        entries = [entry.strip() for entry in value.split(",")] if isinstance(value, str) else value
        return [_if_here(one) if name == "nemoclaw_skills" or is_preset_file(str(one)) else one for one in entries]
    if name == "nemoclaw_files" and isinstance(value, list):
        return [{**one, "src": _if_here(one.get("src"))} if isinstance(one, dict) else one for one in value]
    return _if_here(value) if name.endswith(_PATH_ENDINGS) else value


def _if_here(path: Any) -> Any:
    """In full, if it names something on this machine."""
    return _full(path) if type(path) is str and not is_remote(path) and os.path.exists(path) else path


def with_choices(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags, and passes them on as `choices`."""

    @functools.wraps(command)
    def wrapped(key_file: IO[str] | None, presets: tuple[str, ...], settings: tuple[str, ...], **given: Any) -> None:
        choices = Choices(
            key=read_key(key_file),
            presets=preset_entries(presets) if presets else None,
            settings=_with_full_paths(parse_settings(settings)),
            **{name: given.pop(name) for name in ("profile", "model", "endpoint", "yes")},
        )
        command(choices=choices, **given)

    for option in reversed(_OPTIONS):
        wrapped = option(wrapped)
    return wrapped
