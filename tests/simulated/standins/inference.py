"""`openshell provider` and `openshell inference`, and the model endpoint behind them."""

import os

from .cli import CYAN, YELLOW, bold, colour, command, dim, done, error, refusal, show_fields, show_page, workspace_of
from .world import new_uuid, pairs

ALIASES = {"gh": "github", "claude": "claude-code"}


def _credentials(given):
    for name in given:
        if "=" not in name and not os.environ.get(name, "").strip():
            raise error(f"--credential {name} requires local env var '{name}' to be set to a non-empty value")
    return pairs(one if "=" in one else f"{one}={os.environ[one]}" for one in given)


@command("provider create")
def create_provider(world, *, name, credential, config=(), **options):
    credentials, providers = _credentials(credential), workspace_of(world)["providers"]
    if name in providers:
        raise refusal("exists", "provider already exists")
    kind = ALIASES.get(options["type"], options["type"])
    providers[name] = {
        "id": new_uuid(),
        "type": kind,
        "version": 1,
        "credentials": credentials,
        "config": pairs(config),
    }
    done(f"Created provider {name}")


@command("provider update")
def update_provider(world, name, *, credential=(), config=()):
    if (provider := workspace_of(world)["providers"].get(name)) is None:
        raise refusal("absent", "provider not found")
    for part, given in (("credentials", _credentials(credential)), ("config", pairs(config))):
        provider[part] = {key: value for key, value in {**provider[part], **given}.items() if value}
    provider["version"] += 1
    done(f"Updated provider {name}")


@command("provider delete")
def delete_provider(world, name):
    workspace = workspace_of(world)
    if users := [one for one, sandbox in workspace["sandboxes"].items() if name in sandbox["providers"]]:
        raise refusal("state", f"provider '{name}' is attached to sandbox(es): {', '.join(users)}")
    if workspace["providers"].pop(name, None):  # Whether or not the route uses it.
        return done(f"Deleted provider {name}")
    print(colour("!", YELLOW), f"Provider {name} not found")


@command("provider list")
def list_providers(world, *, limit=100, offset=0):
    listed = [
        {
            "id": one["id"],
            "name": name,
            "workspace": world.workspace,
            "type": one["type"],
            "resource_version": one["version"],
            "credential_keys": sorted(one["credentials"]),
            **({"config_keys": list(one["config"])} if one["config"] else {}),
        }
        for name, one in workspace_of(world)["providers"].items()
    ]
    show_page(listed, limit, offset)


def call_model(world, caller, provider, model):
    """The endpoint's HTTP status for a request with the provider's key. Nothing leaves this process."""
    key = next(iter(provider["credentials"].values()), None)
    url = next((value for name, value in provider["config"].items() if name.endswith("_BASE_URL")), None)
    world.log("model", {"caller": caller, "model": model, "key": key, "url": url})
    if caller == "agent" and any(f"//{name}" in (url or "") for name in ("127.", "localhost")):
        return 503  # That is the container's own loopback.
    relayed = (url or "").partition("//host.openshell.internal")[2].partition("/")[0]
    if relayed and not any(one["active"] and f"{relayed}\n" in (one["text"] or "") for one in world["units"].values()):
        return 503
    return world["model"]["status"] if world["model"]["key"] in (None, key) else 401


def _route_fields(route):
    timeout = f"{route['timeout']}s" if route["timeout"] else "60s (default)"
    return {"Provider": route["provider"], "Model": route["model"], "Version": route["version"], "Timeout": timeout}


@command("inference set")
def set_route(world, *, provider, model, timeout=0, no_verify=False):
    workspace, (name,) = workspace_of(world), provider
    if (stored := workspace["providers"].get(name)) is None:
        raise error(f"provider '{name}' not found in workspace '{world.workspace}'")
    if not no_verify and (status := call_model(world, "probe", stored, model)) != 200:
        raise error(f"failed to verify inference endpoint for provider '{name}' and model '{model}': HTTP {status}")
    version = (workspace["route"] or {"version": 0})["version"] + 1
    workspace["route"] = {"provider": name, "model": model, "timeout": int(timeout), "version": version}
    print(bold("Inference configured:", CYAN), end="\n\n")
    show_fields({"Workspace": world.workspace, "Route": "inference.local", **_route_fields(workspace["route"])})
    if not no_verify:
        print(" ", dim("Validated Endpoints:"))
        print(f"    - {stored['config'].get('OPENAI_BASE_URL')}/chat/completions (openai_chat_completions)")


@command("inference get")
def get_route(world):
    print(bold("Inference:", CYAN), end="\n\n")
    if route := world["workspaces"].get(world.workspace, {}).get("route"):
        show_fields({"Workspace": world.workspace, **_route_fields(route)})
    else:
        print(" ", dim("Not configured"))
    print(f"\n{bold('System inference:', CYAN)}\n\n  {dim('Not configured')}")


@command("inference delete")
def delete_route(world):
    workspace = workspace_of(world)
    print("Inference route deleted." if workspace["route"] else "Inference route not found (already deleted).")
    workspace["route"] = None
