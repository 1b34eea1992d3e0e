"""What the collection relies on in `openshell`, `docker` and `systemctl`, traps included."""

import json
import re

CONFINED = {
    "version": 1,
    "filesystem_policy": {
        "include_workdir": True,
        "read_only": ["/usr", "/lib", "/etc", "/proc", "/var/log", "/dev/urandom"],
        "read_write": ["/sandbox", "/tmp", "/dev/null"],
    },
    "landlock": {"compatibility": "hard_requirement"},
}
CREATE = "sandbox create --name box --from {image} --no-auto-providers --detach --no-tty --policy {policy}"
EXEC = "sandbox exec -n box --no-tty --timeout 20"
SITE_PORT = 18080


def allowing(**endpoint):
    endpoint = {"host": "docs.example.com", "port": 443, **endpoint}
    return {**CONFINED, "network_policies": {"docs": {"endpoints": [endpoint], "binaries": [{"path": "/usr/bin/git"}]}}}


def nothing(_):
    return ""


def phases(sandboxes):
    return [one["phase"] for one in sandboxes]


def less(*fields):
    def without(value):
        if isinstance(value, list):
            return [without(one) for one in value]
        return {key: one for key, one in value.items() if key not in fields}

    return without


def new_sandbox(t, policy=CONFINED, options="", command="sleep infinity"):
    """Returns its container's name."""
    t.openshell(f"workspace create --name {t.workspace}", note=False)
    t.policy(policy)
    t.openshell(f"{CREATE} {options} -- {command}", show=nothing)
    t.until("policy get box --rev 1 -o json", '"active_version": ')
    return f"openshell-{t.workspace}--box-" + json.loads(t.until("sandbox list -o json", "Ready"))[0]["id"]


def gateway(t):
    t.run("{bin}/openshell --version")
    t.run("{bin}/openshell-gateway --version")
    t.run("{bin}/openshell-sandbox --version")
    t.openshell("status -o json")
    t.run("{bin}/openshell -g other status -o json")
    t.run("{bin}/openshell -g other sandbox list -o json")
    t.run("{bin}/openshell gateway add https://127.0.0.1:17671 --name other --local", show=nothing)
    t.run("{bin}/openshell gateway add https://127.0.0.1:17671 --name other --local")
    t.run("{bin}/openshell gateway list -o json", show=less("active"))
    t.run("{bin}/openshell -g other status -o json", show=nothing)
    t.run("{bin}/openshell -g other sandbox list -o json")
    t.run("{bin}/openshell gateway remove other")
    t.run("{bin}/openshell gateway remove other")


def workspace(t):
    for line in ("sandbox list -o json", "provider list -o json", "inference get"):
        t.openshell(line)
    t.openshell("workspace create --name workspace")
    t.openshell("workspace create --name workspace")
    t.openshell("workspace list -o json", show=lambda listed: [one for one in listed if one["name"] == "workspace"])
    t.openshell("workspace delete workspace")
    t.openshell("workspace delete workspace")
    t.openshell("workspace create --name workspace")
    t.openshell("provider create --name lab --type openai --credential=KEY", env=["KEY=a"])
    t.openshell("workspace delete workspace")
    t.openshell(
        "workspace list -o json", show=lambda all_: [one["status"] for one in all_ if one["name"] == "workspace"]
    )


