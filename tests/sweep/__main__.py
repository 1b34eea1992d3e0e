"""`make sweep`: each kind of fault at each external call of each job, on simulated hosts."""

import argparse
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.simulated.fleet import Fleet

from .scenarios import SCENARIOS
from .trials import Sweep


def sweep(name, only):
    verdicts = Counter()
    with tempfile.TemporaryDirectory() as folder, Fleet(Path(folder)) as fleet:
        job = Sweep(fleet, SCENARIOS[name])
        trials = [trial for trial in job.trials if re.search(only, str(trial))]
        for trial in trials:
            try:
                verdicts[job.judge(trial)] += 1
            except Exception as error:  # A trial that could not be judged has not been survived.
                verdicts["harm"] += 1
                print(f"HARM in {name}: {trial}\n  {error!r}", flush=True)
    calls = len({(trial.login.folder, trial.position) for trial in trials})
    counts = f"{verdicts['failed']} failed and were mended, {verdicts['done']} were done, {verdicts['harm']} did harm"
    print(f"{name}: {calls} calls, {len(trials)} faults. Of the runs, {counts}.", flush=True)
    return verdicts["harm"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(SCENARIOS))
    parser.add_argument("--only", default="", metavar="PATTERN", help="such as 'noop .*sandbox delete'")
    options = parser.parse_args()
    names = options.jobs or list(SCENARIOS)
    if unknown := set(names) - SCENARIOS.keys():
        parser.error(f"no such job: {', '.join(unknown)}")
    with ProcessPoolExecutor() as pool:
        sys.exit(any(list(pool.map(sweep, names, [options.only] * len(names)))))
