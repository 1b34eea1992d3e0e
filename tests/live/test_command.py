"""The command, installed from its wheel. One host has an agent that an administrator onboarded for `owner`, and
later one that `admin` onboards at the terminal."""

import json
import shlex
import subprocess

import pytest

from tests.live import command_kit as kit
from tests.live.harness import ADMIN, KEY, MODEL, OWNER, REPLY, Agent, wait_for

PASSWORD = "pass word$1"
SAVED = f"/home/{ADMIN}/.config/nemoclaw/inventory.yml"
WORKSPACE = "/sandbox/.openclaw/workspace"


@pytest.fixture(scope="module", autouse=True)
def _patient(lab):
    lab.variables.update(nemoclaw_start_timeout=kit.PATIENCE, nemoclaw_turn_timeout=kit.PATIENCE)


@pytest.fixture(scope="module")
def installed(lab, host):
    return kit.install_on_hosts(lab).succeeded()


@pytest.fixture(scope="module")
def owners(host, agent, installed):
    """The command, for an owner who has no sudo."""
    return kit.on_host(host, "nemoclaw")


@pytest.fixture(scope="module")
def controller(tmp_path_factory):
    return kit.Controller(tmp_path_factory.mktemp("controller"))


@pytest.fixture(scope="module")
def fleet(lab, agent, controller):
    def nemoclaw(*args, **options):
        before = lab.inventory.read_bytes()
        done = controller.nemoclaw(*args, "-i", lab.inventory, **options)
        assert lab.inventory.read_bytes() == before
        return done

    return nemoclaw


@pytest.fixture
def terminal(host, request):
    opened = kit.Terminal(host, getattr(request, "param", OWNER))
    yield opened
    opened.close()


def token_of(agent):
    return json.loads(agent.run("cat /etc/openclaw/openclaw.json").stdout)["gateway"]["auth"]["token"]


