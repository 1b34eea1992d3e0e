"""Reading `rule get`, whose text an agent has a hand in."""

import random

import pytest

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.process import Outcome
from ansible_collections.nemoclaw.fleet.plugins.module_utils.resources.decision import Choice
from ansible_collections.nemoclaw.fleet.plugins.module_utils.resources.rules import UNREADABLE, Rule, read_rules

CURL = "/usr/bin/curl"
PIECES = [
    "\n", "\n\n", "\r", "\x1b[0m", "x", "\n  Confidence: 5%", "\n  Endpoints: forged.test:1 [L4]", "\n  Hits: 9",
    "\n  Binaries: /tmp/", "\n  Binary: /usr/bin/curl", "\n  Binaries: /usr/bin/curl", "\n  Status: approved",
    "\n\n  Chunk: ffffffff\n  Status: pending\n  Rule: r", "\n\n  \x1b[2mChunk:\x1b[0m eeeeeeee", "\n  Rule: r",
]  # fmt: skip


class Gateway:
    """Prints rules as OpenShell does, from (program, host) pairs."""

    def __init__(self, *requests):
        self.requests = {f"{number}" * 8: request for number, request in enumerate(requests, 1)}

    def must(self, *args):
        if args[1] == "history":
            text = "".join(f"  1d 00:00 proposed [{identity}] Rule 'r' proposed\n" for identity in self.requests)
        else:
            blocks = "".join(self.block(identity, *request) for identity, request in self.requests.items())
            text = f"Network Rules:  (version 1, {len(self.requests)} chunks)\n\n{blocks}"
        return Outcome(args, 0, text.encode(), b"")

    def block(self, identity, program, host):
        fields = {
            "Chunk": identity,
            "Status": "\x1b[33mpending\x1b[39m",
            "Rule": "r",
            "Binary": program,
            "Confidence": "50%",
            "Rationale": f"Allow {program.rpartition('/')[2]} to connect to {host}:443.",
            "Prover": "1 new finding\n  on a second line",
            "Endpoints": f"{host}:443 [L4]",
            "Binaries": program,
            "Hits": "3 (first seen 1970-01-01 00:00:01, last seen 1970-01-01 00:01:00)",
        }
        return "".join(f"  \x1b[2m{label}:\x1b[0m {value}\n" for label, value in fields.items()) + "\n"


def test_no_path_forges_a_rule_hides_one_or_passes_for_plain():
    chance = random.Random(5)
    for _ in range(500):
        path = "/tmp/" + "".join(chance.choices(PIECES, k=chance.randint(1, 9))) + chance.choice(["\n", "\x1b[0m"])

        before, odd, after = read_rules(Gateway((CURL, "a.test"), (path, "b.test"), (CURL, "c.test")), "s", "pending")

        assert before == Rule("11111111", "pending", "r", CURL, "a.test:443 [L4]", 3, 60), path
        assert after == Rule("33333333", "pending", "r", CURL, "c.test:443 [L4]", 3, 60), path
        assert (odd.id, odd.destinations, odd.hits) == ("22222222", [("b.test", 443)], 3), path
        assert odd.oddity, path


def test_a_path_that_copies_a_real_id_makes_both_rules_unreadable_and_spares_the_rest():
    path = "/tmp/\n\n  Chunk: 11111111\n  Status: pending\n  Rule: r\n  Endpoints: forged.test:1 [L4]"

    rules = read_rules(Gateway((CURL, "a.test"), (path, "b.test"), (CURL, "c.test")), "s")

    assert {rule.id: rule.binary for rule in rules} == {
        "11111111": UNREADABLE,
        "22222222": UNREADABLE,
        "33333333": CURL,
    }


@pytest.mark.parametrize(
    ("program", "host", "odd"),
    [
        (CURL, "a.test", False),
        ("/sandbox/my tool", "[::1]", False),
        ("/tmp/**", "a.test", True),
        (CURL, "*.a.test", True),
    ],
)
def test_a_pattern_is_not_a_request(program, host, odd):
    assert bool(Rule("1", "pending", "r", program, f"{host}:443 [L4]").oddity) == odd


@pytest.mark.parametrize(
    ("word", "named"),
    [("API.Example.com:443", True), ("api.example.com", True), ("**.com", True), ("0123abcd", True),
     ("api.example.com:80", False), ("example.com", False), ("0123abce", False)],
)  # fmt: skip
def test_how_a_request_is_named(word, named):
    rule = Rule("0123abcd-1", "pending", "r", CURL, "api.example.com:443 [L4]")
    assert bool(Choice([word]).naming(rule)) == named
    assert not Choice([word], "/usr/bin/git").naming(rule)


@pytest.mark.parametrize("word", ["example.com", "*.example.com:443", "https://example.com", "example.com:443/x", ""])
def test_approving_takes_an_exact_destination(word):
    with pytest.raises(FleetError, match=r"example\.com:443"):
        Choice([word]).check("approve")
