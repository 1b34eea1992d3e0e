import click
import pytest
from click.testing import CliRunner

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from nemoclaw import answers
from nemoclaw.choices import Choices, with_choices
from nemoclaw.questions import interview
from nemoclaw.target import Target
from nemoclaw.variables import literal, parse_settings

SAVED = {"nemoclaw_profile": "compatible", "nemoclaw_endpoint": "https://llm.test/v1", "nemoclaw_model": "m"}


def interviewed(typed, saved):
    choices = Choices()
    done = CliRunner().invoke(click.command()(lambda: interview(choices, saved, None)), input=typed)
    assert done.exit_code == 0, done.output
    return choices, done.output


def test_saving_keeps_what_the_user_added_and_text_stays_text():
    answers.save(literal({"nemoclaw_model": "{{ lookup('pipe', 'id') }}", "nemoclaw_endpoint": "x"}))
    with answers.path().open("a") as file:
        file.write("      nemoclaw_telegram_token: !vault |\n        $ANSIBLE_VAULT;1.1;AES256\n        6162\n")
        file.write('  vars:\n    nemoclaw_memory: "{{ size }}"\n')
    answers.save({"nemoclaw_endpoint": None})
    text = answers.path().read_text()
    assert "nemoclaw_model: !unsafe" in text
    assert "!vault |" in text
    assert "nemoclaw_memory: '{{ size }}'" in text
    assert "nemoclaw_endpoint" not in answers.load()
    assert answers.path().stat().st_mode & 0o077 == 0


def test_answers_as_an_editor_on_windows_saves_them():
    answers.save(SAVED)
    clean = answers.load()
    answers.path().write_bytes(answers.path().read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert answers.load() == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no"),
        ("all: [", "not valid YAML"),
        ("all: {hosts: {localhost: {nemoclaw_answers_format: 2}}}", "Upgrade"),
    ],
)
def test_answers_that_cannot_be_read_are_not_overwritten(text, message):
    answers.save({})
    answers.path().write_text(text)
    with pytest.raises(FleetError, match=message):
        answers.save(SAVED)
    assert answers.path().read_text() == text


def test_no_secret_or_order_to_rebuild_is_among_the_variables_to_save():
    secrets = ["nemoclaw_api_key", "nemoclaw_telegram_token", "openshell_proxy_credentials", "ansible_become_password"]
    secrets.append("nemoclaw_replace")
    choices = Choices(settings=parse_settings([*(f"{name}=s" for name in secrets), "nemoclaw_never_allow=[a.test]"]))
    assert choices.variables() == {"nemoclaw_never_allow": ["a.test"]}
    assert list(choices.for_one_run()) == secrets


def test_paths_among_the_settings_are_saved_in_full(home):
    for name in ("skill", "wiki.yaml", "npm"):
        (home / name).touch()
    given = ["nemoclaw_skills=skill", "nemoclaw_presets=npm, wiki.yaml", "nemoclaw_files=[{src: skill, dest: skill}]"]
    saved = {}
    command = click.command("onboard")(with_choices(lambda choices: saved.update(choices.variables())))
    CliRunner().invoke(command, [f"--set={one}" for one in given], catch_exceptions=False)
    assert saved == {
        "nemoclaw_skills": [f"{home}/skill"],
        "nemoclaw_presets": ["npm", f"{home}/wiki.yaml"],
        "nemoclaw_files": [{"src": f"{home}/skill", "dest": "skill"}],
    }


def test_another_profile_does_not_inherit_the_endpoint_or_the_model():
    assert Choices("openai").variables(SAVED) == {**dict.fromkeys(SAVED), "nemoclaw_profile": "openai"}
    assert Choices("compatible", "new").variables(SAVED) == {"nemoclaw_profile": "compatible", "nemoclaw_model": "new"}


def test_the_interview_asks_again_after_a_wrong_answer_and_hides_the_key():
    typed = "99\n Compatible \nllm.test\nhttps://llm.test/v1\nm\n\n the-key \nnpn\nnpm, PyPI\n"
    choices, screen = interviewed(typed, {})
    assert choices.variables({}) == {**SAVED, "nemoclaw_presets": ["npm", "pypi"]}
    assert choices.key == "the-key"
    assert "the-key" not in screen


def test_enter_takes_the_defaults_and_the_key_in_the_environment(monkeypatch):
    monkeypatch.setenv("NVIDIA_API_KEY", "k")
    choices, screen = interviewed("\n" * 4, {})
    assert choices.variables({}) == {**dict.fromkeys(SAVED), "nemoclaw_profile": "default", "nemoclaw_presets": []}
    assert choices.key is None
    assert "takes $NVIDIA_API_KEY" in screen


def test_a_proxys_login_is_saved_as_a_reminder_and_not_left_out():
    choices = Choices(settings={"openshell_proxy_credentials": "me:secret", "openshell_user": "me"})
    answers.save(literal(choices.for_this_machine(Target())))
    assert "me:secret" not in answers.path().read_text()
    assert "openshell_proxy_credentials: '{{ undef(" in answers.path().read_text()