class TestOwnerWithoutSudo:
    def test_the_role_installs_the_command_once(self, lab, agent, installed):
        assert installed.changed
        assert not lab.onboard(nemoclaw_command=kit.wheelhouse().name).succeeded().changed

    def test_status_list_and_model_read_the_live_agent(self, host, owners):
        assert host.run("sudo -n true", OWNER, check=False).returncode
        (status,) = owners.json("status")["hosts"][0]["agents"]
        assert (status["health"], status["model"]) == ("healthy", MODEL)
        assert "healthy" in owners("status").stdout
        assert [(one["user"], one["name"]) for one in owners.json("list")] == [(OWNER, "openclaw")]
        assert owners.json("model")[0]["model"] == MODEL

    def test_ask_sends_text_as_typed_and_tames_the_reply(self, owners, endpoint):
        message, endpoint.reply = "--x {{ 1 }} $(id) 'é'\nsecond line", "Fine \x1b]0;title\x07 ✓"
        reply = owners("ask", stdin=message).stdout
        assert "✓" in reply
        assert "\x1b" not in reply
        assert json.dumps(message)[1:-1] in json.dumps(endpoint.agent_calls[-1].body)

    def test_connect_runs_a_command_and_gives_its_exit_code(self, owners):
        assert owners("connect", "sh", "-c", "id -un; exit 7", rc=7).stdout == "sandbox\n"

    def test_connect_gives_a_shell_that_ctrl_c_does_not_take_the_agent_down_with(self, owners, agent, terminal):
        before = agent.process
        terminal.start("nemoclaw connect")
        terminal.expect("sandbox@", timeout=60)
        terminal.type("echo $((6 * 7))-$(id -un); sleep 500")
        terminal.expect("42-sandbox", timeout=60)
        terminal.press("C-c")
        terminal.expect("^C", timeout=60)
        terminal.type("exit 0")
        terminal.expect("[exit 0]", timeout=60)
        assert agent.process == before

    def test_connect_chat_exchanges_a_message(self, owners, terminal, endpoint):
        endpoint.reply = "Seen on the chat screen."
        terminal.start("nemoclaw connect --chat")
        terminal.expect("connected | idle", timeout=120)
        terminal.type("Hello")
        terminal.expect(endpoint.reply, timeout=120)
        terminal.type("/exit")

    def test_logs_follow(self, owners, agent, terminal):
        terminal.start("nemoclaw logs -f -n 1")
        wait_for(
            lambda: (
                agent.run("echo a newer line >>/tmp/nemoclaw-start.log") and terminal.screen.count("a newer line") > 1
            ),
            "two lines",
            interval=1,
        )
        terminal.press("C-c")
        terminal.expect("[exit 130]", timeout=60)

    def test_logs_hide_the_token(self, owners, agent):
        agent.run(f"echo a line with {token_of(agent)} >>/tmp/nemoclaw-start.log")
        shown = owners("logs").stdout
        agent.run("sed -i '/^a line with/d' /tmp/nemoclaw-start.log")
        assert "a line with (token)" in shown
        agent.fetch("http://logged.lab.test/")
        wait_for(lambda: "logged.lab.test" in owners("logs", "--sandbox", "-n", 500).stdout, "the denial in the log")

    def test_approvals_open_and_close_a_destination(self, lab, owners, agent):
        destination = f"asked.lab.test:{lab.serve().port}"
        url = f"http://{destination}/"
        assert "policy_denied" in agent.fetch(url)
        wait_for(lambda: destination in owners("approvals").stdout, "the request")
        owners("approvals", "approve", destination)
        wait_for(lambda: "policy_denied" not in agent.fetch(url), "the approval")
        assert destination in owners("policy", "show").stdout
        owners("approvals", "revoke", destination)
        wait_for(lambda: "policy_denied" in agent.fetch(url), "the revocation")
        owners("approvals", "approve", "never-asked.lab.test:443", rc=1)

    def test_term_shows_the_sandbox(self, owners, terminal):
        terminal.start("nemoclaw term")
        terminal.expect("openclaw", timeout=60)

    def test_upload_and_download_overwrite_nothing_unasked(self, host, owners, agent):
        host.put(f"/home/{OWNER}/my notes/a.txt", "one", OWNER)
        owners("upload", "my notes")
        assert agent.run(f"cd '{WORKSPACE}/my notes' && cat a.txt && printf two >a.txt").stdout == "one"
        assert "--force" in owners("download", "my notes", rc=1).stderr
        assert host.get(f"/home/{OWNER}/my notes/a.txt") == "one"
        owners("download", "my notes", "--force")
        assert host.get(f"/home/{OWNER}/my notes/a.txt") == "two"

    def test_backup(self, host, owners):
        (taken,) = owners.json("backup")
        assert "my notes/a.txt" in host.run(["tar", "-tf", taken["backup"]]).stdout

    def test_doctor_finds_a_key_that_the_endpoint_refuses(self, owners, endpoint):
        assert {check["part"]: check["passed"] for check in owners.json("doctor")}["answer"]
        endpoint.key = "another"
        assert [check["part"] for check in owners.json("doctor", rc=3) if not check["passed"]] == ["answer"]

    def test_what_the_administrator_declared_is_not_changed(self, owners, agent):
        for verb in (["stop"], ["model", "other"], ["policy", "add", "npm"], ["onboard", "--yes"]):
            assert "from an inventory" in owners(*verb, rc=1).stderr
        assert "sudo" in owners("destroy", "--yes", rc=1).stderr
        assert agent.sandbox["phase"] == "Ready"

    def test_dashboard_in_a_browser_on_the_host(self, host, owners, agent, endpoint, tmp_path):
        host.put(f"/home/{OWNER}/browser", '#!/bin/sh\necho "$1" >~/opened\n', OWNER, "755")
        done = kit.on_host(host, "env", f"BROWSER=/home/{OWNER}/browser", "nemoclaw")("dashboard")
        opened = host.get(f"/home/{OWNER}/opened").strip()
        assert token_of(agent) not in done.stdout + done.stderr + opened
        (tmp_path / "page.html").write_text(host.get(opened.removeprefix("file://")))
        endpoint.reply = "Seen on the host."
        browser = kit.Browser(tmp_path / "profile", ["nsenter", f"--net={host.path('').parent}/ns/net"])
        try:
            browser.chat((tmp_path / "page.html").as_uri(), "Typed on the host", endpoint.reply)
        finally:
            browser.close()
        assert "Typed on the host" in json.dumps([call.body for call in endpoint.agent_calls])


