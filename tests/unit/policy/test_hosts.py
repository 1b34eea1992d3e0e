import itertools
import re

import pytest

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.policy.hosts import (
    check_never_allow,
    host_matches,
    may_overlap,
)


@pytest.mark.parametrize(
    ("pattern", "host", "matches"),
    [
        ("example.com", "EXAMPLE.com.", True),
        ("example.com", "a.example.com", False),
        ("*.example.com", "a.example.com", True),
        ("*.example.com", "a.b.example.com", False),
        ("*.example.com", "example.com", False),
        ("**.example.com", "a.b.example.com", True),
        ("**.example.com", "example.com", False),
        ("**.example.com", "badexample.com", False),
        ("*-eu.example.com", "api-eu.example.com", True),
        ("a.example.com", "*.example.com", False),
        ("2001:db8::7", "[2001:DB8:0::7]", True),
    ],
)
def test_host_matches(pattern, host, matches):
    assert host_matches(pattern, host) is matches


def test_overlap_agrees_with_a_search_of_every_short_host():
    labels = ["a", "b", "ab", "ba", "aa", "bb"]
    hosts = [".".join(parts) for size in (1, 2, 3) for parts in itertools.product(labels, repeat=size)]
    patterns = ["a", "a.b", "*.b", "**.b", "a*.b", "*b.b", "b*.b", "a.*.b", "*.a.b", "**.a.b", "*.*", "**", "*.a"]
    matched = {
        pattern: set(
            filter(re.compile(re.escape(pattern).replace(r"\*\*", ".+").replace(r"\*", "[^.]*")).fullmatch, hosts)
        )
        for pattern in patterns
    }
    for a, b in itertools.product(patterns, repeat=2):
        assert may_overlap(a, b) is bool(matched[a] & matched[b]), (a, b)


@pytest.mark.parametrize("live_host", ["", "*.{example,other}.com", "*.exampl?.com"])
def test_a_pattern_that_we_cannot_bound_overlaps(live_host):
    assert may_overlap("a.example.com", live_host)


@pytest.mark.parametrize("entry", ["https://example.com", "example.com:443", ".example.com", "10.0.0.0/8", "*", ""])
def test_a_never_allow_entry_that_would_forbid_nothing_is_refused(entry):
    with pytest.raises(FleetError, match="nemoclaw_never_allow"):
        check_never_allow(["**.example.org", entry])
