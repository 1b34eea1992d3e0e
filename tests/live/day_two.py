"""Runs a day-two playbook as an administrator who holds no key."""


def operate(lab, playbook, *args, **variables):
    """The run, with the report's data as `.report`."""
    with lab.without("nemoclaw_api_key"):
        return reported(lab.playbook(f"{playbook}.yml", *args, extra_vars=variables))


def reported(run):
    run.report = next((task.result["report"] for task in run.tasks if "report" in task.result), None)
    return run


def without_upkeep(lab):
    """So that the playbook under test, and not a timer, is what did the work."""
    lab.variables["nemoclaw_upkeep"] = False
