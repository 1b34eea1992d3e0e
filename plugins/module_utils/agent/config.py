"""OpenClaw's configuration, in a volume that the agent cannot write. OpenClaw loads a new one as it runs."""

from __future__ import annotations

import copy
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Optional

from ..resource import Change, Resource, difference
from ..runtime import Container
from .agent import Agent
from .volume_files import read_file, write_file

FILE = "openclaw.json"
LiveConfig = Optional[dict[str, Any]]


def dashboard_token(agent: Agent) -> str | None:
    """The token that the spec's generation calls for, if it has been made."""
    known = agent.record("dashboard").load()
    return known["token"] if known.get("generation") == agent.spec["dashboard"]["token_generation"] else None


@dataclass
class Config(Resource[LiveConfig]):
    """The live state is the config with its token replaced by a word that says whether it is the right one."""

    agent: Agent
    container: Container | None = None

    def _with_token(self, token: str) -> dict[str, Any]:
        config: dict[str, Any] = copy.deepcopy(self.agent.spec["config"])
        config["gateway"]["auth"]["token"] = token
        return config

    def read(self) -> LiveConfig:
        content = read_file(self.agent, "config", FILE, self.container)
        if content is None:
            return None
        with suppress(ValueError, KeyError, TypeError):
            config: dict[str, Any] = json.loads(content)
            auth = config["gateway"]["auth"]
            auth["token"] = "(current)" if auth["token"] == dashboard_token(self.agent) else "(another)"
            return config
        return {"content": "not a config of ours"}

    def compare(self, live: LiveConfig) -> Change | None:
        return difference("config", live, self._with_token("(current)"))

    def apply(self, live: LiveConfig, change: Change) -> None:
        token = dashboard_token(self.agent) or os.urandom(24).hex()
        if self.agent.spec["validate_config"]:
            self._validate()
        generation = self.agent.spec["dashboard"]["token_generation"]
        self.agent.record("dashboard").save({"token": token, "generation": generation})
        write_file(self.agent, "config", FILE, json.dumps(self._with_token(token), indent=1).encode())

    def _validate(self) -> None:
        """A running OpenClaw passes over a config that it refuses, and then cannot start on it."""
        script = "cat > /tmp/new && OPENCLAW_CONFIG_PATH=/tmp/new OPENCLAW_STATE_DIR=/tmp/s openclaw config validate"
        config = json.dumps(self._with_token("0" * 48)).encode()
        outcome = self.agent.runtime.throwaway(
            self.agent.spec["image"]["reference"], {}, "sh", "-c", script, stdin=config
        )
        outcome.check(
            "OpenClaw refuses these settings, so the agent keeps its old ones. Mend nemoclaw_openclaw_settings."
        )
