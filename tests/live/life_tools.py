"""What the tests of backups, replacement, removal and upkeep share."""

import contextlib
import shlex

from tests.live.harness import OWNER, SANDBOX_IMAGE, Agent

BACKUPS = f"/home/{OWNER}/.local/state/nemoclaw/backups/nemoclaw/openclaw"
LIGHT_IMAGE = "localhost/lab-light:1"
# In place of OpenClaw, which takes many seconds to start, for the tests that are about everything around it.
LIGHT = r"""
USER root
RUN mkdir /usr/share/light && touch /usr/share/light/readyz && rm /usr/local/bin/openclaw && printf '%s\n' \
    '#!/bin/sh' \
    '[ "$1 $2" = "gateway run" ] && exec python3 -m http.server -b 127.0.0.1 -d /usr/share/light 18789' \
    'echo "{\"status\": \"ok\", \"result\": {\"payloads\": [{\"text\": \"light\"}]}}"' \
    >/usr/local/bin/openclaw && chmod 755 /usr/local/bin/openclaw
USER sandbox
"""
PLANT = r"""
for top in /sandbox/own /sandbox/.openclaw/own; do
  mkdir -p $top/empty $top/locked && cd $top || exit
  head -c 3000000 /dev/urandom >big; echo secret >locked/file; chmod 500 locked
  echo odd >$'new\nline'; echo odd >$'\xff'; echo '#!/bin/sh' >tool; chmod 751 tool; ln tool twin
  ln -s /etc outside; ln -s nowhere dangling; mkfifo pipe
done
echo top >/sandbox/top.txt
python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind("/sandbox/socket")'
"""
FINGERPRINT = r"""
cd /sandbox && { find top.txt own .openclaw/own -printf '%p %y %m %u %n %l\n' -type f -exec sha256sum {} \; ; } 2>&1 |
  cat -v | sort
"""
# Kills the process that started the first command to hold the given text.
ASSASSIN = """
import os, sys, time
from pathlib import Path
text, seen = os.environ["TEXT"].encode(), set()
while True:
    for pid in set(filter(str.isdecimal, os.listdir("/proc"))) - seen:
        try:
            command = Path(f"/proc/{pid}/cmdline").read_bytes().replace(b"\\0", b" ")
            parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1]
            if text in command and b"python" in Path(f"/proc/{parent}/comm").read_bytes():
                os.kill(int(parent), 9)
                sys.exit()
            if b"python" not in command.partition(b" ")[0]:
                seen.add(pid)
        except OSError:
            pass
    time.sleep(0.01)
"""


def derive_image(host, name, lines, base=SANDBOX_IMAGE, runtime="docker"):
    host.ssh(f"{runtime} build --quiet --tag {name} -", OWNER, stdin=f"FROM {base}\n{lines}\n")
    return name


def runs(agent, image):
    """OpenShell gives Docker the image's id, not its name."""
    return agent.container["Image"] == agent.host.run(f"docker images --quiet --no-trunc {image}").stdout.strip()


def light_agent(lab, name="ws1", **variables):
    """An onboarded agent, with planted files, whose OpenClaw is a stand-in. Docker and OpenShell are real."""
    host = lab.add_host(name, nemoclaw_image=LIGHT_IMAGE, **variables)
    derive_image(host, LIGHT_IMAGE, LIGHT)
    lab.onboard(nemoclaw_hosts=name).succeeded()
    return planted(Agent(host))


def planted(agent):
    agent.run(PLANT)
    agent.planted = files(agent)
    assert agent.planted.count("  own/") == 6, agent.planted
    return agent


def files(agent):
    """The hash, type, mode, owner and links of each planted file."""
    return agent.run(FINGERPRINT).stdout


def backups(host, kind=""):
    return host.run(f"ls {BACKUPS}/*{kind}.tar.gz*", check=False).stdout.split()


def play(lab, name, *args, **variables):
    """Day-two playbooks get no key."""
    with lab.without("nemoclaw_api_key"):
        return lab.playbook(f"{name}.yml", *args, extra_vars=variables)


def outcome(run):
    """What the run's module said of its one agent."""
    (agent,) = next(task.result["agents"] for task in run.tasks if "agents" in task.result)
    return agent


@contextlib.contextmanager
def killed_at(host, text):
    """Within the block, the module dies as soon as it starts a command that holds `text`."""
    host.put("/run/assassin.py", ASSASSIN)
    host.run(
        f"systemd-run --collect --unit assassin --nice -10 --setenv TEXT={shlex.quote(text)} python3 /run/assassin.py"
    )
    try:
        yield
    finally:
        missed = host.run("systemctl stop assassin", check=False).returncode == 0
    assert not missed, f"No command held {text!r}."
