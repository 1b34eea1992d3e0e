"""A seeded sample of `make sweep`, and two runs at once, for each of its jobs."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.live.harness.playbook import run_playbook
from tests.simulated.fleet import Fleet
from tests.sweep.scenarios import SCENARIOS
from tests.sweep.trials import HarmError, Sweep

SEED = 8


@pytest.fixture(scope="module", params=SCENARIOS)
def job(request, tmp_path_factory):
    with Fleet(tmp_path_factory.mktemp(request.param)) as fleet:
        yield Sweep(fleet, SCENARIOS[request.param])


def test_a_sample_of_faults_does_no_harm(job):
    *replayed, whole = random.Random(SEED).sample(job.trials, 3)
    assert "failed" in [*map(job.judge, replayed), job.judge_whole_run(whole)]


def test_two_runs_at_once_do_no_harm(job):
    job.host.restore(job.start)
    job.host.hurry(False)

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: run_playbook(job.fleet, job.scenario.playbook, [], {}, {}, 240), range(2)))

    # One may find that the other has the gateway or the sandbox down just then, and says so.
    assert 0 in [run.rc for run in runs], runs[0].failure
    assert not [run.failure for run in runs if "Traceback" in run.failure]
    job.check_done("A run said ok")


def test_the_sweep_sees_a_job_that_was_not_done(job):
    job.host.restore(job.start)
    with pytest.raises(HarmError, match="not as a clean run leaves it"):
        job.check_done("It said ok")


def test_the_sweep_sees_lost_files(job):
    job.host.restore(job.done)
    if not job.files_at_first:
        pytest.skip("A new agent has no files.")
    for pattern in ("docker/containers/*/sandbox/notes/*", "home/owner/**/*.tar.gz"):
        for path in job.host.folder.glob(pattern):
            path.unlink()
    with pytest.raises(HarmError, match=r"the sandbox holds|no backup holds"):
        job.check_done("It said ok")
    with pytest.raises(HarmError, match="neither in its sandbox nor in a backup"):
        job.check_failure(job.trials[0], "It failed.")