def inference(t):
    t.openshell("workspace create --name inference")
    create = "provider create --name lab --type openai --credential=OPENAI_API_KEY --config=OPENAI_BASE_URL={endpoint}"
    t.openshell(create)
    t.openshell(create, env=["OPENAI_API_KEY=a"])
    t.openshell(create, env=["OPENAI_API_KEY=a"])
    t.openshell("provider create --name hub --type gh --credential=GITHUB_TOKEN", env=["GITHUB_TOKEN=a"])
    t.openshell("provider list -o json --limit 1000 --offset 0")
    t.openshell("provider list -o json --limit 1 --offset 1")
    t.openshell("inference get")
    t.openshell("inference set --provider=none --model=a --no-verify")
    t.openshell("inference set --provider=lab --model=a --no-verify")
    t.openshell("inference get")
    t.openshell("inference set --provider=lab --model=b --timeout=90")
    t.openshell("provider update lab --credential=OPENAI_API_KEY --credential=MORE", env=["OPENAI_API_KEY=b", "MORE=c"])
    t.openshell("provider update lab --credential=MORE= --config=OPENAI_BASE_URL=")
    t.openshell("provider update none --config=A=b")
    t.openshell("provider delete hub")
    t.openshell("provider list -o json")
    t.openshell("provider delete lab")  # It is in use, and the route goes on naming it.
    t.openshell("provider delete lab")
    t.openshell("inference get")
    t.openshell("inference delete")
    t.openshell("inference delete")


def container_facts(inspected):
    if not inspected:
        return inspected
    found = inspected[0]
    return {
        "ids": [found["Id"], found["Image"]],
        "state": [found["State"]["Running"], found["State"]["StartedAt"]],
        "env": [one for one in found["Config"]["Env"] if one.startswith("COLOUR=")],
        "volumes": [[one["Name"], one["Destination"], one["RW"]] for one in found["Mounts"] if one["Type"] == "volume"],
    }


def sandbox(t):
    mounts = [{"type": "volume", "source": "kept", "target": "/sandbox/.openclaw", "read_only": False}]
    options = f"--label=team=a --env=COLOUR=red --driver-config-json '{json.dumps({'docker': {'mounts': mounts}})}'"
    t.run("docker volume inspect kept")
    t.run("docker volume create --label team=a kept")
    t.run("docker volume inspect kept", show=lambda found: [found[0]["Name"], found[0]["Labels"]])
    t.run("docker image inspect localhost/none:1")
    t.run("docker container inspect none")
    t.run("docker network inspect absent")
    container = t.names["container"] = new_sandbox(t, options=options)
    t.openshell(f"{CREATE} -- sleep infinity", show=nothing)
    t.openshell("sandbox list -o json", show=less("resource_version", "current_policy_version"))
    t.run("docker container inspect {container}", show=container_facts)
    t.openshell(f"{EXEC} --env=SIZE=big -- sh -c 'cat; echo $COLOUR $SIZE; echo oh >&2; exit 3'", stdin="in\n")
    t.openshell(f"{EXEC} -- touch /sandbox/loose /sandbox/.openclaw/kept")
    for verb in ("stop", "stop"):
        t.openshell(f"sandbox {verb} box")
    t.openshell(f"{EXEC} -- true")
    t.run("docker container inspect {container}", show=container_facts)
    for verb in ("start", "start"):
        t.openshell(f"sandbox {verb} box")
    t.openshell(f"{EXEC} -- test -e /sandbox/loose")
    t.run("docker volume rm kept", show=nothing)
    t.run(f"docker kill {container}", note=False)
    t.until("sandbox list -o json", "Error")
    for verb in ("start", "stop", "delete"):  # Error is final.
        t.openshell(f"sandbox {verb} box")
    t.until("sandbox list -o json", "[]")
    t.openshell("sandbox delete box")
    new_sandbox(t, options=options)
    t.openshell(f"{EXEC} -- test -e /sandbox/loose")
    t.openshell(f"{EXEC} -- test -e /sandbox/.openclaw/kept")
    t.openshell("sandbox delete box")


def set_policy(t, policy, revision=None, status="loaded"):
    t.policy(policy)
    if t.openshell("policy set box --policy {policy}").returncode == 0 and revision:
        t.until(f"policy get box --rev {revision} -o json", f'"{status}"')
        t.openshell(f"policy get box --rev {revision} --base -o json", show=less("load_error", "provenance"))


