"""What an administrator gives the agent: files, skills, settings, folders of the host, and a Telegram bot."""

import json
import os
import time

import pytest

from tests.live.harness import OWNER, REPLY, Agent, wait_for

TOKEN, OTHER_TOKEN = "1000001:canary-Telegram_token-A", "1000001:canary-Telegram_token-B"
FRIEND, STRANGER = 4242, 6666


class BotApi:
    """A stand-in for Telegram's Bot API, which knows one bot."""

    def __init__(self, lab):
        self.token, self.updates, self.sent = TOKEN, [], []
        self.server = lab.serve(self.answer)

    def write(self, sender, text):
        number = len(self.updates) + 1
        user = {"id": sender, "is_bot": False, "first_name": "Test"}
        chat = {"id": sender, "type": "private"}
        message = {"message_id": number, "date": int(time.time()), "from": user, "chat": chat, "text": text}
        self.updates.append({"update_id": number, "message": message})

    def answer(self, request):
        _, bot, method = request.path.split("/", 2)
        if bot != f"bot{self.token}":
            return 401, "application/json", '{"ok": false, "error_code": 401, "description": "Unauthorized"}'
        body = request.json if request.body.startswith(b"{") else {}
        result = True
        if method == "getMe":
            result = {"id": 1000001, "is_bot": True, "first_name": "Agent", "username": "agent_bot"}
        elif method == "getWebhookInfo":
            result = {"url": "", "pending_update_count": 0}
        elif method == "getUpdates":
            time.sleep(1)
            result = [update for update in self.updates if update["update_id"] >= body.get("offset", 0)]
        elif method.startswith(("send", "edit")) and "Message" in method:
            self.sent.append(body)
            chat = {"id": body.get("chat_id"), "type": "private"}
            result = {"message_id": 1000 + len(self.sent), "date": int(time.time()), "chat": chat}
        return 200, "application/json", json.dumps({"ok": True, "result": result})

    def replies_to(self, chat):
        return [body for body in self.sent if int(body["chat_id"]) == chat and REPLY in json.dumps(body)]


@pytest.fixture(scope="module")
def bot(lab):
    return BotApi(lab)


@pytest.fixture(scope="module")
def gifts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gifts")
    (folder / "rules.md").write_text("Be brief. {{ not_a_template }}\n")
    (folder / "greet").mkdir()
    (folder / "greet/SKILL.md").write_text(
        "---\nname: greet\ndescription: Greets in the canary dialect.\n---\nSay hi.\n"
    )
    return folder


@pytest.fixture(scope="module")
def agent(lab, host, bot, gifts):
    host.put("/srv/handbook/page.txt", "from the host\n", mode="666")
    lab.variables["openshell_driver_settings"]["enable_bind_mounts"] = True
    lab.variables.update(
        nemoclaw_files=[{"src": str(gifts / "rules.md"), "dest": "RULES.md"}],
        nemoclaw_skills=[str(gifts / "greet")],
        nemoclaw_host_folders=["/srv/handbook"],
        nemoclaw_telegram_api=bot.server.url,
        nemoclaw_telegram_senders=[FRIEND],
    )
    run = lab.playbook("onboard.yml", "-vvv", "--diff", extra_vars={"nemoclaw_telegram_token": TOKEN}).succeeded()
    assert TOKEN not in run.output
    return Agent(host)


def test_telegram_answers_an_allowed_sender_alone_and_the_sandbox_never_sees_the_token(agent, bot):
    bot.write(STRANGER, "Hello from a stranger")
    bot.write(FRIEND, "Hello from a friend")
    wait_for(lambda: bot.replies_to(FRIEND), "the agent's reply on Telegram", 180)
    assert not [body for body in bot.sent if int(body["chat_id"]) == STRANGER]
    assert "openshell:resolve" in agent.run("echo $TELEGRAM_BOT_TOKEN").stdout
    search = f"grep -rlsaF {TOKEN} /sandbox /tmp /etc/openclaw /var/log /proc/[0-9]*/environ; echo searched"
    assert agent.run(search).stdout == "searched\n"


