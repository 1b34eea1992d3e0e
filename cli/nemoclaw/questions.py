"""The questions of `nemoclaw onboard`. Earlier answers are the defaults."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.agent import Agent
from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.model import Blueprint, Profile
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.render import render_policy
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.inference_spec import resolve_inference

from .choices import Choices, blueprint_of, preset_entries
from .output import note


def interview(choices: Choices, saved: dict[str, Any], agent: Agent | None) -> None:
    known = {**saved, **choices.settings}
    blueprint = blueprint_of(known)
    profile = _ask_profile(blueprint, known.get("nemoclaw_profile", "default"))
    earlier = known if profile.name == known.get("nemoclaw_profile", "default") else {}

    def provider(endpoint: str) -> dict[str, Any]:
        inputs = {"profile": profile.name, "endpoint": endpoint, "model": "any"}
        return resolve_inference(blueprint, {**inputs, "context_window": None, "inference_timeout": None}).provider

    endpoint = earlier.get("nemoclaw_endpoint") or profile.endpoint
    # A vendor's own address needs no question.
    if not (endpoint and endpoint == profile.endpoint and endpoint.startswith("https:")):
        endpoint = _ask("Endpoint", endpoint, provider)
    model = _ask("Model", earlier.get("nemoclaw_model") or profile.model, _not_blank)
    choices.profile, choices.model = profile.name, "" if model == profile.model else model
    choices.endpoint = "" if endpoint == profile.endpoint else endpoint
    choices.key = _ask_key(profile, provider(endpoint), agent)
    choices.presets = _ask_presets(blueprint, known.get("nemoclaw_presets") or [])
    note("")


def _ask(question: str, default: str | None, check: Callable[[str], object]) -> str:
    while True:
        answer = str(click.prompt(question, default=default, err=True)).strip()
        try:
            check(answer)
        except FleetError as error:
            note(str(error), fg="red")
        else:
            return answer


def _not_blank(answer: str) -> None:
    if not answer:
        raise FleetError("Type the model's id, as the endpoint lists it.")


def _ask_profile(blueprint: Blueprint, default: str) -> Profile:
    note("Where should the agent's model run?", bold=True)
    by_number = {str(number): name for number, name in enumerate(blueprint.profile_names, 1)}
    for number, name in by_number.items():
        note(f"  {number:>2}  {name:<12} {blueprint.profile(name).endpoint or 'an endpoint that you name'}")
    names = {**by_number, **{name.lower(): name for name in by_number.values()}}

    def check(answer: str) -> None:
        if answer.lower() not in names:
            raise FleetError("Type a number or a name from the list.")

    return blueprint.profile(names[_ask("Profile", default, check).lower()])


def _ask_key(profile: Profile, provider: dict[str, Any], agent: Agent | None) -> str | None:
    stored = agent and agent.cli.record("providers", provider["name"]).load()
    if stored:
        fallback = "keeps the stored one"
    elif os.environ.get(provider["variable"] or ""):
        fallback = f"takes ${provider['variable']}"
    else:
        fallback = "if the server needs none" if profile.credential_default else ""
    question = f"API key (hidden; Enter {fallback})" if fallback else "API key (hidden)"
    while True:
        key = str(click.prompt(question, default="", show_default=False, hide_input=True, err=True)).strip()
        if key or fallback:
            return key or None


def _ask_presets(blueprint: Blueprint, earlier: list[str] | str) -> list[str]:
    note("\nThe agent reaches its model and nothing else, unless you add presets:", bold=True)
    note(click.wrap_text(", ".join(sorted(blueprint.preset_paths)), initial_indent="  ", subsequent_indent="  "))

    def entries(answer: str) -> list[str]:
        return preset_entries([answer] if "/" in answer else answer.split())

    default = earlier if isinstance(earlier, str) else ", ".join(earlier)
    return entries(_ask("Presets", default or "none", lambda answer: render_policy(blueprint, entries(answer), [])))
