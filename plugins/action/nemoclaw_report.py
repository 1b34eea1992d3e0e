"""Turns the hosts' results into one report, prints it, and writes its files."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..module_utils.errors import FleetError
from ..module_utils.records import write_atomically
from ..plugin_utils.action import FleetAction
from ..plugin_utils.reports import approvals, audit, quarantine, status
from ..plugin_utils.reports.report import Answer, Report, filtered

_BUILDERS = {"approvals": approvals.build, "audit": audit.build, "quarantine": quarantine.build, "status": status.build}
_SCOPE = ("inventory_file", "openshell_user", "nemoclaw_workspace", "nemoclaw_sandbox_name")


def _answer(host: str, variables: Mapping[str, Any], name: str) -> Answer:
    return Answer.of(host, variables.get(name, {}), [str(variables.get(part)) for part in _SCOPE])


class ActionModule(FleetAction):
    _requires_connection = False

    def act(self, args: dict[str, Any]) -> dict[str, Any]:
        options = {**args["options"], "check_mode": self._task.check_mode}
        answers = [
            _answer(host, self.variables["hostvars"][host], args["result"])
            for host in self.variables["ansible_play_hosts_all"]
        ]
        report = _BUILDERS[args["kind"]](answers, options)
        as_json = json.dumps(filtered(report.data, options["query"]), indent=2)
        self._display.display(as_json if options["query"] or options["format"] == "json" else report.text)
        if options["json_file"]:
            report.files[options["json_file"]] = f"{as_json}\n"
        if not self._task.check_mode:
            self._write(report)
        if report.refusal:
            raise FleetError(report.refusal)
        return {"changed": False, "report": report.data, "failures": report.failures}

    def _write(self, report: Report) -> None:
        for name, text in report.files.items():
            path = Path(name).expanduser().absolute()
            try:
                write_atomically(path, text.encode())
            except OSError as error:
                raise FleetError(f"{path} cannot be written: {error.strerror}. Choose another file.") from error
            self._display.display(f"Wrote {path}")
