"""`openshell rule`: the proposals that denied requests leave behind, and decisions on them."""

import re
import time

from .cli import CYAN, GREEN, RED, YELLOW, after_0_0_111, bold, colour, command, dim, refusal, sandbox_of, show_fields
from .policies import entries, latest, submit
from .world import new_uuid, timestamp

COLOURS = {"pending": YELLOW, "approved": GREEN, "rejected": RED}


def propose(sandbox, host, port, binary):
    """A request that has a proposal already, in any status, gets no new one."""
    for rule in sandbox["rules"]:
        if (rule["host"], rule["port"], rule["binary"]) == (host, port, binary):
            rule["hits"] += 1
            return
    name = "allow_" + re.sub(r"\W", "_", f"{host}_{port}")
    rule = {"id": new_uuid(), "name": name, "host": host, "port": port, "binary": binary, "hits": 1}
    sandbox["rules"].append(
        {**rule, "status": "pending", "proposed_at": time.time(), "reviewed": latest(sandbox)["version"]}
    )


def is_private(host):
    return host.startswith(("10.", "192.168.")) or host.endswith((".internal", ".test"))


def _fields(world, rule):
    destination, proof = f"{rule['host']}:{rule['port']}", colour("prover: no new findings", CYAN)
    warning = colour(f"Destination '{rule['host']}' appears to be an internal/private address.", YELLOW)
    return {
        "Chunk": rule["id"],
        "Status": colour(rule["status"], COLOURS[rule["status"]]),
        "Rule": rule["name"],
        "Binary": rule["binary"],
        "Confidence": "50%",
        "Rationale": f"Allow {rule['binary'].rpartition('/')[2]} to connect to {destination}.",
        **({"Security": warning} if is_private(rule["host"]) else {}),
        **({"Prover": proof, "Candidate": rule["id"][-12:]} if after_0_0_111(world) else {"Validation": proof}),
        "Endpoints": f"{destination} [L4]",
        "Binaries": rule["binary"],
        **({"Hits": f"{rule['hits']} (first seen {timestamp()}, last seen {timestamp()})"} if rule["hits"] > 1 else {}),
    }


@command("rule get")
def get_rules(world, name, *, status=None):
    every = sandbox_of(world, name)["rules"]
    if not (rules := [rule for rule in every if status in (None, rule["status"])]):
        return print(f"No network rules for sandbox '{name}'")
    print(f"{bold('Network Rules:', CYAN)}  (version {len(every)}, {len(rules)} chunk{'s' * (len(rules) > 1)})\n")
    for rule in rules:
        show_fields(_fields(world, rule))
        print()


@command("rule history")
def history(world, name):
    if not (rules := sandbox_of(world, name)["rules"]):
        return print(f"No rule history for sandbox '{name}'")
    events = [(rule["proposed_at"], colour("proposed", YELLOW), "proposed (confidence: 50%)", rule) for rule in rules]
    for rule in filter(lambda rule: "decided_at" in rule, rules):
        events.append((rule["decided_at"], colour(rule["status"], COLOURS[rule["status"]]), rule["status"], rule))
    print(bold("Rule History:", CYAN), end="\n\n")
    for when, kind, what, rule in sorted(events, key=lambda event: event[0]):
        minute = f"{int(when // 86400)}d {time.strftime('%H:%M', time.gmtime(when))}"
        print(" ", dim(minute), kind, f"[{rule['id'][:8]}] Rule '{rule['name']}' {what}")


def _undecided(sandbox, chunk_id, other):
    rule = next((one for one in sandbox["rules"] if one["id"] == chunk_id), None)
    if rule is None:
        raise refusal("absent", "chunk not found")
    if rule["status"] not in ("pending", other):
        raise refusal("state", f"chunk status is '{rule['status']}', expected 'pending' or '{other}'")
    return rule


def _merge(sandbox, rule, allow):
    """Add the rule's program to its entry, or take it out."""
    last, name, program = latest(sandbox), rule["name"], {"path": rule["binary"]}
    network = dict(entries(last["policy"]))
    entry = network.pop(
        name, {"name": name, "endpoints": [{"host": rule["host"], "port": rule["port"]}], "binaries": []}
    )
    if binaries := [one for one in entry["binaries"] if one != program] + [program] * allow:
        network[name] = {**entry, "binaries": binaries}
    policy = {key: one for key, one in {**last["policy"], "network_policies": network}.items() if one}
    return last if policy == last["policy"] else submit(sandbox, policy, {*last["marked"], name} & network.keys())


@command("rule approve")
def approve(world, name, *, chunk_id):
    sandbox = sandbox_of(world, name)
    rule = _undecided(sandbox, chunk_id, "rejected")
    if after_0_0_111(world) and rule["reviewed"] != latest(sandbox)["version"]:
        rule["reviewed"] = latest(sandbox)["version"]
        raise refusal("state", "proposal inputs changed; evaluation refreshed, refetch and review again")
    rule.update(status="approved", decided_at=time.time())
    revision = _merge(sandbox, rule, allow=True)
    print(bold("OK", GREEN), f"Chunk approved. Policy version: {revision['version']}, hash: {revision['hash'][:12]}")


@command("rule reject")
def reject(world, name, *, chunk_id, reason=""):
    sandbox = sandbox_of(world, name)
    rule = _undecided(sandbox, chunk_id, "approved")
    if rule["status"] == "approved":
        _merge(sandbox, rule, allow=False)
    rule.update(status="rejected", decided_at=time.time())
    print(bold("OK", GREEN), "Chunk rejected.")
