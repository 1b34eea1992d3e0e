"""Spares a simulated host's Python the wait for a deadline, so that a hang or a fruitless poll costs no time."""

import os
import subprocess
import time

HANGING = f"{os.environ['SIMULATED_HOST']}/run/hanging"
real_sleep, real_monotonic, real_communicate = time.sleep, time.monotonic, subprocess.Popen.communicate
clock = {"ahead": 0.0, "pace": 1}


def sleep(seconds):
    """Each sleep moves the clock on further than the last."""
    real_sleep(min(seconds, 0.02))
    clock["ahead"] += seconds * clock["pace"]
    clock["pace"] = min(clock["pace"] * 4, 1000)


def communicate(child, sent=None, timeout=None):
    """A call that was made to hang meets its deadline at once. One that has no deadline still hangs."""
    while timeout is not None:
        try:
            return real_communicate(child, sent, 0.05)
        except subprocess.TimeoutExpired:
            if os.path.exists(f"{HANGING}-{child.pid}"):
                raise
            sent = None
    return real_communicate(child, sent)


time.sleep, subprocess.Popen.communicate = sleep, communicate
time.monotonic = lambda: real_monotonic() + clock["ahead"]
