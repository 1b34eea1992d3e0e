"""`openshell-gateway`. No process stays behind: `systemctl` runs it to note in the state that it is up."""

import os
import re

from .cli import new_workspace
from .sandboxes import every_sandbox, start, stop
from .world import ExitError, new_id, parse, write

CERTIFICATES = ["ca.crt", "ca.key", "jwt/signing.pem", "jwt/public.pem", "jwt/kid"]
CERTIFICATES += [f"{side}/tls.{part}" for side in ("server", "client") for part in ("crt", "key")]


def main(world, args):
    words, options = parse(args)
    if words == ["generate-certs"]:
        return generate_certificates(options["output_dir"])
    address = "127.0.0.1:17670"
    if path := options.get("config") or os.environ.get("OPENSHELL_GATEWAY_CONFIG"):
        with open(path) as file:
            address = next(iter(re.findall(r'^bind_address = "(.*)"', file.read(), re.MULTILINE)), address)
    world["gateway"] = {
        "version": world.version,
        "endpoint": f"https://{address}",
        "unit": os.environ["SIMULATED_UNIT"],
    }
    write(os.path.expanduser("~/.local/state/openshell/gateway/openshell.db"), "")
    world["workspaces"].setdefault("default", new_workspace())
    for sandbox in every_sandbox(world):
        if sandbox["phase"] == "Ready":
            start(world, sandbox)


def shut_down(world):
    """The containers stop, and come back with the gateway."""
    world["gateway"] = None
    for sandbox in every_sandbox(world):
        stop(world, sandbox, sandbox["phase"])


def generate_certificates(folder):
    paths = [os.path.join(folder, name) for name in CERTIFICATES]
    if all(map(os.path.exists, paths)):
        return
    if any(map(os.path.exists, paths)):
        raise ExitError(f"Error: partial PKI state in {folder}")
    for path in paths:
        write(path, f"simulated {new_id()}\n")
