"""Seeded damage of every kind ends in a result or a refusal, never in a traceback."""

import copy
import json
import random
from contextlib import suppress

import pytest
import yaml

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.policy.validate import accept_policy
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.archives import unpack
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.render import render_policy
from tests.policy_generator import generated_policy, locations
from tests.unit.blueprint.samples import BASELINE, FILES, MANIFEST, blueprint_with, tar_of, zip_of

ROUNDS = 250
WRONG = [None, "", " ", "x", "*", "[::1", 0, -1, 1.5, True, [], [None], [[]], ["x"], [{}], {}, {"x": 1}, {"any": 1}]


def damaged(document, rng):
    document = holder = copy.deepcopy(document)
    *parents, last = rng.choice(list(locations(document)))
    for step in parents:
        holder = holder[step]
    if rng.random() < 0.15:
        del holder[last]
    else:
        holder[last] = rng.choice(WRONG)
    return json.dumps(document)


def test_a_damaged_blueprint_is_refused_or_renders_a_sound_policy():
    rng, rendered = random.Random(11), 0
    for _ in range(ROUNDS):
        baseline, manifest = yaml.safe_load(BASELINE), yaml.safe_load(MANIFEST)
        name, document = rng.choice(
            [("policies/openclaw-sandbox.yaml", baseline | generated_policy(rng))] * 4 + [("blueprint.yaml", manifest)]
        )
        try:
            blueprint = blueprint_with({name: damaged(document, rng)})
            blueprint.profile("default")
            policy = render_policy(blueprint, ["wiki"], ["cdn.one.test"]).policy
        except FleetError:
            continue
        assert accept_policy(policy) == policy
        rendered += 1
    assert 0 < rendered < ROUNDS


@pytest.mark.parametrize(
    "archive", [tar_of(compression="gz"), tar_of(compression="xz"), zip_of()], ids=["gz", "xz", "zip"]
)
def test_a_damaged_archive_is_refused_or_gives_undamaged_files(archive):
    rng = random.Random(12)
    for _ in range(ROUNDS):
        broken = bytearray(archive)
        broken[rng.randrange(len(broken))] = rng.randrange(256)
        with suppress(FleetError):
            assert unpack(bytes(broken), "archive").items() <= FILES.items()
