"""The way into every stand-in: logs the call, applies any injected fault, and runs the program."""

import os
import re
import signal
import sys
import time

from .world import ExitError, World, user, write

MODULES = {"openshell-gateway": "gateway", "openshell-sandbox": "gateway", "openclaw": "agent", "curl": "network"}


def main(program, version, *args):
    world = World(os.environ["SIMULATED_HOST"], version)
    fault = None
    try:
        with world:
            if "SIMULATED_CONTAINER" not in os.environ and "SIMULATED_UNIT" not in os.environ:
                world.log("calls", {"user": user(), "argv": [program, *args]})
                fault = _due_fault(world["faults"], " ".join([program, *args]))
            if fault and not fault["kind"].endswith("_after"):
                world.release()
                return _misbehave(world, fault)
            rc = _run(world, program, args)
        if fault and fault["kind"] == "fail_after":
            raise ExitError("Error: an injected failure")
        return rc
    except ExitError as error:
        print(error.message, file=sys.stderr)
        return error.rc
    finally:
        if fault and fault["kind"].startswith("kill"):
            _kill_caller()


def _run(world, program, args):
    if args == ("--version",) and program.startswith("openshell"):
        return print(program, world.version)
    return __import__(f"standins.{MODULES.get(program, program)}", fromlist=["main"]).main(world, args)


def _due_fault(faults, line):
    due = None
    for fault in faults:
        if re.search(fault["match"], line):
            fault["seen"] += 1
            if fault["nth"] in (None, fault["seen"]):
                fault["fired"] += 1
                due = due or fault
    return due


def _misbehave(world, fault):
    if fault["kind"] == "fail":
        raise ExitError(fault["output"] or "Error: an injected failure")
    if fault["kind"] == "hang":
        write(world.path(f"run/hanging-{os.getpid()}"), "")
        time.sleep(600)
    if fault["kind"] == "garbage":
        sys.stdout.write(fault["output"])
    return 0


def _kill_caller():
    """Only ever the host's own Python processes: the module, and its fork if that made the call."""
    for pid in reversed(os.environ.get("SIMULATED_PIDS", "").split()):
        os.kill(int(pid), signal.SIGKILL)
