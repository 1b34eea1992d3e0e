"""Ansible's variables as YAML. What a user typed is written so that Ansible never takes it for a template."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError


class Literal(str):
    __slots__ = ()


class Template(str):
    __slots__ = ()


class Encrypted(str):
    __slots__ = ()


class _Loader(yaml.SafeLoader):
    pass


class _Dumper(yaml.SafeDumper):
    pass


_Loader.add_constructor("!unsafe", lambda _, node: Literal(node.value))
_Loader.add_constructor("!vault", lambda _, node: Encrypted(node.value))
_Dumper.add_representer(Literal, lambda dumper, text: dumper.represent_scalar("!unsafe", str(text)))
_Dumper.add_representer(Template, lambda dumper, text: dumper.represent_str(str(text)))
_Dumper.add_representer(Encrypted, lambda dumper, text: dumper.represent_scalar("!vault", str(text), style="|"))


def literal(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: literal(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [literal(item) for item in value]
    is_template = type(value) is str and any(mark in value for mark in ("{{", "{%", "{#", "#jinja2"))
    return Literal(value) if is_template else value


def dump(document: Any) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)


def read(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            return yaml.load(file, _Loader)  # noqa: S506 (a SafeLoader)
    except yaml.YAMLError as error:
        # Not the parser's own message, which quotes the line, and the line may hold a key.
        mark = getattr(error, "problem_mark", None)
        where = f"{path}:{mark.line + 1}" if mark else path
        raise FleetError(f"{where} is not valid YAML: {getattr(error, 'problem', 'not text')}. Mend it.") from None


def parse_settings(settings: Iterable[str]) -> dict[str, Any]:
    """Each is NAME=VALUE or @FILE. A value stays text, unless it is a list or a mapping."""
    parsed: dict[str, Any] = {}
    for setting in settings:
        if setting.startswith("@"):
            given = read(Path(setting[1:]).expanduser())
            if not isinstance(given, dict):
                raise FleetError(f"{setting[1:]} holds no variables. Write one `name: value` on each line.")
            parsed.update(given)
            continue
        name, equals, value = setting.partition("=")
        if not (equals and name.isidentifier()):
            raise FleetError("Write --set as NAME=VALUE, such as nemoclaw_memory=4Gi, or as @FILE.")
        try:
            parsed[name] = literal(yaml.safe_load(value) if value.startswith(("[", "{")) else value)
        except yaml.YAMLError:
            raise FleetError(f"The value of {name} starts like a list or a mapping, and is neither. Mend it.") from None
    return parsed
