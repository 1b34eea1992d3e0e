"""Runs a day-two playbook as an administrator who holds no key, on hosts that are cheap to start."""

from tests.live.harness import SANDBOX_IMAGE

IDLE_IMAGE = "localhost/lab-sandbox:idle"
# In OpenClaw's place: something that is ready at once, and a fixed reply that calls no model.
_IDLE_PROGRAMS = r"""
cd /usr/local/bin && rm openclaw nemoclaw-start
cat > nemoclaw-start <<'END'
#!/usr/local/bin/node
require("http").createServer((_, answer) => answer.end()).listen(18789, "127.0.0.1");
process.on("SIGTERM", () => process.exit());
END
cat > openclaw <<'END'
#!/bin/sh
echo '{"status": "ok", "result": {"payloads": [{"text": "Idle."}]}}'
END
chmod 755 openclaw nemoclaw-start
"""


def make_idle(host, runtime="docker", user="root"):
    """For tests of what surrounds an agent. OpenShell, the runtime and the traffic stay real; OpenClaw does not run."""
    edit = [runtime, "run", "-i", "--name=idle", "--network=none", "--user=0", SANDBOX_IMAGE, "sh", "-e"]
    host.run(edit, user, stdin=_IDLE_PROGRAMS)
    host.run(f"{runtime} commit --change 'USER sandbox' idle {IDLE_IMAGE} && {runtime} rm idle", user)
    host.variables["nemoclaw_image"] = IDLE_IMAGE
    return host


def operate(lab, playbook, *args, **variables):
    """The run, with the report's data as `.report`."""
    with lab.without("nemoclaw_api_key"):
        return reported(lab.playbook(f"{playbook}.yml", *args, extra_vars=variables))


def reported(run):
    run.report = next((task.result["report"] for task in run.tasks if "report" in task.result), None)
    return run