def test_a_rerun_needs_no_token_and_changes_nothing(lab, agent):
    run = lab.onboard().succeeded()
    assert (run.changed, run.module_calls) == ([], 1)


def test_files_and_skills_arrive_and_an_edit_is_put_aside(lab, agent, endpoint):
    path = "/sandbox/.openclaw/workspace/RULES.md"
    assert agent.run(f"cat {path}; echo mine > {path}").stdout == "Be brief. {{ not_a_template }}\n"
    assert [name.split(":")[0] for name in lab.onboard().succeeded().changed] == ["Files"]
    assert agent.run(f"cat {path} {path}.~1~").stdout == "Be brief. {{ not_a_template }}\nmine\n"
    agent.ask()
    assert "canary dialect" in json.dumps(endpoint.agent_calls[-1].body)


def test_a_host_folder_can_be_read_and_not_written(agent, host):
    assert agent.run("cat /mnt/handbook/page.txt").stdout == "from the host\n"
    assert agent.run("echo x > /mnt/handbook/page.txt", check=False).returncode != 0
    assert host.get("/srv/handbook/page.txt") == "from the host\n"


def test_settings_that_openclaw_refuses_never_go_live(lab, agent):
    before = agent.run("cat /etc/openclaw/openclaw.json").stdout
    run = lab.playbook("onboard.yml", extra_vars={"nemoclaw_openclaw_settings": {"agents": {"no_such_key": 1}}})
    assert "no_such_key" in run.failed().failure
    assert agent.run("cat /etc/openclaw/openclaw.json").stdout == before
    settings = {"agents": {"defaults": {"userTimezone": "Asia/Tokyo"}}}
    lab.playbook("onboard.yml", extra_vars={"nemoclaw_openclaw_settings": settings}).succeeded()
    assert "Asia/Tokyo" in agent.run("cat /etc/openclaw/openclaw.json").stdout


def test_copy_goes_both_ways_once_and_leaves_links_behind(lab, agent, host, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/big \\ $odd\nname.bin").write_bytes(os.urandom(2_500_000))
    (tmp_path / "-run.sh").write_text("#!/bin/sh\necho ran\n")
    (tmp_path / "-run.sh").chmod(0o755)
    where = {
        "executable": agent.executable,
        "gateway": agent.gateway,
        "workspace": agent.workspace,
        "sandbox": agent.name,
    }
    copy_in = {"name": "in", "nemoclaw.fleet.openshell_copy": {**where, "src": str(tmp_path), "dest": "/sandbox/box"}}
    out = {**where, "direction": "out", "src": "/sandbox/box", "dest": "~/box"}
    copy_out = {"name": "out", "nemoclaw.fleet.openshell_copy": out}
    assert lab.tasks([copy_in, {**copy_in, "name": "again"}], user=OWNER).succeeded().changed == ["in"]
    assert agent.run("ln -s /etc/passwd /sandbox/box/link; /sandbox/box/-run.sh").stdout == "ran\n"
    assert lab.tasks([copy_out, {**copy_out, "name": "again"}], user=OWNER).succeeded().changed == ["out"]
    listing = "find . -type f -exec sha256sum {} + | sort; find . -type f -perm -u+x"
    assert (
        host.run(f"cd ~/box; {listing}; find . -type l", OWNER).stdout
        == agent.run(f"cd /sandbox/box; {listing}").stdout
    )


def test_a_new_token_reaches_telegram_and_turning_it_off_removes_it(lab, agent, bot):
    bot.token = OTHER_TOKEN
    lab.playbook("onboard.yml", extra_vars={"nemoclaw_telegram_token": OTHER_TOKEN}).succeeded()
    answered = len(bot.replies_to(FRIEND))
    bot.write(FRIEND, "Still there?")
    wait_for(lambda: len(bot.replies_to(FRIEND)) > answered, "a reply under the new token", 180)
    lab.playbook("onboard.yml", extra_vars={"nemoclaw_telegram_senders": []}).succeeded()
    assert [one["name"] for one in agent.document("provider", "list") if "telegram" in one["name"]] == []
    assert agent.destinations == set()
