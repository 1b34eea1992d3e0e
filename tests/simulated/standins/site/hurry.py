"""Makes a simulated host quick enough for the sweep. Its Python waits for no deadline, and forks the stand-ins."""

import os
import re
import shutil
import subprocess
import sys
import time
import traceback

sys.path.append(os.environ["SIMULATED_LAUNCHER"].rsplit("/", 2)[0])

from standins import dispatch, docker, openshell, systemctl  # noqa: F401

HOST = os.environ["SIMULATED_HOST"]
RealPopen, real_sleep, real_monotonic = subprocess.Popen, time.sleep, time.monotonic
clock = {"ahead": 0.0, "pace": 1}


def sleep(seconds):
    """Each sleep moves the clock on further than the last."""
    real_sleep(min(seconds, 0.02))
    clock["ahead"] += seconds * clock["pace"]
    clock["pace"] = min(clock["pace"] * 4, 1000)


class Popen(RealPopen):
    def __init__(self, argv, **options):
        """A stand-in runs in the fork, which saves starting a Python for it."""
        env = options.get("env") or dict(os.environ)
        if path := shutil.which(argv[0], path=env.get("PATH")):
            with open(path, "rb") as file:
                launcher = re.search(rb'LAUNCHER" (\S+) "(.*?)"', file.read(200))
            if launcher:
                options["preexec_fn"] = lambda: be_stand_in(env, *map(os.fsdecode, (*launcher.groups(), *argv[1:])))
        super().__init__(argv, **options)

    def communicate(self, sent=None, timeout=None):
        """A call that was made to hang meets its deadline at once. One that has no deadline still hangs."""
        while timeout is not None:
            try:
                return super().communicate(sent, 0.05)
            except subprocess.TimeoutExpired:
                if os.path.exists(f"{HOST}/run/hanging-{self.pid}"):
                    raise
                sent = None
        return super().communicate(sent)


def be_stand_in(env, *argv):
    rc = 1
    try:
        os.closerange(3, 1024)
        os.environ.clear()
        os.environ.update(env)
        sys.modules["sitecustomize"].current["fenced"] = False
        subprocess.Popen, time.sleep, time.monotonic = RealPopen, real_sleep, real_monotonic
        with open(0) as sys.stdin, open(1, "w") as sys.stdout:
            rc = dispatch.main(*argv) or 0
    except Exception:
        rc = 1
        traceback.print_exc()
    finally:
        os._exit(rc)


subprocess.Popen, time.sleep = Popen, sleep
time.monotonic = lambda: real_monotonic() + clock["ahead"]
