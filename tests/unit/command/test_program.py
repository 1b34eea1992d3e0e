import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from nemoclaw.main import main
from nemoclaw.output import tame
from nemoclaw.remote import Way
from nemoclaw.script import Script, later

PROJECT = Path(__file__).parents[3]


def imported_by(*arguments):
    environment = {**os.environ, "PYTHONPATH": f"{PROJECT}/cli:{PROJECT}/collections"}
    command = [sys.executable, "-X", "importtime", "-m", "nemoclaw", *arguments]
    log = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_help_and_status_load_nothing_heavy():
    assert not imported_by("--help") & {"yaml", "ansible", "nemoclaw.target"}
    assert not imported_by("status", "--help") & {"ansible", "requests"}


def test_every_verb_loads_and_is_in_the_manual(nemoclaw):
    manual = (PROJECT / "docs/command.md").read_text()
    for verb in main.verbs:
        assert nemoclaw(verb, "--help").exit_code == 0
        assert re.search(rf"`(nemoclaw )?{verb}\b", manual), verb


@pytest.mark.parametrize(("line", "offered"), [("do", ["download", "doctor"]), ("logs --fo", ["--follow"])])
def test_completion(nemoclaw, line, offered):
    words = {"COMP_WORDS": f"nemoclaw {line}", "COMP_CWORD": str(len(line.split()))}
    assert nemoclaw(env={"_NEMOCLAW_COMPLETE": "bash_complete", **words}).stdout.split() == [
        f"plain,{one}" for one in offered
    ]


def test_the_plugins_folder_is_found(nemoclaw):
    assert Path(nemoclaw("plugin").stdout.strip(), "openclaw.plugin.json").is_file()


@pytest.mark.parametrize("verb", [["stop"], ["destroy", "--yes"], ["policy", "add", "npm"], ["restore"]])
def test_with_no_agent_a_verb_says_what_to_do(nemoclaw, verb):
    done = nemoclaw(*verb)
    assert (done.exit_code, done.stdout) == (1, "")
    assert "nemoclaw onboard" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "given", "code", "message"),
    [
        (["ask"], " \n", 2, "Give a message"),
        (["ask"], "x" * 40_000, 1, "nemoclaw upload"),
        (["status", "-l", "ws1"], "", 2, "with -i"),
        (["approvals", "approve"], "", 2, "one or more"),
        (["onboard", "--key-file", "-"], "\n", 1, "is empty"),
        (["onboard", "--set", "nonsense"], "", 1, "NAME=VALUE"),
        (["restore", "no-such-file"], "", 1, "neither a file"),
        (["eject"], "y\n", 1, "--yes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_refused_before_anything_runs(nemoclaw, home, arguments, given, code, message):
    done = nemoclaw(*arguments, input=given)
    assert (done.exit_code, message in done.stderr) == (code, True)
    assert not list(home.iterdir())


def test_a_terminal_obeys_nothing_that_an_agent_wrote():
    assert tame("é\t👩\u200d💻\u00a0\x1b[2J\r\x9b\u202e\n") == "é\t👩\u200d💻\u00a0\\x1b[2J\\r\\x9b\\u202e\n"


def test_a_written_script_passes_text_on_unchanged():
    odd, script = "a 'b' \"c\" $(id) `id` \\n $HOME " * 5, Script(["secret='s$x'"])
    script.command(
        ["sh", "-c", 'printf "%s|%s|" "$0" "$KEY"; cat', odd], f"{odd}{later('secret')}", {"KEY": later("secret")}
    )
    ran = subprocess.run(["sh"], input=script.text, capture_output=True, text=True, check=True)
    assert ran.stdout == f"{odd}|s$x|{odd}s$x\n"


@pytest.mark.parametrize("sudo", ['read -r given; echo "sudo got $given" >&2;', ""], ids=["asks", "does-not-ask"])
def test_a_sudo_password_is_in_no_argument_and_never_the_commands_input(home, monkeypatch, sudo):
    monkeypatch.setattr(os, "environ", {"PATH": f"{home}:{os.environ['PATH']}"})
    (home / "sudo").write_text(f'#!/bin/sh\n{sudo} shift 6; exec "$@"\n')
    (home / "sudo").chmod(0o700)
    command = Way([], "admin", "owner", "pass word").command(["cat"])
    ran = subprocess.run(command, input="data\n", env=os.environ, capture_output=True, text=True, check=True)
    assert (ran.stdout, ran.stderr) == ("data\n", "sudo got pass word\n" * bool(sudo))
    assert "pass word" not in " ".join(command)
