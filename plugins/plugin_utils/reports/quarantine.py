"""Says who is cut off and, above all, who is not."""

from __future__ import annotations

from .report import Answer, Data, Report, section, troubles


def build(answers: list[Answer], options: Data) -> Report:
    lifting = bool(options["lift"])
    done = [
        {**answer.place(agent), "state": agent["state"], "changed": agent["changed"]}
        for answer in answers
        for agent in answer.agents
        if "error" not in agent
    ]
    failures = troubles(answers)
    unreached = [answer.host for answer in answers if not answer.reached]
    without = [answer.host for answer in answers if not (answer.agents or answer.error)]
    passed_over = [f"{answer.host}/{agent}" for answer in answers for agent in answer.passed_over]
    title = "Released" if lifting else "Quarantined"
    unchanged = " (was not quarantined)" if lifting else " (already)"
    lines = [
        *section(
            f"Would be {title.lower()}:" if options["check_mode"] else f"{title}:",
            (f"{one['agent']}: {one['sandbox']}{'' if one['changed'] else unchanged}" for one in done),
        ),
        *section("No such agent on:", without),
        *section("Not chosen, and left as they were:", passed_over),
        *section(
            "NOT RELEASED. Run this again for:" if lifting else "MAY STILL BE RUNNING. Run this again for:",
            (f"{host}: {why}" for host, why in failures.items()),
        ),
    ]
    data = {
        "lifted" if lifting else "quarantined": done,
        "unreached": unreached,
        "failed": failures,
        "without_agent": without,
        "passed_over": passed_over,
    }
    refusal = None
    if not (done or failures):
        refusal = (
            f"None of the chosen hosts has such an agent, so nothing was {title.lower()}. Check nemoclaw_hosts, "
            f"openshell_user, nemoclaw_workspace and {'nemoclaw_lift' if lifting else 'nemoclaw_sandbox_name'}."
        )
    return Report(data, lines, failures, refusal)
