"""What the collection says of itself in several places must agree."""

import importlib
import tomllib

import pytest
import yaml

from scripts.reference import ROOT, markdown, module_documentation

MODULES = sorted(ROOT.glob("plugins/modules/[a-z]*.py"))


def load(path):
    return yaml.safe_load((ROOT / path).read_text())


@pytest.mark.parametrize("role", [path.parts[-3] for path in ROOT.glob("roles/*/defaults/main.yml")])
def test_a_roles_defaults_agree_with_its_argument_spec(role):
    defaults, entries = load(f"roles/{role}/defaults/main.yml"), load(f"roles/{role}/meta/argument_specs.yml")
    options = {
        name: one for entry in entries["argument_specs"].values() for name, one in entry.get("options", {}).items()
    }
    assert defaults.keys() <= options.keys()
    prefix = {"operate": "nemoclaw"}.get(role, role)  # People type its variables beside those of the role nemoclaw.
    assert all(name.startswith(f"{prefix}_") for name in defaults)
    # A default that follows another variable can only be described in words.
    fixed = [name for name in options if "{{" not in str(defaults.get(name))]
    assert {name: defaults.get(name) for name in fixed} == {name: options[name].get("default") for name in fixed}


@pytest.mark.parametrize("path", MODULES, ids=lambda path: path.stem)
def test_a_modules_documentation_agrees_with_its_argument_spec(path, monkeypatch):
    def essentials(options):
        return {
            name: (
                one.get("type", "str"),
                one.get("default"),
                bool(one.get("required")),
                sorted(one.get("choices", [])),
            )
            for name, one in options.items()
        }

    module, seen = importlib.import_module(f"ansible_collections.nemoclaw.fleet.plugins.modules.{path.stem}"), {}
    documented = essentials(module_documentation(path)["options"])
    if not hasattr(module, "run_module"):  # Only an action plugin calls it, or is it.
        assert any(path.stem in one.name + one.read_text() for one in ROOT.glob("plugins/action/*.py"))
        return
    monkeypatch.setattr(module, "run_module", lambda spec, *_, **__: seen.update(spec))
    module.main()
    actual = essentials(seen)
    if (ROOT / "plugins/action" / path.name).exists():  # It takes some options, and fills in others.
        documented, actual = (
            {name: one[name] for name in documented.keys() & actual.keys()} for one in (documented, actual)
        )
    assert documented == actual


def test_the_action_group_is_the_modules_that_take_the_clis_options():
    takers = [path.stem for path in MODULES if "call_timeout" in module_documentation(path)["options"]]
    assert sorted(load("meta/runtime.yml")["action_groups"]["openshell"]) == takers


def test_the_version_and_the_requirements_are_the_same_everywhere():
    project, version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"], load("galaxy.yml")["version"]
    assert project["version"] == version
    assert load("execution-environment.yml")["additional_build_files"][0]["src"].endswith(f"-{version}.tar.gz")
    for_plugins = {line for line in project["dependencies"] if not line.startswith(("ansible-core", "click"))}
    assert set((ROOT / "meta/ee-requirements.txt").read_text().split()) == for_plugins


def test_ansibles_markup_becomes_markdown():
    text = [
        r"Set O(state=absent) or V(a\)b),",
        "see M(nemoclaw.fleet.openshell_info) and L(this, https://example.com).",
    ]
    assert markdown(text) == (
        "Set `state=absent` or `a)b`, see [`nemoclaw.fleet.openshell_info`](openshell_info.md) and "
        "[this](https://example.com)."
    )
