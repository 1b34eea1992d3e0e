"""`make onboard`, with a simulated host in this machine's place."""

import os
import sys

import pytest

from scripts import onboard_here
from tests.live.harness.playbook import environment
from tests.simulated.workstation import PROJECT


def test_it_asks_for_a_missing_key_and_again_for_a_refused_one(onboarded, monkeypatch, capsys):
    host, typed = onboarded.host, ["sudo-password", "mistyped-key", "right-key"]
    host.openshell("provider", "delete", host.document("provider", "list")[0]["name"])
    host.script_model(key="right-key")
    del onboarded.variables["nemoclaw_api_key"]
    onboarded.write_inventory()
    answers = iter(typed)
    monkeypatch.chdir(PROJECT)
    monkeypatch.setattr(os, "environ", environment(onboarded))
    monkeypatch.setattr(sys, "argv", ["onboard_here"])
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(onboard_here, "INVENTORY", onboarded.inventory)
    monkeypatch.setattr(onboard_here, "obstacle", lambda: None)
    monkeypatch.setattr(onboard_here, "sudo_needs_a_password", lambda: True)
    monkeypatch.setattr(onboard_here.getpass, "getpass", lambda _: next(answers))
    rc, shown = onboard_here.main(), capsys.readouterr().out
    assert rc == 0, shown
    assert [call["key"] for call in host.model_calls] == typed[1:]
    assert not any(secret in shown + (host.folder / "log/ssh").read_text() for secret in typed)


def test_a_machine_that_cannot_host_a_sandbox_is_pointed_elsewhere(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(SystemExit, match=r"(?s)does not run Linux.*make demo.*-i INVENTORY"):
        onboard_here.main()
