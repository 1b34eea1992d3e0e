"""The real programs must print what was recorded. With NEMOCLAW_TEST_RECORD=1, record them instead."""

import os

import pytest

from tests.contract.scenarios import SCENARIOS, SITE_PORT
from tests.contract.transcript import RECORDED, Transcript, record, recorded
from tests.live.harness import ADMIN, OWNER, SANDBOX_IMAGE


@pytest.fixture(scope="module")
def names(lab, host):
    lab.tasks([{"ansible.builtin.import_role": {"name": "nemoclaw.fleet.openshell"}}], user=ADMIN).succeeded()
    return {
        "bin": f"/opt/nemoclaw/{OWNER}/bin",
        "units": "/etc/systemd/system",
        "policy": f"/home/{OWNER}/policy.json",
        "image": SANDBOX_IMAGE,
        "endpoint": lab.endpoint.base_url,
        "site": lab.serve(port=SITE_PORT).address,
    }


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_real_programs_match_the_recording(lab, host, names, name):
    version, transcript = lab.variables["openshell_version"], Transcript(host, name, dict(names))
    SCENARIOS[name](transcript)
    if os.environ.get("NEMOCLAW_TEST_RECORD"):
        record(version, name, transcript.steps)
    assert (RECORDED / f"{version}.yml").exists(), f"Record {version} first: run this with NEMOCLAW_TEST_RECORD=1."
    for real, earlier in zip(transcript.steps, recorded(version)[name], strict=True):
        assert real == earlier
