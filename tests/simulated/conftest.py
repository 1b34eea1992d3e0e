import copy
import shutil

import pytest

from tests.simulated.fleet import Fleet


@pytest.fixture
def fleet(tmp_path):
    """A fleet with no hosts yet."""
    with Fleet(tmp_path) as fleet:
        yield fleet


@pytest.fixture
def host(fleet):
    """A host that has Docker and no OpenShell."""
    return fleet.add_host()


@pytest.fixture
def gateway(host):
    """A host with a running gateway and an image, for testing modules on their own."""
    host.start_gateway()
    host.clear_logs()
    return host


@pytest.fixture(scope="session")
def onboarded_once(tmp_path_factory):
    with Fleet(tmp_path_factory.mktemp("onboarded")) as fleet:
        host = fleet.add_host()
        fleet.first_run = fleet.onboard().succeeded()
        host.save()
        yield fleet


@pytest.fixture
def onboarded(onboarded_once):
    """A fleet of one host, `.host`, just as `onboard.yml` left it. `.plan` has what the roles' own modules take."""
    fleet = copy.copy(onboarded_once)
    fleet.host = copy.copy(fleet.hosts["ws1"])
    fleet.host.variables, fleet.variables = dict(fleet.host.variables), dict(fleet.variables)
    fleet.hosts = {"ws1": fleet.host}
    fleet.host.restore()
    fleet.plan = next(task.result for task in reversed(fleet.first_run.tasks) if "agent_steps" in task.result)
    yield fleet
    for added in (host for name, host in fleet.hosts.items() if name != "ws1"):
        added.close()
        shutil.rmtree(added.folder)
