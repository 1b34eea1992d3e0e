"""The owner's Podman service."""

from __future__ import annotations

from dataclasses import replace

from ..records import write_atomically
from ..resource import Change
from ..systemd import Unit, UnitState
from .layout import Host
from .system import read_text
from .units import podman_unit

# Left alone, pasta copies the host's address and routes as they are when a sandbox starts. With no default route,
# as on an isolated network or before a laptop's Wi-Fi is up, the sandbox would miss its gateway and end in Error.
SETTINGS = """\
[network]
pasta_options = ["--address", "169.254.2.1", "--netmask", "24", "--gateway", "169.254.2.2"]
"""


class PodmanService(Unit):
    def __init__(self, host: Host) -> None:
        super().__init__("podman", host.podman_unit, podman_unit(host), host.layout["unit_dir"])
        self.settings = host.podman_settings

    def read(self) -> UnitState:
        live = super().read()
        return live if read_text(self.settings) == SETTINGS else replace(live, stale=True)

    def apply(self, live: UnitState, change: Change) -> None:
        write_atomically(self.settings, SETTINGS.encode(), mode=0o644)
        super().apply(live, change)
