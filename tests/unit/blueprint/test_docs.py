import re
import subprocess
from pathlib import Path

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.policy_file import read_policy
from tests.unit.blueprint.samples import DIGEST

ROOT = Path(__file__).parents[3]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def test_the_documented_shell_line_gives_the_digest(folder):
    [line] = re.findall(r"^\{ echo .*", page("blueprints"), re.MULTILINE)
    assert subprocess.check_output(["sh", "-c", line], cwd=folder, text=True).split()[0] == DIGEST[7:]


def test_the_documented_preset_is_accepted(tmp_path):
    [preset] = re.findall(r"```yaml\n(network_policies:.*?)```", page("policies"), re.DOTALL)
    (tmp_path / "wiki.yaml").write_text(preset)
    assert list(read_policy(tmp_path / "wiki.yaml")["network_policies"]) == ["wiki"]


def test_every_test_that_the_security_page_cites_exists():
    cited = re.findall(r"`((?:live|unit)/[\w/]+\.py)(?:::(\w+))?`", page("security"))
    assert len(cited) > 10
    for file, test in cited:
        assert f"def {test or 'test_'}" in (ROOT / "tests" / file).read_text(), (file, test)
