"""Onboarding against llama.cpp's server. It takes minutes of CPU, so it runs only when this file is named."""

import os
import subprocess

import requests

from tests.live.harness import KEY, wait_for

# Every token of the prompt costs CPU time.
SHORT_PROMPT = {"tools": {"profile": "minimal"}, "agents": {"defaults": {"skipBootstrap": True, "skills": []}}}


def test_a_real_model_answers(lab, host, tmp_path):
    url = f"http://{lab.address}:8081"
    options = ["--host", lab.address, "--port", "8081", "--api-key", KEY, "--ctx-size", "32768", "--parallel", "1"]
    options += ["--model", os.environ["NEMOCLAW_TEST_GGUF"], "--n-predict", "32", "--metrics", "--offline"]
    session = requests.Session()
    session.trust_env = False
    session.headers["Authorization"] = f"Bearer {KEY}"

    def loaded():
        assert server.poll() is None, (tmp_path / "log").read_text()
        return "listening on" in (tmp_path / "log").read_text() and session.get(f"{url}/health").ok

    with open(tmp_path / "log", "w") as log, subprocess.Popen(["llama-server", *options], stderr=log) as server:
        try:
            wait_for(loaded, "llama-server to load the model")
            run = lab.onboard(
                nemoclaw_endpoint=f"{url}/v1",
                nemoclaw_context_window=32768,
                nemoclaw_inference_timeout=800,
                nemoclaw_turn_timeout=800,
                nemoclaw_openclaw_settings=SHORT_PROMPT,
            ).succeeded()
            metrics = dict(line.split() for line in session.get(f"{url}/metrics").text.splitlines() if line[0] != "#")
        finally:
            server.kill()
    print(run.output.rpartition("TASK [")[2])
    assert float(metrics["llamacpp:prompt_tokens_total"]) > 1000, "more than a probe: OpenClaw's own prompt"