def policy(t):
    new_sandbox(t)
    t.openshell("policy get box --base -o json")
    t.openshell("policy get none --base -o json")
    t.openshell("policy get box --rev 9 --base -o json")
    set_policy(t, allowing(ports=[443], port=0, protocol="rest", access="read-only", allow_encoded_slash=False), 2)
    set_policy(t, allowing(protocol="rest", access="read-only"))
    t.openshell("policy get box --rev 1 --base -o json", show=lambda revision: revision["status"])
    set_policy(t, {**allowing(), "landlock": {"compatibility": "best_effort"}})
    set_policy(t, {**allowing(), "process": {"run_as_user": "1234", "run_as_group": "1234"}})
    set_policy(t, {**CONFINED, "filesystem_policy": {**CONFINED["filesystem_policy"], "read_write": ["/sandbox"]}})
    set_policy(t, allowing(protocol="rest"), 3, "failed")  # It fails on load, and looks fine the second time.
    set_policy(t, allowing(protocol="rest"))
    t.openshell("settings get box --json", show=lambda found: found["settings"]["proposal_approval_mode"])
    t.openshell("settings set box --key proposal_approval_mode --value auto", show=nothing)
    t.openshell("settings get box --json", show=lambda found: found["settings"]["proposal_approval_mode"])
    t.openshell("sandbox delete box")


def enrichment(t):
    new_sandbox(t, {**allowing(), "filesystem_policy": {"read_only": ["/usr", "/lib"], "read_write": ["/sandbox"]}})
    t.until("policy get box --rev 2 -o json", '"loaded"')
    t.openshell("policy get box --base -o json")
    t.openshell("sandbox delete box")


def approval(t):
    def request(answer):
        t.until(f"{EXEC} -- curl -s -o /dev/null -w %{{http_code}} http://{{site}}:{SITE_PORT}/", answer)

    def rules(status):
        t.openshell(f"rule get box --status {status}", show=lambda text: re.sub(r".*Hits:.*\n|version \d+", "", text))

    new_sandbox(t)
    rules("pending")
    t.openshell("rule history box")
    request("403")
    t.names["chunk"] = re.search(r"[0-9a-f-]{36}", t.until("rule get box --status pending", "Chunk"))[0]
    rules("pending")
    t.openshell("rule approve box --chunk-id {chunk}")
    t.openshell("rule approve box --chunk-id {chunk}")
    request("200")
    t.openshell("policy get box --base -o json", show=lambda found: found["policy"]["network_policies"])
    set_policy(t, allowing())  # That erases the approval, which still reads as approved.
    request("403")
    rules("approved")
    t.openshell("rule reject box --chunk-id {chunk} --reason=over")
    t.openshell("rule reject box --chunk-id {chunk} --reason=over")
    rules("rejected")
    if t.openshell("rule approve box --chunk-id {chunk}").returncode:
        t.openshell("rule approve box --chunk-id {chunk}")
    request("200")
    t.openshell("rule history box")
    t.openshell("rule reject box --chunk-id {chunk} --reason=over")
    t.openshell("policy get box --base -o json", show=lambda found: sorted(found["policy"]["network_policies"]))
    t.openshell("sandbox delete box")


def unit(t):
    def systemctl(line):
        t.run(f"systemctl {line}", user="root", show=nothing)
        show = "systemctl show probe.service --property=ActiveState,UnitFileState,NeedDaemonReload"
        t.run(show, user="root", show=lambda text: sorted(text.split()))

    text = "[Service]\nExecStart=/bin/sleep {}\n[Install]\nWantedBy=multi-user.target\n"
    path = f"{t.names['units']}/probe.service"
    systemctl("enable --now probe.service")
    t.host.put(path, text.format(600))
    systemctl("daemon-reload")
    systemctl("enable --now probe.service")
    t.host.put(path, text.format(700))
    systemctl("is-active probe.service")
    systemctl("daemon-reload")
    systemctl("stop probe.service")
    systemctl("restart probe.service")
    systemctl("disable --now probe.service")
    t.run("rm {units}/probe.service", user="root")
    systemctl("daemon-reload")


SCENARIOS = {one.__name__: one for one in (gateway, workspace, inference, sandbox, policy, enrichment, approval, unit)}
