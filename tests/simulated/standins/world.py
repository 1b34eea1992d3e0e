"""A simulated host's state, in one JSON file, and what every stand-in needs."""

import fcntl
import json
import os
import time

BLANK = {
    "docker": {"running": True, "images": {}, "volumes": {}, "networks": {}, "containers": {}},
    "units": {},
    "gateway": None,  # While it runs: its version and endpoint.
    "workspaces": {},
    "model": {"key": None, "reply": "Hello from the simulated agent.", "status": 200},
    "faults": [],
}


class ExitError(Exception):
    """Ends a stand-in with a message on standard error."""

    def __init__(self, message, rc=1):
        self.message, self.rc = message, rc


class World(dict):
    """The state, locked for a `with` block and saved after it."""

    def __init__(self, root, version=""):
        self.root, self.version = str(root), version

    def __enter__(self):
        self._lock = os.open(self.root, os.O_RDONLY)
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        with open(self.path("state.json")) as file:
            self._saved = file.read()
        self.update(json.loads(self._saved))
        return self

    def __exit__(self, *_):
        self.release()

    def release(self):
        """Save and unlock early, as a command must that takes its time."""
        if self._lock is None:
            return
        if (text := json.dumps(self)) != self._saved:
            write(self.path("state.new"), text)
            os.replace(self.path("state.new"), self.path("state.json"))
        os.close(self._lock)
        self._lock = None

    def path(self, *parts):
        return os.path.join(self.root, *parts)

    def log(self, name, entry):
        with open(self.path("log", name), "a") as file:
            file.write(json.dumps(entry) + "\n")


def commands():
    """A table of commands, and the decorator that fills it. A handler's parameters are the command's options."""
    table = {}

    def command(*names):
        def register(handler):
            table.update(dict.fromkeys(names, handler))
            return handler

        return register

    return table, command


def parse(args, flags=(), repeated=(), stop_after=None):
    """Words and options. Whatever follows `--`, or the `stop_after`th word, is a word."""
    words, options, rest = [], {}, list(args)
    while rest:
        word = rest.pop(0)
        if word == "--":
            break
        if not word.startswith("-") or word == "-":
            words.append(word)
            if len(words) == stop_after:
                break
            continue
        name, joined, value = word.lstrip("-").partition("=")
        name = name.replace("-", "_")
        value = True if name in flags else value if joined else rest.pop(0)
        options[name] = [*options.get(name, []), value] if name in repeated else value
    return words + rest, options


def pairs(items):
    return dict(item.partition("=")[::2] for item in items)


def show_json(value):
    print(json.dumps(value, indent=2, sort_keys=True))


def write(path, text):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w") as file:
        file.write(text)


def new_id():
    return os.urandom(32).hex()


def new_uuid():
    digits = new_id()
    return "-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:32]))


def timestamp():
    return time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime())


def user():
    return os.environ["USER"]
