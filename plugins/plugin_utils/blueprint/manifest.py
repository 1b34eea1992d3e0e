"""The fields of blueprint.yaml, a superset of NemoClaw's, and the checks on them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...module_utils.errors import FleetError
from ...module_utils.names import check_name
from ...module_utils.policy.faults import Fault, Severity, quoted
from ...module_utils.policy.fields import RULES, Document
from ...module_utils.policy.shapes import Shape, flag, list_of, number, record, table_of, text
from ...module_utils.versions import version_key

BOUNDS = tuple(f"{end}_{product}_version" for product in ("openshell", "openclaw") for end in ("min", "max"))
PROFILES_AT = ("components", "inference", "profiles")
ADDITIONS_AT = ("components", "policy", "additions")

_UNUSED = Shape("anything", "NemoClaw's own. It is accepted and not used.")
_CONTEXT = number("The context size in tokens.", 1)
_PROFILE = record(
    "One way to reach a model.",
    {
        "provider_type": text("The API that the endpoint speaks.", "openai", "anthropic", "nvidia"),
        "endpoint": text("The base URL. Without it, the inventory must give one."),
        "model": text("The model's id. Without it, the inventory must give one."),
        "credential_env": text("The variable on the controller that supplies a first key. It ends in _API_KEY."),
        "credential_default": text("What to send to a server that needs no key. Never a secret."),
        "timeout_secs": number("How long one call may take. The default is 60.", 1),
        "context_window": _CONTEXT,
        "provider_name": _UNUSED,
        "dynamic_endpoint": _UNUSED,
    },
    "provider_type",
)
_MODEL = record(
    "How the agent talks to one model.",
    {
        "context_window": _CONTEXT,
        "max_tokens": number("The longest reply in tokens.", 1),
        "reasoning": flag("Whether the agent asks the model to reason."),
        "tool_search": flag("Whether rarer tools are found by a search, instead of all being offered."),
        "extra_body": table_of(Shape("anything"), "Fields added to every request."),
    },
)
_SANDBOX = record(
    "The sandbox.",
    {
        "name": text("Its default name."),
        "image": text("An image pinned as NAME@sha256:HEX. Leave it out to build image/Containerfile."),
        "command": list_of(text(), "The main process and its arguments."),
        "forward_ports": list_of(number("A port.", 1, 65535), "The first is the dashboard's."),
        "resource_profiles": _UNUSED,
    },
)
_COMPONENTS = record(
    "What the blueprint sets up.",
    {
        "sandbox": _SANDBOX,
        "inference": record(
            "Models.",
            {"profiles": table_of(_PROFILE, "Profiles by name."), "models": table_of(_MODEL, "Settings by model id.")},
            "profiles",
        ),
        "policy": record(
            "What every agent gets.",
            {"base": text("The baseline. The default is policies/openclaw-sandbox.yaml."), "additions": RULES},
        ),
        "router": _UNUSED,
        "identity": _UNUSED,
    },
    "inference",
)
BLUEPRINT = record(
    "A blueprint's blueprint.yaml.",
    {
        "format": number("The version of this file format. NemoClaw's own files have none.", 1, 1),
        "version": text("This blueprint's version, such as 1.0.0. Changed content gets a new one."),
        "description": Shape("prose", "What it is for."),
        **{bound: text("A version such as 1.2.3. The bound is inclusive.") for bound in BOUNDS},
        "components": _COMPONENTS,
        "profiles": _UNUSED,
        "digest": _UNUSED,
    },
    "version",
    "components",
)


def manifest_faults(manifest: Document) -> Iterator[Fault]:
    """What `conform` cannot see. Network rules are checked when the policy is rendered."""
    if "version" in manifest and not re.fullmatch(r"\d+\.\d+\.\d+([-+][\w.+-]+)?", manifest["version"], re.ASCII):
        yield Fault(("version",), f"{quoted(manifest['version'])} is not a version. Write it like 1.0.0.")
    for bound in filter(manifest.get, BOUNDS):
        try:
            version_key(manifest[bound])
        except FleetError:
            yield Fault((bound,), f"{quoted(manifest[bound])} is not a version. Write three numbers, like 1.2.3.")
    components = manifest.get("components", {})
    if "name" in components.get("sandbox", {}):
        try:
            check_name(components["sandbox"]["name"], "a sandbox's name")
        except FleetError as error:
            yield Fault(("components", "sandbox", "name"), str(error))
    for name, profile in components.get("inference", {}).get("profiles", {}).items():
        if profile.get("endpoint") and not re.fullmatch(r"https?://[^\s/@{}]+(/[^\s{}]*)?", profile["endpoint"]):
            message = "is not a plain URL. Write it like https://host/v1, with no password or template in it."
            yield Fault((*PROFILES_AT, name, "endpoint"), message)
        # Its value is sent to the profile's endpoint, so a blueprint may not name just any of the controller's secrets.
        if not re.fullmatch(r"([A-Z][A-Z0-9_]*_API_KEY)?", profile.get("credential_env", "")):
            message = "must be a variable's name that ends in _API_KEY, like NVIDIA_API_KEY, never the key itself."
            yield Fault((*PROFILES_AT, name, "credential_env"), message)
    for unused in filter(components.get, ("router", "identity")):
        message = "is not set up by this collection. Run it yourself if a profile needs it, or remove the section."
        yield Fault(("components", unused), message, Severity.WARNING)
