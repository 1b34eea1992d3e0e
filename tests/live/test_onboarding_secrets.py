"""A canary key must reach the endpoint, and show nowhere else."""

import json

from tests.live.harness import REPLY, Agent

CANARY = "canary-6f1d0c9a72b4"


def test_requirement_14_the_key_and_the_dashboard_token_stay_hidden(lab, host, endpoint, tmp_path):
    def onboard(key):
        return lab.onboard("-vvv", "--diff", nemoclaw_api_key=key, env={"ANSIBLE_LOG_PATH": str(tmp_path / "log")})

    def echo_the_key(request):
        return 401, "application/json", json.dumps({"error": {"message": f"Bad {request.headers['Authorization']}"}})

    trace = host.trace_logins()
    runs = [onboard(f"{CANARY}-a").succeeded()]
    assert REPLY in runs[0].output
    assert {call.key for call in endpoint.calls} == {f"{CANARY}-a"}
    endpoint.key, endpoint.agent_only = "another", True
    runs.append(onboard(f"{CANARY}-b").failed())
    lab.variables["nemoclaw_endpoint"] = f"{lab.serve(echo_the_key).url}/v1"
    runs.append(onboard(f"{CANARY}-c").failed())
    assert all("401" in run.failure for run in runs[1:])

    agent = Agent(host)
    token = json.loads(agent.run("cat $OPENCLAW_CONFIG_PATH").stdout)["gateway"]["auth"]["token"]
    places = {
        "output": "".join(run.output for run in runs),
        "Ansible's log": (tmp_path / "log").read_text(),
        "ssh commands": "".join(command for run in runs for command in run.ssh_commands),
        "programs started": trace.read_text(),
        "programs running": host.run("ps -eww -o args").stdout,
        "journal": host.run("journalctl --no-pager --all").stdout,
        "container": json.dumps(agent.container),
        "sandbox log": agent.openshell("logs", agent.name, "-n", "2000").stdout,
    }
    assert '"provider", "create"' in places["programs started"]
    leaks = [
        f"{place}: {line[:300]}"
        for place, text in places.items()
        for line in text.splitlines()
        if CANARY in line or token in line
    ]
    assert leaks == []

    sandbox = f"/proc/{agent.container['State']['Pid']}/root"
    folders = f"{sandbox}/sandbox {sandbox}/tmp {sandbox}/etc {sandbox}/var/log /etc /home /root /tmp /var/tmp /var/log"
    search = f"grep -rlF --devices=skip {CANARY} {folders} /var/lib/nemoclaw* /opt"
    assert [path for path in host.run(search, check=False).stdout.split() if "openshell.db" not in path] == []
    assert CANARY not in agent.run("env; cat /proc/[0-9]*/environ", check=False).stdout
