import random

import pytest

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.policy.fields import endpoints_of
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.authoring import check_blueprint
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.load import load_blueprint
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.render import render_policy
from tests.unit.blueprint.samples import BASELINE, MANIFEST, PRESET, blueprint_with

TWELVE = ["brave", "clawhub", "discord", "github", "huggingface", "jira"]
TWELVE += ["npm", "openclaw-docs", "outlook", "pypi", "slack", "telegram"]
ADDITION = (
    "  policy:\n    additions:\n      nim:\n        endpoints: [{host: nim.example.com, port: 80, protocol: rest}]\n"
)
OTHER = "policies/presets/other.yaml"


@pytest.fixture(scope="module")
def bundled():
    return load_blueprint(None, None)


def hosts_of(rendered):
    return {endpoint.get("host") for _, endpoint in endpoints_of(rendered.policy)}


def test_the_bundled_baseline_is_strict(bundled):
    policy = render_policy(bundled, []).policy
    assert "network_policies" not in policy
    assert policy["filesystem_policy"]["read_write"] == ["/dev/null", "/dev/pts", "/sandbox", "/tmp"]
    assert policy["landlock"] == {"compatibility": "hard_requirement"}
    assert check_blueprint(bundled) == []


def test_the_twelve_presets_go_together_with_one_enforced_host_to_a_rule(bundled):
    assert sorted(bundled.preset_paths) == TWELVE
    for rule in render_policy(bundled, TWELVE).policy["network_policies"].values():
        assert [endpoint["enforcement"] for endpoint in rule["endpoints"]] == ["enforce"]


def test_requirement_19_merging_ignores_order_and_repeats(bundled, tmp_path):
    for name in ("wiki.yaml", "copy.yaml"):
        (tmp_path / name).write_text(PRESET)
    rng = random.Random(5)
    for _ in range(12):
        chosen = [*rng.sample(TWELVE, 4), str(tmp_path / "wiki.yaml")]
        again = rng.sample([*chosen * 2, str(tmp_path / "copy.yaml")], 11)
        policy = render_policy(bundled, chosen).policy
        assert repr(render_policy(bundled, again).policy) == repr(policy)
        assert "preset" not in policy


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (PRESET.replace("GET", "POST"), "differs from the rule of the same key"),
        (PRESET.replace("  wiki:", "  pages:").replace("true", "false"), "different allow_encoded_slash"),
    ],
)
def test_requirement_19_a_clash_names_both_sources(other, words):
    with pytest.raises(FleetError, match=words) as refusal:
        render_policy(blueprint_with({OTHER: other}), ["wiki", "other"])
    [problem] = refusal.value.problems
    assert "site/policies/presets/wiki.yaml:" in problem
    assert "site/policies/presets/other.yaml:" in problem


def test_requirement_22_every_fault_of_every_file_is_listed():
    blueprint = blueprint_with(
        {OTHER: PRESET.split("    binaries")[0].replace("wiki", "w"), "policies/presets/z.yml": "["}
    )
    with pytest.raises(FleetError) as refusal:
        render_policy(blueprint, ["other", "wikki", "z"])
    first, second, third = refusal.value.problems
    assert first.startswith("site/policies/presets/other.yaml:4: rule w, binaries: no program is named")
    assert "Did you mean `wiki`?" in second
    assert third.startswith("site/policies/presets/z.yml:")


def test_a_preset_cannot_widen_the_filesystem():
    with pytest.raises(FleetError, match="only network rules"):
        render_policy(blueprint_with({OTHER: PRESET + "filesystem_policy: {read_write: [/etc]}"}), ["other"])


def test_only_the_baseline_can_bring_the_first_tcp_endpoint():
    rule = "network_policies: {%s: {endpoints: [{host: a.test, port: 25, protocol: tcp}], binaries: [{path: /a}]}}"
    with pytest.raises(FleetError, match=r"other.yaml:1: .* no preset can bring one"):
        render_policy(blueprint_with({OTHER: rule % "late"}), ["other"])
    blueprint = blueprint_with({OTHER: rule % "late", "policies/openclaw-sandbox.yaml": BASELINE + rule % "first"})
    assert "nftables" in render_policy(blueprint, ["other"]).notes[0]


def test_a_baseline_must_limit_files():
    with pytest.raises(FleetError, match="sets no limits on files"):
        render_policy(blueprint_with({"policies/openclaw-sandbox.yaml": "version: 1"}), [])


def test_never_allow_beats_presets_and_their_wildcards(bundled):
    presets = ["github", "jira", "pypi"]
    rendered = render_policy(bundled, presets, ["**.github.com", "Rival.atlassian.net"])
    closed = hosts_of(render_policy(bundled, presets)) - hosts_of(rendered)
    assert closed == {"api.github.com", "codeload.github.com", "*.atlassian.net"}
    assert all(any(f"{host} is left out" in note for note in rendered.notes) for host in closed)


def test_never_allow_closes_an_endpoint_that_has_no_host():
    anywhere = PRESET.replace("host: wiki.example.com", "allowed_ips: [198.51.100.0/24]")
    assert hosts_of(render_policy(blueprint_with({OTHER: anywhere}), ["other"], ["example.org"])) == set()


def test_faults_that_nemoclaws_releases_have_are_warnings_in_its_format_and_errors_in_ours():
    files = {"policies/openclaw-sandbox.yaml": BASELINE.replace("/usr,", "/usr, /sandbox/config,")}
    theirs = MANIFEST.replace("format: 1", 'digest: ""') + ADDITION + "    base: sandboxes/openclaw/policy.yaml\n"
    rendered = render_policy(blueprint_with({**files, "blueprint.yaml": theirs}), [])
    assert "network_policies" not in rendered.policy
    assert "stays writable" in rendered.notes[0]
    assert rendered.notes[1].startswith("site/blueprint.yaml:11: rule nim, binaries: no program is named")
    with pytest.raises(FleetError, match=r"(?s)stays writable.*no program is named"):
        render_policy(blueprint_with({**files, "blueprint.yaml": MANIFEST + ADDITION}), [])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (": enforce", ": audit", "lets every request through"),
        ("/usr/bin/curl", "/usr/local/bin/npm", "names only scripts"),
        ("allow_encoded_slash: true", "credential_binding: {provider: wiki}", "Attach that first"),
        ("wiki.example.com", "inference.local", "has no effect"),
    ],
)
def test_a_rule_that_loads_but_may_surprise_gets_a_warning(old, new, words):
    [note] = render_policy(blueprint_with({OTHER: PRESET.replace(old, new)}), ["other"]).notes
    assert words in note
