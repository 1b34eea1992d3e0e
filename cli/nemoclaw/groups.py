"""Onboarding may just have put the user in the group docker, and this login session does not know it yet."""

from __future__ import annotations

import getpass
import grp
import os
import shlex
import shutil
import sys

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.agent import Agent


def with_runtime(agent: Agent) -> Agent:
    """Starts the command again within that group, if it has to."""
    try:
        docker = grp.getgrnam("docker")
    except KeyError:
        return agent
    stale = getpass.getuser() in docker.gr_mem and docker.gr_gid not in (os.getegid(), *os.getgroups())
    if stale and agent.host["runtime"] == "docker" and (program := shutil.which("sg")):
        os.execv(program, ["sg", "docker", "-c", f"exec {shlex.join(sys.orig_argv)}"])  # noqa: S606
    return agent
