"""Disposable hosts with real systemd, sshd, Docker, OpenShell and OpenClaw. See docs/live-tests.md."""

from .agent import Agent
from .endpoint import REPLY
from .host import ADMIN, OWNER
from .images import BASE_IMAGE, SANDBOX_IMAGE, import_base
from .lab import KEY, MODEL, Lab
from .shell import LabError, wait_for

__all__ = [
    "ADMIN",
    "BASE_IMAGE",
    "KEY",
    "MODEL",
    "OWNER",
    "REPLY",
    "SANDBOX_IMAGE",
    "Agent",
    "Lab",
    "LabError",
    "import_base",
    "wait_for",
]
