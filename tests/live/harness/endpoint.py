"""A scripted model behind OpenAI's chat API and Anthropic's messages API."""

import json
import time
import uuid
from dataclasses import dataclass

from .servers import Server

REPLY = "Hello from the scripted model."


@dataclass
class Call:
    path: str
    model: str
    key: str
    body: dict

    @property
    def from_agent(self):
        """OpenClaw offers its tools on every turn, and no probe of the route does."""
        return bool(self.body.get("tools"))


class ModelEndpoint(Server):
    """Set the attributes to change how it behaves; `reset` puts them back.

    reply     the text of every answer; "" is an empty answer
    key       the only key that it accepts, or None for any
    status    an HTTP status to fail with
    delay     seconds to wait before each answer
    agent_only  whether `key`, `status` and `delay` spare the probes of the route, and meet only the agent's calls
    """

    def __init__(self, address):
        super().__init__(address, self._answer)
        self.base_url = f"{self.url}/v1"
        self.reset()

    def reset(self):
        self.reply, self.key, self.status, self.delay, self.agent_only = REPLY, None, 200, 0, False
        self.calls = []
        self._tools = []

    @property
    def agent_calls(self):
        return [call for call in self.calls if call.from_agent]

    def call_tool(self, name, **arguments):
        """Have the agent's next turn call a tool. The answer that ends the turn repeats the tool's result."""
        self._tools.append((name, arguments))

    def _answer(self, request):
        if request.path == "/script":  # for a lab that is left up: {"key": ..., "call_tool": [name, arguments]}
            return self._script(request.json if request.body else {})
        if request.method != "POST":
            return _json(200, {"object": "list", "data": [{"id": "scripted-model", "object": "model"}]})
        key = request.headers["x-api-key"] or request.headers.get("Authorization", "").removeprefix("Bearer ")
        call = Call(request.path, request.json.get("model"), key, request.json)
        self.calls.append(call)
        if call.from_agent or not self.agent_only:
            time.sleep(self.delay)
            if self.key not in (None, key):
                return _json(401, {"error": {"type": "authentication_error", "message": "Incorrect API key"}})
            if self.status != 200:
                return _json(self.status, {"error": {"type": "api_error", "message": "Scripted failure"}})
        tool = self._tools.pop(0) if self._tools and call.from_agent else None
        speak = _anthropic if request.path.endswith("/messages") else _openai
        return speak(call, _tool_result(call) or self.reply, tool)

    def _script(self, settings):
        if settings.pop("reset", False):
            self.reset()
        if tool := settings.pop("call_tool", None):
            self.call_tool(tool[0], **tool[1])
        vars(self).update(settings)
        return _json(200, [vars(call) for call in self.calls])


def _json(status, document):
    return status, "application/json", json.dumps(document)


def _tool_result(call):
    """What a tool returned since the model last spoke."""
    for message in reversed(call.body.get("messages", [])):
        if message["role"] == "assistant":
            break
        if message["role"] == "tool":
            return f"The tool said: {message['content']}"
    return None


def _openai(call, text, tool):
    message = {"role": "assistant", "content": text}
    if tool:
        function = {"name": tool[0], "arguments": json.dumps(tool[1])}
        tool_call = {"index": 0, "id": f"call_{uuid.uuid4().hex[:12]}", "type": "function", "function": function}
        message = {"role": "assistant", "content": None, "tool_calls": [tool_call]}
    reason = "tool_calls" if tool else "stop"
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": call.model}
    if not call.body.get("stream"):
        choices = [{"index": 0, "message": message, "finish_reason": reason}]
        return _json(200, {**head, "object": "chat.completion", "choices": choices, "usage": usage})
    head["object"] = "chat.completion.chunk"
    chunks = [
        {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
    ]
    return 200, "text/event-stream", "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"])


def _anthropic(call, text, _tool):
    """Text only: tool calls are scripted through OpenAI's API."""
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": call.model}
    if not call.body.get("stream"):
        content = [{"type": "text", "text": text}]
        return _json(200, {**message, "content": content, "stop_reason": "end_turn", "usage": usage})
    events = [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]
    stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return 200, "text/event-stream", stream
