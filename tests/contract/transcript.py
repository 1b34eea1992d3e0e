"""Runs commands on a host of either kind and notes what they printed, less what differs from run to run."""

import functools
import json
import re
import shlex
import time
from pathlib import Path

import yaml

RECORDED = Path(__file__).with_name("transcripts")
GATEWAY = "nemoclaw-fleet"
CHANCE = {
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}": "<uuid>",
    r"\b[0-9a-f]{64}\b": "<sha256>",
    r"(hash: |Candidate:\S* )[0-9a-f]{12}": r"\1<hash>",
    r"\[[0-9a-f]{8}\]": "[<id>]",
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d": "<time>",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z": "<RFC 3339>",
    r"\d+d \d\d:\d\d": "<day and minute>",
    r'("\w+_at_ms"|"config_revision"): \d+': r'\1: "<number>"',
    r"\+g[0-9a-f]{7,}": "+g<commit>",
}


@functools.cache
def recorded(version):
    return yaml.load((RECORDED / f"{version}.yml").read_text(), yaml.CSafeLoader)


def record(version, scenario, steps):
    path = RECORDED / f"{version}.yml"
    scenarios = {**(recorded(version) if path.exists() else {}), scenario: steps}
    header = f"---\n# Recorded on a live host with OpenShell {version}. docs/testing.md says how to record it again.\n"
    path.write_text(header + yaml.safe_dump(scenarios, allow_unicode=True, sort_keys=False, width=1000))
    recorded.cache_clear()


class Transcript:
    """`names` are the host's own values for what a command calls {bin}, {units}, {image}, {site} and the like."""

    def __init__(self, host, workspace, names):
        self.host, self.workspace, self.names = host, workspace, names
        self.steps = []

    def run(self, line, user="owner", stdin="", env=(), show=None, note=True):
        """`show` picks what the contract covers from standard output; then error output is not covered."""
        argv = [re.sub(r"(?<!%)\{(\w+)\}", lambda name: str(self.names[name[1]]), word) for word in shlex.split(line)]
        done = self.host.run(["env", "NO_GRAPHICS=1", *env, *argv], user=user, check=False, stdin=stdin)
        if note:
            stdout = self._masked(done.stdout)
            stdout = json.loads(stdout) if stdout.startswith(("{", "[")) else stdout
            shown = {"shows": show(stdout)} if show else {"stdout": stdout, "stderr": self._masked(done.stderr)}
            self.steps.append(
                {"run": line, "rc": done.returncode, **{key: one for key, one in shown.items() if one != ""}}
            )
        return done

    def openshell(self, line, **options):
        return self.run(f"{{bin}}/openshell -g {GATEWAY} --workspace {self.workspace} {line}", **options)

    def until(self, line, text):
        """Repeat an `openshell` command, off the record, until it prints `text`."""
        deadline = time.monotonic() + 60
        while text not in (output := self.openshell(line, note=False).stdout):
            assert time.monotonic() < deadline, f"`{line}` never printed {text!r}: {output}"
            time.sleep(0.2)
        return output

    def policy(self, document):
        """Write the file that commands call {policy}."""
        self.host.put(self.names["policy"], json.dumps(document), user="owner")

    def _masked(self, text):
        for pattern, mask in CHANCE.items():
            text = re.sub(pattern, mask, text)
        for name, value in sorted(self.names.items(), key=lambda item: -len(str(item[1]))):
            for spelling in (str(value), re.sub(r"\W", "_", str(value))):
                text = text.replace(spelling, f"<{name}>")
        return text
