"""Accounts on a host, and how root does something as one of them."""

from __future__ import annotations

import json
import os
import pwd
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .errors import FleetError, result_of


@dataclass(frozen=True)
class Account:
    name: str
    uid: int
    gid: int
    home: str


def login_name() -> str:
    """Who logged in, before any sudo."""
    return os.environ.get("SUDO_USER") or pwd.getpwuid(os.geteuid()).pw_name


def find_account(name: str) -> Account | None:
    try:
        entry = pwd.getpwnam(name)
    except KeyError:
        return None
    home = os.path.expanduser("~") if entry.pw_uid == os.geteuid() else entry.pw_dir
    return Account(name, entry.pw_uid, entry.pw_gid, home)


def start_as(account: Account, work: Callable[[], Any]) -> Callable[[], Any]:
    """Start `work` in a child process with the account's rights alone; the returned function waits for its result.

    The result travels as JSON, because root must not unpickle what a lesser account wrote.
    Call this before starting threads.
    """
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.close(reading)
            with open(writing, "w") as pipe:
                pipe.write(_answer(account, work))
        finally:
            os._exit(0)
    os.close(writing)

    def result() -> Any:
        with open(reading) as pipe:
            answer = json.loads(pipe.read() or "{}")
        os.waitpid(child, 0)
        if "value" not in answer:
            raise FleetError(answer.get("msg", f"The work done as {account.name} was killed. Run again."))
        return answer["value"]

    return result


def run_as(account: Account, work: Callable[[], Any]) -> Any:
    return start_as(account, work)()


def _answer(account: Account, work: Callable[[], Any]) -> str:
    def work_as_account() -> dict[str, Any]:
        if account.uid != os.geteuid():
            _become(account)
        return {"value": work()}

    try:
        return json.dumps(result_of(work_as_account))
    except Exception:
        return json.dumps({"msg": traceback.format_exc()})


def _become(account: Account) -> None:
    if os.geteuid() != 0:
        raise FleetError(f"Only root can act as {account.name}. Run this with `become: true`.")
    os.initgroups(account.name, account.gid)
    os.setgid(account.gid)
    os.setuid(account.uid)
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        del os.environ[name]
    os.environ.update(HOME=account.home, USER=account.name, LOGNAME=account.name)
