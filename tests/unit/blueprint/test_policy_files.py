import codecs
import json

import pytest
import yaml

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.policy_file import read_policy
from tests.unit.blueprint.samples import PRESET

ENDPOINT = {
    "host": "wiki.example.com",
    "port": 443,
    "protocol": "rest",
    "enforcement": "enforce",
    "allow_encoded_slash": True,
    "rules": [{"allow": {"method": "GET", "path": "/pages/**"}}],
}
RULE = {"name": "wiki", "endpoints": [ENDPOINT], "binaries": [{"path": "/usr/bin/curl"}]}
WITH_ANCHORS = """\
x-strict: &strict {port: 80, protocol: rest, enforcement: enforce}
.curl: &curl [{path: /usr/bin/curl}]
network_policies:
  wiki:
    binaries: *curl
    endpoints:
      - port: 443
        <<: [*strict, {enforcement: audit, allow_encoded_slash: true}]
        host: wiki.example.com
        rules: [allow: {method: GET, path: /pages/**}]
"""
SAME = {
    "clean": PRESET.encode(),
    "byte-order mark": PRESET.encode("utf-8-sig"),
    "Windows line ends": PRESET.replace("\n", "\r\n").encode(),
    "UTF-16": PRESET.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big end first": codecs.BOM_UTF16_BE + PRESET.encode("utf-16-be"),
    "quoted number": PRESET.replace("443", '"443"').encode(),
    "letter case": PRESET.replace(": enforce", ": Enforce")
    .replace("GET", "get")
    .replace("host: w", "Host: W")
    .encode(),
    "yes": PRESET.replace("true", "Yes").encode(),
    "document marks": f"---\n{PRESET}...\n---\n".encode(),
    "empty section": PRESET.replace("        rules:", "        deny_rules:\n        rules:").encode(),
    "empty description": PRESET.replace("preset:", "preset:\n  description:").encode(),
    "anchors": WITH_ANCHORS.encode(),
    "JSON": json.dumps(yaml.safe_load(PRESET), indent="\t").encode(),
}
LAUGHS = "x-0: &a0 [x, x]\n" + "".join(f"x-{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}, *a{n}]\n" for n in range(20))
REFUSED = {
    "typo": (PRESET.replace(": enforce", ": enforced"), r":9: rule wiki, endpoints\[0\].enforcement: 'enforced'"),
    "typo under a capital": (PRESET.replace("port: 443", "Port: x"), r":7: rule wiki, endpoints\[0\].port"),
    "key twice": (PRESET + "    binaries: []\n", ":15: 'binaries' is given twice, first on line 13"),
    "key twice by case": (PRESET + "    Binaries: []\n", ":15: rule wiki, Binaries: is given twice"),
    "blank value": (PRESET.replace(": enforce", ":"), ":9: .* has no value"),
    "octal": (PRESET.replace("443", "0443"), ":7: .* plain digits"),
    "bare wildcard": (PRESET.replace("wiki.example", "*.example"), ":6: .* put quotes round"),
    "curly quotes": (PRESET.replace('"/pages/**"', "\u201c/pages/**\u201d"), ":12: .* Start it with /"),
    "tab": (PRESET.replace("        port", "\tport"), ":7: .* not tabs"),
    "no-break space": (PRESET.replace("port: ", "port:\u00a0"), ":8: .* no-break space"),
    "fence": (f"```yaml\n{PRESET}```\n", ":1: .* Markdown"),
    "two documents": (f"{PRESET}---\n{PRESET}", ":16: starts a second document"),
    "template": (PRESET.replace("wiki.example.com", "{{ wiki_host }}"), ":6: .* never filled in"),
    "quoted template": (PRESET.replace("wiki.example.com", '"{{ wiki_host }}"'), ":6: .* is not a host name"),
    "tag": (PRESET.replace("443", "!!python/name:os.sep"), ":7: the tag"),
    "self reference": ("a: &a [*a]", ":1: .* no finished anchor"),
    "alias bomb": (LAUGHS, "100000 values"),
    "long text bomb": (f"x-a: &a {'x' * 10**5}\nx-b: [{'*a,' * 999}]", "100000 values"),
    "deep": ("[" * 40 + "]" * 40, "32 levels"),
    "large": ("#" * (2**20 + 1), "1024 KiB"),
    "empty": ("# nothing\n", ":1: is empty"),
    "a list": ("- wiki\n", ":1: top level: must be a mapping"),
}


@pytest.mark.parametrize("kind", SAME)
def test_a_file_as_people_save_it_gives_the_same_policy(tmp_path, kind):
    (tmp_path / "p.yaml").write_bytes(SAME[kind])
    assert read_policy(tmp_path / "p.yaml") == {"version": 1, "network_policies": {"wiki": RULE}}


@pytest.mark.parametrize("kind", REFUSED)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, kind):
    text, expected = REFUSED[kind]
    (tmp_path / "p.yaml").write_text(text)
    with pytest.raises(FleetError, match=rf"p\.yaml.*{expected}"):
        read_policy(tmp_path / "p.yaml")


def test_another_encoding_is_refused_at_its_line(tmp_path):
    (tmp_path / "p.yaml").write_bytes(f"{PRESET}# caf\u00e9 menu\n".encode("cp1252"))
    with pytest.raises(FleetError, match=r"p\.yaml:15: .* Save it as UTF-8"):
        read_policy(tmp_path / "p.yaml")


def test_text_that_looks_like_another_type_stays_as_typed(tmp_path):
    (tmp_path / "p.yaml").write_text(PRESET.replace('**"}', '**", query: {v: 1.10, country: NO, id: 007, n: 12}}'))
    [endpoint] = read_policy(tmp_path / "p.yaml")["network_policies"]["wiki"]["endpoints"]
    assert endpoint["rules"][0]["allow"]["query"] == {"v": "1.10", "country": "NO", "id": "007", "n": "12"}
