"""The fleet's requests for network access, grouped by destination, and what a run decided on them."""

from __future__ import annotations

from collections.abc import Iterator

from ansible.module_utils.common.validation import check_type_list

from .export import add_export
from .report import Answer, Data, Report, counted, section, some, table, troubles

_VERBS = ("approve", "reject", "revoke")


def build(answers: list[Answer], options: Data) -> Report:
    requests, decisions = _gathered(answers, "requests"), _gathered(answers, "decisions")
    pending, approved = (_grouped(requests, state) for state in ("pending", "approved"))
    missing = troubles(answers)
    data = {"decisions": decisions, "pending": pending, "approved": approved, "not_read": missing}
    lines = [
        *section("Would decide:" if options["check_mode"] else "Decided:", _decided(decisions)),
        *(section("Waiting:", _listing(pending)) or ["", "No request is waiting on the hosts that were read."]),
        *section("Approved and in force:", _listing(approved)),
        *section("NOT READ:", (f"{host}: {why}" for host, why in missing.items())),
    ]
    report = Report(data, lines)
    asked = {verb: _words(options[verb]) for verb in _VERBS}
    if any(asked.values()):
        refused = [one for one in decisions if one["outcome"] == "refused"]
        report.failures = {one["host"]: f"Cannot {one['verb']} {one['destination']}: {one['why']}." for one in refused}
        report.failures |= missing
        matched = {(one["verb"], word) for one in decisions for word in one["named_by"]}
        unknown = [word for verb, words in asked.items() for word in words if (verb, word) not in matched]
        if unknown and not missing:
            report.refusal = f"No agent on the chosen hosts has asked for {', '.join(unknown)}. See the list above."
    elif not any("requests" in agent for answer in answers for agent in answer.agents):
        report.refusal = "No agent could be read on the chosen hosts. Check nemoclaw_hosts, and run onboard.yml first."
    if words := _words(options["export"]):
        add_export(report, requests, words, options["export_file"])
    return report


def _words(value: object) -> list[str]:
    return [str(word).strip() for word in check_type_list(value or []) if str(word).strip()]


def _gathered(answers: list[Answer], kind: str) -> list[Data]:
    return [
        {**answer.place(agent), **one} for answer in answers for agent in answer.agents for one in agent.get(kind, [])
    ]


def _grouped(requests: list[Data], state: str) -> list[Data]:
    """The destination that most agents want comes first."""
    by_destination: dict[str, list[Data]] = {}
    for request in requests:
        if request["state"] == state:
            by_destination.setdefault(request["destination"], []).append(request)
    groups = [
        {
            "destination": destination,
            "agents": sorted({one["agent"] for one in members}),
            "programs": sorted({one["program"] for one in members}),
            "hits": sum(one["hits"] for one in members),
            "requests": members,
        }
        for destination, members in sorted(by_destination.items())
    ]
    return sorted(groups, key=lambda group: -len(group["agents"]))


def _listing(groups: list[Data]) -> list[str]:
    rows = []
    for group in groups:
        for number, program in enumerate(group["programs"]):
            members = [one for one in group["requests"] if one["program"] == program]
            agents = some(sorted({one["agent"] for one in members}))
            notes = "; ".join(dict.fromkeys(note for one in members for note in _notes(one)))
            identity = members[0]["id"][:8] if len(members) == 1 else "-"
            hits = sum(one["hits"] for one in members)
            rows.append(("" if number else group["destination"], program, hits, identity, agents, notes))
    return table(("DESTINATION", "PROGRAM", "HITS", "ID", "AGENTS", "NOTE"), rows)


def _notes(request: Data) -> Iterator[str]:
    if request["obstacle"]:
        yield f"{'unsafe' if request['state'] == 'approved' else 'cannot be approved'}: {request['obstacle']}"
    if request["ending"]:
        yield "over, and withdrawn by the next upkeep or run"
    if request["decided_before"]:
        yield "asked again after a rejection or an expiry"
    if request["declared_in"]:
        yield f"the declared policy has it too, in {', '.join(request['declared_in'])}"


def _decided(decisions: list[Data]) -> Iterator[str]:
    by_outcome: dict[str, list[str]] = {}
    for one in decisions:
        outcome = f"nothing to {one['verb']}" if one["outcome"] == "unchanged" else one["outcome"]
        line = f"{outcome}: {one['program']} -> {one['access']}"
        if one["why"]:
            line += f", because {one['why']}"
        elif one["verb"] != "approve" and one["declared_in"]:
            line += f", but STILL ALLOWED by {', '.join(one['declared_in'])} in the declared policy"
        by_outcome.setdefault(line, []).append(one["agent"])
    for line, agents in by_outcome.items():
        yield f"{line} ({counted(len(agents), 'agent')}: {some(agents)})"