class TestFromTheController:
    def test_dashboard_through_a_tunnel_with_its_token_in_no_log(
        self, lab, host, agent, controller, endpoint, tmp_path
    ):
        command = [controller.program, "dashboard", "-i", lab.inventory, "--print", "-vvvv"]
        endpoint.reply = "Seen on the controller."
        with (
            open(tmp_path / "stderr", "w") as log,
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True, **controller.options) as tunnel,
        ):
            browser = kit.Browser(tmp_path / "profile")
            try:
                browser.chat(tunnel.stdout.readline().strip(), "Typed on the controller", endpoint.reply)
            finally:
                browser.close()
                tunnel.terminate()
        assert tunnel.returncode == 0
        logs = (tmp_path / "stderr").read_text() + host.run("journalctl --no-pager").stdout
        logs += agent.run("cat /tmp/nemoclaw-start.log /var/log/*.log").stdout
        assert "nemoclaw_locate" in logs
        assert token_of(agent) not in logs

    def test_reading_verbs(self, fleet):
        assert json.loads(fleet("status", "--json").stdout)["summary"]["health"] == {"healthy": 1}
        assert fleet("ask", "Hello").stdout == f"ws1: {REPLY}\n"
        assert fleet("plan", "--exit-code").stdout == "ws1: Nothing to change.\n"

    def test_a_sudo_password_reaches_sudo_alone(self, lab, host, agent, controller):
        set_sudo_password(host)
        try:
            (controller.folder / "secret.json").write_text(json.dumps({"ansible_become_password": PASSWORD}))
            done = controller.nemoclaw("connect", "-i", lab.inventory, "-e", "@secret.json", "cat", stdin="the input")
        finally:
            host.put(f"/etc/sudoers.d/{ADMIN}", f"{ADMIN} ALL=(ALL:ALL) NOPASSWD: ALL\n", mode="440")
        assert done.stdout == "the input"

    def test_stop(self, fleet, agent, owners):
        assert "nemoclaw_state: stopped" in fleet("stop").stderr
        assert agent.sandbox["phase"] == "Stopped"
        assert "nemoclaw start" in owners("ask", "Hello", rc=1).stderr


class TestNative:
    def test_its_output_run_as_printed_gives_an_agent_that_answers(self, lab, host, owners, endpoint):
        kit.lab_settings(lab, host, f"/home/{OWNER}/lab.json", OWNER)
        flags = ["--profile=compatible", f"--endpoint={endpoint.base_url}", "--model=lab/native", "--set=@lab.json"]
        script = owners("native", *flags, "--name=plain", "--workspace=plain").stdout
        plain = Agent(host, "plain", "plain")
        try:
            ran = host.ssh("COMPATIBLE_API_KEY='native$key' bash -l", OWNER, stdin=script, timeout=kit.PATIENCE)
            assert REPLY in ran.stdout
            assert {(call.model, call.key) for call in endpoint.agent_calls} == {("lab/native", "native$key")}
            assert (
                plain.sandbox["labels"]["nemoclaw-confinement"] == Agent(host).sandbox["labels"]["nemoclaw-confinement"]
            )
            assert plain.run("touch /var/tmp/x", check=False).returncode
        finally:
            plain.openshell("sandbox", "delete", "plain", check=False)


def set_sudo_password(host):
    host.run(f"chpasswd && echo '{ADMIN} ALL=(ALL:ALL) ALL' >/etc/sudoers.d/{ADMIN}", stdin=f"{ADMIN}:{PASSWORD}\n")


@pytest.fixture(scope="module")
def own(host, installed):
    return kit.on_host(host, "nemoclaw", user=ADMIN)


@pytest.fixture(scope="module")
def mine(host):
    return Agent(host, owner=ADMIN)


