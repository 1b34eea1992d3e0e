"""Looks at an onboarded agent through OpenShell's and Docker's own commands, never through the collection."""

import json
import re
import uuid

from .host import OWNER
from .shell import wait_for

# What changes by itself on a running host, or by logging in.
RESTLESS = [
    "/tmp",
    "/var/log",
    "/var/lib/systemd",
    "/var/lib/wtmpdb",
    "/var/lib/lastlog",
    "*/.ansible",
    "*/.sudo_as_admin_successful",
    "*.db",
    "*.db-*",
]


class Agent:
    def __init__(self, host, name="openclaw", workspace="nemoclaw", owner=OWNER):
        self.host, self.name, self.workspace, self.owner = host, name, workspace, owner
        self.executable = f"/opt/nemoclaw/{owner}/bin/openshell"
        self.gateway = "nemoclaw-fleet"
        self.cli = [self.executable, "-g", self.gateway, "--workspace", workspace]

    def openshell(self, *args, **options):
        done = self.host.run([*self.cli, *args], self.owner, **options)
        done.stdout = re.sub(r"\x1b\[[0-9;]*m", "", done.stdout)
        return done

    def document(self, *args):
        return json.loads(self.openshell(*args, "-o", "json").stdout)

    def run(self, script, **options):
        """Run a bash script in the sandbox, as the agent's user and under its policy."""
        return self.openshell("sandbox", "exec", "-n", self.name, "--no-tty", "--", "bash", stdin=script, **options)

    def wait_until_ready(self):
        probe = "curl -sf --max-time 5 http://127.0.0.1:18789/readyz"
        wait_for(lambda: self.run(probe, check=False).returncode == 0, "OpenClaw to be ready", 600, interval=1)

    def ask(self, message="Hello"):
        """One turn in a new conversation; returns the reply."""
        argv = ["openclaw", "agent", "--agent", "main", "--session-key", uuid.uuid4().hex, "--json", "-m", message]
        turn = self.openshell("sandbox", "exec", "-n", self.name, "--no-tty", "--", *argv)
        return "".join(payload["text"] for payload in json.loads(turn.stdout)["result"]["payloads"])

    def fetch(self, url):
        """What curl gets in the sandbox: the page, or the proxy's refusal."""
        return self.run(f"curl -s --max-time 20 {url}", check=False).stdout

    @property
    def sandbox(self):
        return self.document("sandbox", "get", self.name)

    @property
    def container(self):
        selector = f"label=openshell.ai/sandbox-id={self.sandbox['id']}"
        found = self.host.run(["docker", "ps", "--all", "--quiet", "--filter", selector]).stdout.split()
        return json.loads(self.host.run(["docker", "inspect", *found]).stdout)[0]

    @property
    def process(self):
        """Differs once OpenClaw, or the container around it, has been started again."""
        return self.container["State"]["StartedAt"], int(self.run("pgrep --oldest --full ^openclaw-gateway").stdout)

    @property
    def policy(self):
        return self.document("policy", "get", self.name, "--base")["policy"]

    @property
    def destinations(self):
        """Each (host, port) that the live policy names."""
        rules = self.policy.get("network_policies", {}).values()
        return {(endpoint["host"], endpoint["port"]) for rule in rules for endpoint in rule["endpoints"]}

    def pending_rule(self, host, port):
        """The id of the rule that OpenShell proposes once it has denied a request."""

        def find():
            chunks = self.openshell("rule", "get", self.name, "--status", "pending").stdout.split("Chunk: ")[1:]
            return next((chunk.split()[0] for chunk in chunks if f" {host}:{port} " in chunk), None)

        return wait_for(find, f"a pending rule for {host}:{port}")

    def approve(self, host, port):
        """Have a request denied, and approve the rule proposed for it."""
        url = f"http://{host}:{port}/"
        assert "policy_denied" in self.fetch(url)
        approval = ["rule", "approve", self.name, "--chunk-id", self.pending_rule(host, port)]
        if "review again" in self.openshell(*approval, check=False).stderr:  # newer builds, after any policy change
            self.openshell(*approval)
        wait_for(lambda: "policy_denied" not in self.fetch(url), "the approval to load")

    def add_rule_by_hand(self, host, port):
        rule = ["--add-endpoint", f"{host}:{port}", "--binary", "/usr/bin/curl"]
        self.openshell("policy", "update", self.name, *rule, "--wait")

    def restart(self):
        self.openshell("sandbox", "stop", self.name)
        self.openshell("sandbox", "start", self.name)
        self.wait_until_ready()

    def snapshot(self):
        """Lines that differ after any write to the host's files, services, Docker or gateway."""
        prune = " -o ".join(f"-path '{path}'" for path in RESTLESS)
        script = f"""
            find / /home -xdev \\( {prune} \\) -prune -o -type d -printf '%p %m %U\\n' -o -printf '%p %m %U %s %T@\\n'
            docker images --format '{{{{.ID}}}} {{{{.Repository}}}}:{{{{.Tag}}}}'; docker volume ls; docker network ls
            docker ps --all --quiet | xargs -r docker inspect --format '{{{{.Id}}}} {{{{.State.StartedAt}}}}'
            find /var/lib/docker/volumes -name openclaw.json -printf '%p %T@\\n'
            systemctl show --property Id,InvocationID docker.service 'nemoclaw*' 'openshell*'
        """
        lines = self.host.run(script).stdout
        if self.host.path(self.executable).is_symlink() or self.host.path(self.executable).exists():
            for read in ("provider list -o json", "inference get", "sandbox list -o json", f"policy list {self.name}"):
                shown = self.openshell(*read.split(), check=False).stdout
                # The gateway raises a sandbox's version by itself, every minute.
                lines += re.sub(r'.*"resource_version".*', "", shown) if read.startswith("sandbox") else shown
        return set(lines.splitlines())
