"""Which agents contacted a destination, when, and for what period that is known."""

from __future__ import annotations

from collections.abc import Iterator

from .report import Answer, Data, Report, counted, section, stamp, table, troubles

_TIMES = ("at", "first", "last", "from", "to")
_LATEST_SHOWN = 20


def build(answers: list[Answer], options: Data) -> Report:
    agents = [(answer.place(one), one) for answer in answers for one in answer.agents if "error" not in one]
    contacts = [_entry(place, contact) for place, one in agents for contact in one["contacts"]]
    events = sorted((_entry(place, event) for place, one in agents for event in one["latest"]), key=lambda e: e["at"])
    coverage = [_coverage(place, one) for place, one in agents]
    missing = troubles(answers)
    data = {"contacts": contacts, "latest": events, "coverage": coverage, "not_covered": missing}
    subject = options["destination"] or "any destination"
    kind = f"{options['verdict'] or 'allowed or denied'} traffic"
    who = {contact["agent"] for contact in contacts}
    contact_columns = ("agent", "destination", "verdict", "program", "count", "first", "last")
    event_columns = ("at", "agent", "destination", "verdict", "program", "request")
    lines = [
        f"{len(who)} of {counted(len(agents), 'agent')} had {kind} to {subject} in the period covered.",
        *section("Contacts:", _table(contact_columns, contacts)),
        *section("Latest events:", _table(event_columns, events[-_LATEST_SHOWN:])),
        *section("Period covered:", _periods(coverage)),
        *section("NOT COVERED:", [*_holes(coverage), *(f"{host}: {why}" for host, why in missing.items())]),
    ]
    refusal = None if agents else "No chosen host gave a traffic record, so this is no answer. See the lines above."
    return Report(data, lines, refusal=refusal)


def _table(columns: tuple[str, ...], entries: list[Data]) -> list[str]:
    return table([column.upper() for column in columns], ([one[column] for column in columns] for one in entries))


def _stamped(fields: Data) -> Data:
    return {name: stamp(value) if name in _TIMES else value for name, value in fields.items()}


def _entry(place: Data, fields: Data) -> Data:
    return {**_stamped(fields), **place, "destination": f"{fields['host']}:{fields['port']}"}


def _coverage(place: Data, agent: Data) -> Data:
    covers = agent["covers"]
    period = _stamped(covers) if covers else {"from": None, "to": None}
    return {
        **place,
        **period,
        "gaps": [_stamped(gap) for gap in covers["gaps"]] if covers else [],
        **{name: agent.get(name) for name in ("removed", "unlisted", "not_collected")},
    }


def _periods(coverage: list[Data]) -> list[str]:
    rows = [
        (one["agent"] + (" (removed)" if one["removed"] else ""), one["from"], one["to"])
        for one in coverage
        if one["from"]
    ]
    return table(("AGENT", "FROM", "TO"), rows)


def _holes(coverage: list[Data]) -> Iterator[str]:
    if empty := [one["agent"] for one in coverage if not one["from"]]:
        yield f"{', '.join(empty)}: no record for this period"
    for one in coverage:
        for gap in one["gaps"]:
            yield f"{one['agent']}: {gap['from']} to {gap['to']}, as the log was gone before it was copied"
        if one["not_collected"]:
            yield f"{one['agent']}: its newest traffic. {one['not_collected']}"
        if one["unlisted"]:
            yield f"{one['agent']}: {counted(one['unlisted'], 'more event')} than fit. Narrow the question."
