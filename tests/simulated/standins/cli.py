"""How the `openshell` CLI words things, and what its commands share."""

from .world import ExitError, commands, new_uuid, show_json, timestamp

COMMANDS, command = commands()
CODES = {
    "absent": "Some requested entity was not found",
    "exists": "Some entity that we attempted to create already exists",
    "state": "The system is not in a state required for the operation's execution",
    "invalid": "Client specified an invalid argument",
}
RED, GREEN, YELLOW, CYAN = 31, 32, 33, 36


def colour(text, code):
    return f"\x1b[{code}m{text}\x1b[39m"


def bold(text, code=None):
    return f"\x1b[1m{colour(text, code) if code else text}\x1b[0m"


def dim(text):
    return f"\x1b[2m{text}\x1b[0m"


def done(text, file=None):
    print(bold("✓", GREEN), text, file=file)


def show_fields(fields):
    for label, value in fields.items():
        print(" ", dim(f"{label}:"), value)


def show_page(items, limit, offset):
    """Lists end at the limit, and do not say so."""
    show_json(items[int(offset) :][: min(int(limit), 1000)])


def error(message, *causes):
    return ExitError(
        f"Error: {message}\n    Diagnostic severity: error\n" + "".join(f"    Caused by: {one}\n" for one in causes)
    )


def refusal(code, message):
    return error(f"code: '{CODES[code]}', message: \"{message}\"")


def new_workspace():
    return {
        "id": new_uuid(),
        "created_at": timestamp(),
        "status": "Active",
        "providers": {},
        "sandboxes": {},
        "route": None,
    }


def workspace_of(world):
    """The workspace that the call names."""
    if world.workspace not in world["workspaces"]:
        raise refusal("absent", f"workspace '{world.workspace}' not found")
    return world["workspaces"][world.workspace]


def sandbox_of(world, name):
    if name not in workspace_of(world)["sandboxes"]:
        raise refusal("absent", "sandbox not found")
    return workspace_of(world)["sandboxes"][name]


def after_0_0_111(world):
    return world["gateway"]["version"] != "0.0.111"
