"""A supervised forward from a port of the host to a port in a sandbox."""

from __future__ import annotations

import ipaddress
import re
from dataclasses import dataclass

from ..errors import FleetError
from ..openshell import OpenShell
from ..ports import accepts, can_bind
from ..process import wait_for
from ..resource import Change, Resource
from ..systemd import UNIT_DIR, Unit, UnitState, quote

UNIT = """\
[Unit]
Description=Forward to port {target_port} of the OpenShell sandbox {sandbox}
After={after}
StartLimitIntervalSec=0

[Service]
User={user}
ExecStart={command}
Restart=always
RestartSec=2
NoNewPrivileges=true

[Install]
WantedBy=multi-user.target
"""


def unit_word(text: str) -> str:
    """Text as part of a unit's or volume's name. Different texts stay different."""
    return re.sub(r"[^A-Za-z0-9-]", lambda odd: f"_{ord(odd[0]):x}_", text)


@dataclass
class Forward(Resource[UnitState]):
    """`state` is present, stopped or absent."""

    cli: OpenShell
    sandbox: str
    user: str
    port: int
    target_port: int
    bind: str = "127.0.0.1"
    after: str = "network.target"
    unit_dir: str = UNIT_DIR
    state: str = "present"

    @property
    def local(self) -> str:
        try:
            return f"{ipaddress.IPv4Address(self.bind)}:{self.port}"
        except ValueError:
            raise FleetError(f"{self.bind!r} is not an IPv4 address. Give one such as 127.0.0.1.") from None

    @property
    def unit(self) -> Unit:
        if not re.fullmatch(r"[\w@.:-]+", self.user + self.after):
            raise FleetError(f"{self.user!r} or {self.after!r} cannot stand in a unit file. Give plain names.")
        parts = [self.user, self.cli.gateway, self.cli.workspace, self.sandbox, str(self.target_port)]
        command = self.cli.argv(
            "forward", "service", self.sandbox, "--target-port", str(self.target_port), "--local", self.local
        )
        text = UNIT.format(
            target_port=self.target_port,
            sandbox=self.sandbox,
            after=self.after,
            user=self.user,
            command=quote(*command),
        )
        name = f"openshell-forward.{'.'.join(map(unit_word, parts))}.service"
        return Unit("forward", name, None if self.state == "absent" else text, self.unit_dir, self.state == "present")

    def read(self) -> UnitState:
        live = self.unit.read()
        ours = f':{self.port}"\n' in (live.text or "") and live.enabled
        taken = self.state == "present" and not (ours and live.active) and not can_bind(self.bind, self.port)
        # Between two restarts our own listener may have just come back.
        if taken and not (ours and self.unit.read().active):
            raise FleetError(f"Something else listens on {self.local}. Stop it, or choose another port.")
        return live

    def compare(self, live: UnitState) -> Change | None:
        return self.unit.compare(live)

    def apply(self, live: UnitState, change: Change) -> None:
        self.unit.apply(live, change)
        if self.state == "present" and not wait_for(lambda: accepts(self.bind, self.port), self.cli.timeout / 2, 0.05):
            raise FleetError(
                f"The forward does not listen on {self.local}. Check that the sandbox {self.sandbox} is Ready, "
                f"and see `journalctl -u {self.unit.name}`."
            )
