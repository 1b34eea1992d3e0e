"""The stand-ins must print what the real programs printed."""

import pytest

from tests.contract.scenarios import SCENARIOS
from tests.contract.transcript import GATEWAY, RECORDED, Transcript, recorded
from tests.simulated.fleet import Fleet
from tests.simulated.workstation import IMAGE

VERSIONS = sorted(path.stem for path in RECORDED.glob("*.yml"))
# A scenario that two builds answer alike is replayed once.
CASES = [
    (version, name)
    for name in SCENARIOS
    for number, version in enumerate(VERSIONS)
    if all(recorded(version).get(name) != recorded(earlier).get(name) for earlier in VERSIONS[:number])
]


@pytest.mark.parametrize(("version", "name"), CASES)
def test_the_stand_ins_match_the_recording(tmp_path, version, name):
    with Fleet(tmp_path) as fleet:
        host = fleet.add_host()
        host.start_gateway(f"{version}+g0123456" if "dev" in version else version)
        host.openshell("gateway", "remove", host.gateway)
        host.openshell("gateway", "add", "https://127.0.0.1:17670", "--name", GATEWAY, "--local")
        names = {"bin": host.executable.parent, "units": host.units, "policy": host.folder / "tmp/policy.json"}
        names.update(image=IMAGE, endpoint="http://10.0.0.2:8000/v1", site="10.0.0.1")
        transcript = Transcript(host, name, names)
        SCENARIOS[name](transcript)
    for simulated, real in zip(transcript.steps, recorded(version)[name], strict=True):
        assert simulated == real
