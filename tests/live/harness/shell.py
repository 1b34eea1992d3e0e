"""Running programs on the controller, and waiting."""

import shutil
import subprocess
import time


class LabError(Exception):
    """The lab lacks something, or one of its own steps failed."""


def sh(*argv, check=True, timeout=1800, stdin="", **options):
    """Run a program to its end. A failure is raised with all that it printed."""
    done = subprocess.run(
        [str(word) for word in argv],
        input=stdin,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        check=False,
        **options,
    )
    if check and done.returncode:
        raise LabError(f"{done.args} gave {done.returncode}:\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}")
    return done


def require(**packages_by_program):
    missing = [
        f"{program.replace('_', '-')} (from {package})"
        for program, package in packages_by_program.items()
        if not shutil.which(program.replace("_", "-"))
    ]
    if missing:
        raise LabError(f"Live tests need {', '.join(missing)}. See docs/live-tests.md.")


def wait_for(condition, what, timeout=60, interval=0.25):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout} s for {what}")
        time.sleep(interval)
    return value
