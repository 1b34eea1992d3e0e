"""Reads policy and preset files, and gathers them into one policy with every fault placed at its file and line."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from ...module_utils.errors import FleetError
from ...module_utils.policy.faults import Fault, Location, Severity, describe, refuse
from ...module_utils.policy.fields import POLICY, RULES, VERSION, Document
from ...module_utils.policy.normalise import normalise
from ...module_utils.policy.shapes import Shape, conform, record, text
from ...module_utils.policy.validate import part_faults, whole_faults
from .tree import local_path, read_limited
from .yaml_file import LARGEST_FILE, YamlFile

_ABOUT = record("For people. It is not part of the policy.", {"name": text(), "description": Shape("prose")})
PRESET = record(
    "Network rules that can be added to a baseline.",
    {"preset": _ABOUT, "version": VERSION, "network_policies": RULES},
    "network_policies",
)
_ANY_POLICY_FILE = record("", {**POLICY.fields, "preset": _ABOUT})
_RULES_AT = ("network_policies",)


def open_yaml(path: str | Path) -> YamlFile:
    file = local_path(path)
    if not os.path.isfile(file):
        raise FleetError(f"{path}: there is no such file on the controller. Check the path.")
    return YamlFile(str(path), read_limited(file, LARGEST_FILE))


def read_policy(path: str | Path) -> Document:
    """One whole or network-only policy file, checked and in normal form."""
    draft = Draft()
    draft.add_policy(open_yaml(path))
    return draft.finish()


class Draft:
    """A policy being put together from files."""

    def __init__(self) -> None:
        self.policy: Document = {"network_policies": {}}
        self.errors: list[str] = []
        self.notes: list[str] = []
        self._main: YamlFile | None = None
        self._origins: dict[str, tuple[YamlFile, Location]] = {}

    def add_policy(self, file: YamlFile, *, inherited: bool = False) -> None:
        """The one file that may set more than network rules. See Severity for `inherited`."""
        policy, misfits = _conformed(file)
        self._main = file
        self.policy |= {section: value for section, value in policy.items() if section != "network_policies"}
        self._add(file, _RULES_AT, policy, misfits, inherited=inherited)

    def add_preset(self, file: YamlFile) -> None:
        policy, misfits = _conformed(file)
        misfits += [
            Fault((section,), "a preset can add only network rules. Remove this, or put it in a blueprint's baseline.")
            for section in policy
            if section not in PRESET.fields
        ]
        if not policy.get("network_policies") and not misfits:
            misfits.append(
                Fault(_RULES_AT, "there is no rule, so the preset grants nothing. Add one, or leave it out.")
            )
        self._add(file, _RULES_AT, policy, misfits, inherited=False)

    def add_rules(self, file: YamlFile, at: Location, rules: Document, *, inherited: bool) -> None:
        """Conformed rules that stand at `at` in a file of another kind."""
        self._add(file, at, {"network_policies": rules}, [], inherited=inherited)

    def report(self, faults: Iterable[Fault]) -> None:
        """Faults located in the merged policy."""
        for fault in faults:
            other = f" The other is at {self._name(fault.other)}." if fault.other else ""
            lines = self.notes if fault.severity is Severity.WARNING else self.errors
            lines.append(f"{self._name(fault.at)}: {fault.message}{other}")

    def finish(self) -> Document:
        self.report(whole_faults(self.policy))
        refuse("The policy", self.errors)
        return normalise(self.policy)

    def _add(self, file: YamlFile, at: Location, policy: Document, misfits: list[Fault], *, inherited: bool) -> None:
        rules = policy.get("network_policies", {})
        # Such a rule matches no process, so leaving it out changes nothing, whatever else is wrong with it.
        inert = {key for key, rule in rules.items() if inherited and not rule.get("binaries")}
        for fault in part_faults(policy, misfits):
            in_rule = fault.within(_RULES_AT) and len(fault.at) > 1
            place = file.place((*at, *fault.at[1:]) if in_rule else fault.at)
            line = f"{place}: {describe(fault.at)}: {fault.message}"
            if fault.severity is Severity.WARNING or (inherited and fault.severity is Severity.INHERITED):
                self.notes.append(line)
            elif not (in_rule and fault.at[1] in inert) or fault in misfits:
                self.errors.append(line)
        for key, rule in rules.items():
            if key not in inert:
                self._merge(key, rule, file, at)

    def _merge(self, key: str, rule: Document, file: YamlFile, at: Location) -> None:
        present = self.policy["network_policies"].setdefault(key, rule)
        self._origins.setdefault(key, (file, at))
        if present is not rule and normalise({_RULES_AT[0]: {key: present}}) != normalise({_RULES_AT[0]: {key: rule}}):
            where = (*_RULES_AT, key)
            self.errors.append(
                f"{file.place((*at, key))}: {describe(where)}: differs from the rule of the same key at "
                f"{self._name(where)}. Rename one of them, or use only one."
            )

    def _name(self, at: Location) -> str:
        if at[:1] == _RULES_AT and len(at) > 1:
            file, rules_at = self._origins[str(at[1])]
            return f"{file.place((*rules_at, *at[1:]))}: {describe(at)}"
        return f"{self._main.place(at)}: {describe(at)}" if self._main else describe(at)


def _conformed(file: YamlFile) -> tuple[Document, list[Fault]]:
    policy, misfits = conform(file.data, _ANY_POLICY_FILE)
    return {section: value for section, value in (policy or {}).items() if section != "preset"}, misfits