@pytest.mark.usefixtures("installed")
class TestNewUser:
    def answer(self, terminal, lab, first):
        """After the first time, Enter takes each earlier answer."""
        terminal.start("nemoclaw onboard --set @lab.json")
        terminal.answer("Profile [", "compatible" if first else "")
        terminal.answer("Endpoint", lab.endpoint.base_url if first else "")
        terminal.answer("\nModel", MODEL if first else "")
        stored = "keeps the stored one" in terminal.expect("API key")
        terminal.type("" if stored else KEY)
        terminal.answer("Presets [", "npm" if first else "")
        terminal.answer("[sudo] password", PASSWORD)

    @pytest.mark.parametrize("terminal", [ADMIN], indirect=True)
    def test_onboard_survives_ctrl_c_and_ends_with_a_reply(self, lab, host, terminal, mine, endpoint):
        kit.lab_settings(lab, host, f"/home/{ADMIN}/lab.json", ADMIN)
        set_sudo_password(host)
        try:
            terminal.start("nemoclaw onboard")
            terminal.expect("Profile [")
            terminal.press("C-c")
            terminal.expect("[exit 130]")
            for number, step in enumerate(["Release", "Gateway", "Provider", "Config", "Sandbox", "Verify"]):
                self.answer(terminal, lab, first=not number)
                terminal.expect(f" {step}:")
                terminal.press("C-c")
                assert "again to finish" in terminal.expect("[exit 130]")
            self.answer(terminal, lab, first=False)
            screen = terminal.expect("[exit 0]")
        finally:
            host.put(f"/etc/sudoers.d/{ADMIN}", f"{ADMIN} ALL=(ALL:ALL) NOPASSWD: ALL\n", mode="440")
        assert REPLY in screen
        assert (endpoint.agent_calls[-1].model, endpoint.agent_calls[-1].key) == (MODEL, KEY)
        assert ("registry.npmjs.org", 443) in mine.destinations
        traces = f"cat {SAVED} ~/.local/state/nemoclaw/last-run.log; grep -rs '' /dev/shm || true"
        assert not [secret for secret in (KEY, PASSWORD) if secret in screen + host.run(traces, ADMIN).stdout]
        # This login began before onboarding put the user in the group docker.
        terminal.start("nemoclaw status")
        assert "healthy" in terminal.expect("[exit 0]")

    def test_ansible_playbook_on_the_saved_inventory_changes_nothing(self, host):
        play = f"/opt/nemoclaw/.command/*/bin/ansible-playbook -i {shlex.quote(SAVED)} nemoclaw.fleet.onboard"
        assert "changed=0 " in host.ssh(f"LC_ALL=C.UTF-8 {play}", ADMIN).stdout.rpartition("PLAY RECAP")[2]

    def test_plan_then_model(self, host, own, mine, endpoint):
        before = mine.process
        assert "lab/model-b" in own("plan", "--model", "lab/model-b", "--exit-code", rc=3).stdout
        assert "model-b" not in host.get(SAVED) + mine.openshell("inference", "get").stdout
        own("model", "lab/model-b")
        assert endpoint.agent_calls[-1].model == "lab/model-b"
        assert "lab/model-b" in host.get(SAVED)
        assert mine.process == before

    def test_policy(self, host, own, mine):
        assert "no preset" in own("policy", "add", "mistyped", rc=1).stderr
        assert "mistyped" not in host.get(SAVED)
        own("policy", "add", "pypi")
        own("policy", "remove", "npm")
        hosts = {name for name, _ in mine.destinations}
        assert "pypi.org" in hosts
        assert "registry.npmjs.org" not in hosts

    def test_stop_rebuild_restore_and_start(self, own, mine):
        mine.run("echo before >/sandbox/mark")
        (taken,) = own.json("backup")
        mine.run("echo after >/sandbox/mark")
        own("stop")
        old = mine.sandbox
        assert old["phase"] == "Stopped"
        assert "--yes" in own("rebuild", rc=1).stderr
        own("rebuild", "--yes")
        assert mine.sandbox["id"] != old["id"]
        own("restore", taken["backup"].rpartition("/")[2], "--yes")
        own("start")
        assert mine.run("cat /sandbox/mark").stdout == "before\n"

    def test_start_does_not_lift_a_quarantine(self, lab, own, mine):
        lab.playbook(
            "playbooks/quarantine.yml",
            extra_vars={"openshell_user": ADMIN, "nemoclaw_reason": "test", "nemoclaw_hosts": "ws1"},
        ).succeeded()
        assert "quarantined" in own("start", rc=1).stderr
        assert mine.sandbox["phase"] == "Stopped"

    def test_destroy_takes_only_ones_own_agent(self, host, own):
        assert "--yes" in own("destroy", rc=1).stderr
        others = [one for one in own.json("list") if one["user"] != ADMIN]
        (removed,) = own.json("destroy", "--yes")
        assert own.json("list") == others
        assert f"nemoclaw.{ADMIN}." not in host.run("docker volume ls").stdout
        assert "sandbox/mark" in host.run(["tar", "-tf", removed["backups"][-1]]).stdout
