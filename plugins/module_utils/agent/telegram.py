"""A Telegram bot's token, held by the gateway. The sandbox gets a placeholder that works only at the Bot API."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ..errors import FleetError
from ..openshell import json_file
from ..resource import Change, Resource
from ..resources.provider import LiveProvider, Provider, Secret
from ..resources.sandbox import LiveSandbox, Sandbox, find_sandbox
from .agent import Agent

VARIABLE = "TELEGRAM_BOT_TOKEN"


@dataclass(frozen=True)
class LiveTelegram:
    provider: LiveProvider = None
    others: list[str] = field(default_factory=list)  # This agent's providers for a Bot API that is no longer wanted.
    attached: list[str] = field(default_factory=list)
    sandbox: LiveSandbox = None


@dataclass
class Telegram(Resource[LiveTelegram]):
    """With no `telegram` in the spec, the token is to be gone."""

    agent: Agent
    token: Secret | None = None

    @property
    def wanted(self) -> dict[str, Any] | None:
        return self.agent.spec["telegram"]  # type: ignore[no-any-return]

    def _provider(self, name: str) -> Provider:
        """Each provider has a profile of the same name, which binds its token to one host."""
        return Provider(self.agent.cli, name, name, {VARIABLE: self.token} if self.token else None)

    def read(self) -> LiveTelegram:
        cli, name = self.agent.cli, self.wanted and self.wanted["provider"]
        recorded = self.agent.record("telegram").load().get("providers", [])
        if not (name or recorded):
            return LiveTelegram()
        sandbox = find_sandbox(cli, self.agent.name)
        attached = cli.must("sandbox", "provider", "list", self.agent.name).text.split() if sandbox else []
        return LiveTelegram(
            provider=self._provider(name).read() if name else None,
            others=[one for one in recorded if one != name],
            attached=[one for one in dict.fromkeys([name, *recorded]) if one in attached],
            sandbox=sandbox,
        )

    def compare(self, live: LiveTelegram) -> Change | None:
        before: dict[str, Any] = {"unwanted": live.others}
        after: dict[str, Any] = {"unwanted": []}
        if self.wanted:
            name = self.wanted["provider"]
            if not (live.provider or self.token):
                raise FleetError("There is no Telegram token, and none is stored. Set nemoclaw_telegram_token.")
            if stored := self._provider(name).compare(live.provider):
                before["token"], after["token"] = (
                    side and side["credentials"] for side in (stored.before, stored.after)
                )
            before["attached"], after["attached"] = name in live.attached, live.sandbox is not None
        return None if before == after else Change("telegram", "update", before, after)

    def apply(self, live: LiveTelegram, change: Change) -> None:
        cli, record = self.agent.cli, self.agent.record("telegram")
        names = [self.wanted["provider"]] if self.wanted else []
        record.save({"providers": live.others + names})
        # Processes keep the placeholders that they started with. Stopping first leaves a dead run a step to finish.
        sandbox = Sandbox(cli, self.agent.name)
        running = live.sandbox is not None and live.sandbox["phase"] == "Ready"
        if running:
            sandbox.stop()
        try:
            for name in live.others:
                if name in live.attached:
                    cli.must("sandbox", "provider", "detach", self.agent.name, name)
                Provider(cli, name, present=False).converge()
                if self._has_profile(name):
                    cli.must("provider", "profile", "delete", name)
            if self.wanted:
                self._store(self.wanted, attach=live.sandbox is not None and names[0] not in live.attached)
        finally:
            if running:
                sandbox.start()
        record.save({"providers": names})

    def _has_profile(self, name: str) -> bool:
        profiles = self.agent.cli.must("provider", "list-profiles", "-o", "json").json(list)
        return any(profile["id"] == name for profile in profiles)

    def _store(self, wanted: dict[str, Any], attach: bool) -> None:
        cli, name = self.agent.cli, wanted["provider"]
        if not self._has_profile(name):
            placement = {"auth_style": "path", "path_template": "/bot{credential}"}
            profile = {
                "id": name,
                "display_name": "Telegram bot",
                "category": "messaging",
                "credentials": [{"name": "bot_token", "env_vars": [VARIABLE], "required": True, **placement}],
                "endpoints": [wanted["endpoint"]],
            }
            with json_file(profile) as path:
                cli.must("provider", "profile", "import", "-f", path)
        self._provider(name).converge()
        if attach:
            cli.must("sandbox", "provider", "attach", self.agent.name, name)
