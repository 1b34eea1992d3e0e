"""Telling approvals from drift, and start-time sections from live ones."""

import pytest

from ansible_collections.nemoclaw.fleet.plugins.module_utils.resources.approvals import (
    Approval,
    Terms,
    find_home,
    merged_into,
    without_approvals,
)
from ansible_collections.nemoclaw.fleet.plugins.module_utils.resources.confinement import (
    carried_forward,
    differing_sections,
)
from ansible_collections.nemoclaw.fleet.plugins.module_utils.resources.rules import Rule

CURL, NODE, OWN = "/usr/bin/curl", "/usr/local/bin/node", "allow_a_test_443"
RULE = Rule("id-1", "approved", OWN, CURL, "a.test:443 [L4]")


def entry(*programs, **endpoint):
    return {"endpoints": [{"host": "a.test", "port": 443, **endpoint}], "binaries": [{"path": one} for one in programs]}


def policy(**entries):
    return {"version": 1, "network_policies": entries}


def approval_in(live, at=100):
    home = find_home(RULE, live)
    return Approval(RULE, at, home, merged_into(RULE, home, live))


def test_an_approval_that_was_erased_is_not_live():
    assert find_home(RULE, policy(other=entry(NODE))) is None


@pytest.mark.parametrize(
    ("live", "declared", "left"),
    [
        (policy(**{OWN: entry(CURL)}), policy(), policy()),
        (policy(**{OWN: entry(CURL, NODE)}), policy(), policy(**{OWN: entry(NODE)})),
        (policy(site=entry(NODE, CURL)), policy(site=entry(NODE)), policy(site=entry(NODE))),
    ],
    ids=["alone", "beside a program added by hand", "merged into a preset"],
)
def test_an_approval_explains_itself_and_nothing_more(live, declared, left):
    assert without_approvals(live, declared, [approval_in(live)]) == left


def test_an_approval_that_was_widened_by_hand_is_drift():
    live = policy(**{OWN: entry(CURL, allowed_ips=["10.0.0.0/8"])})
    assert without_approvals(live, policy(), [approval_in(live)]) == live


@pytest.mark.parametrize(
    ("terms", "kept"),
    [
        (Terms(), True),
        (Terms(not_before=100), True),
        (Terms(not_before=101), False),
        (Terms(never_allow=["*.test"]), False),
        (Terms(never_allow=["b.test"]), True),
        (Terms(only={}), False),
        (Terms(only={"id-1": 90}, not_before=80), True),
        (Terms(only={"id-1": 70}, not_before=80), False),
        (Terms(revoked=["id-1"]), False),
    ],
)
def test_terms(terms, kept):
    assert terms.keeps(approval_in(policy(**{OWN: entry(CURL)})), policy()) is kept


def test_a_merged_approval_goes_with_its_preset():
    approval = approval_in(policy(site=entry(NODE, CURL)))
    assert Terms().keeps(approval, policy(site=entry(NODE)))
    assert not Terms().keeps(approval, policy())
    assert not Terms().keeps(approval, policy(site=entry(NODE, host="b.test")))


def test_an_approval_gives_way_to_a_preset_that_declares_it():
    assert not Terms().keeps(approval_in(policy(**{OWN: entry(CURL)})), policy(site=entry(CURL)))


def test_requirement_21_the_supervisors_own_paths_are_no_drift_and_other_paths_are():
    declared = {"filesystem_policy": {"read_only": ["/usr"], "read_write": ["/sandbox"]}}
    enriched = {"filesystem_policy": {"read_only": ["/etc", "/usr"], "read_write": ["/sandbox", "/tmp"]}}
    widened = {"filesystem_policy": {"read_only": ["/usr"], "read_write": ["/sandbox", "/etc"]}}
    assert differing_sections(carried_forward(declared, enriched), enriched) == []
    assert differing_sections(carried_forward(declared, widened), widened) == ["filesystem_policy"]
