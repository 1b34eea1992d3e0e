import pytest

from tests.live.harness import Agent, Lab


@pytest.fixture(scope="module")
def lab():
    """A lab with no hosts yet. Each test file has its own."""
    with Lab() as lab:
        yield lab


@pytest.fixture(scope="module")
def host(lab):
    """A host with Docker and the sandbox image, and no OpenShell yet. A file's tests share it."""
    return lab.add_host()


@pytest.fixture(scope="module")
def agent(lab, host):
    """The agent on `host`, onboarded with the lab's variables."""
    lab.onboard().succeeded()
    return Agent(host)


@pytest.fixture
def endpoint(lab):
    """The lab's model endpoint, well-behaved and with no calls recorded, before the test and after."""
    lab.endpoint.reset()
    yield lab.endpoint
    lab.endpoint.reset()
