"""Loaded by a simulated host's Python. It gives the host accounts of its own, and fences it in.

No real privilege is involved, so the tests behave alike whoever runs them. The fence keeps a module that believes
it is root from acting on the real machine. It guards against accidents, not against an attacker.
"""

import _socket
import grp
import os
import pwd
import sys
import syslog

HOST = os.environ["SIMULATED_HOST"]
IDS = {"root": 0, "owner": 1000, "admin": 1001}
USERS = [pwd.struct_passwd((name, "x", uid, uid, "", f"{HOST}/home/{name}", "/bin/sh")) for name, uid in IDS.items()]
GROUPS = [grp.struct_group((name, "x", gid, [])) for name, gid in IDS.items()]
GROUPS += [grp.struct_group(("sudo", "x", 27, ["admin"])), grp.struct_group(("docker", "x", 990, ["owner"]))]
# Whether something exists in these is answered from the host's folder.
OWN_FOLDERS = ("/sbin/", "/usr/sbin/", "/run/systemd", "/sys/class/net", "/etc/docker", "/etc/systemd")
current = {"uid": IDS[os.environ["USER"]], "fenced": True}


def lookup(entries, field):
    return {entry[field]: entry for entry in entries}.__getitem__


def groups_of(name, gid):
    return [gid, *(group.gr_gid for group in GROUPS if name in group.gr_mem)]


def set_uid(uid):
    if current["uid"] not in (0, uid):
        raise PermissionError(1, "Operation not permitted")
    current["uid"] = uid


def owner_of(path):
    """An account owns its home, and root owns the rest."""
    path = os.path.abspath(os.fsdecode(path)) + "/"
    return next((user.pw_uid for user in USERS if path.startswith(user.pw_dir + "/")), 0)


def with_owner(real):
    def stat(path, **options):
        result = real(HOST + str(path) if str(path).startswith(OWN_FOLDERS) else path, **options)
        if isinstance(path, int) or options.get("dir_fd") is not None:
            return result
        fields, more = result.__reduce__()[1]
        return os.stat_result((*fields[:4], owner_of(path), owner_of(path), *fields[6:]), more)

    return stat


def resolve(name, port, *_):
    """Every name has an address, but for those under .invalid. No name server is asked."""
    if name.endswith(".invalid"):
        raise _socket.gaierror(-2, "Name or service not known")
    return [(_socket.AF_INET, _socket.SOCK_STREAM, 6, "", (name if name == "127.0.0.1" else "192.0.2.1", port))]


def to_syslog(*args):
    with open(f"{HOST}/log/syslog", "a") as file:
        print(args[-1], file=file)


def check_write(path):
    if isinstance(path, int) or not os.path.isabs(path):
        return
    path = os.path.normpath(os.fsdecode(path))
    if "/__pycache__" in path or path.startswith((os.devnull, f"{HOST}/tmp", f"{HOST}/log")):
        return
    if not path.startswith(HOST) or current["uid"] not in (0, owner_of(path)):
        raise PermissionError(13, "Permission denied", path)


def fence(event, args):
    if not current["fenced"]:
        return
    if (
        (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR))
        or event in ("os.remove", "os.rmdir", "os.chmod")
        or (event == "os.mkdir" and not os.path.isdir(args[0]))
    ):
        check_write(args[0])
    elif event in ("os.rename", "os.symlink", "os.link"):
        check_write(args[1])
    elif event == "subprocess.Popen":
        program = os.fsdecode(args[0])
        if "/" in program and not program.startswith((HOST, "/bin/sh", sys.executable)):
            raise FileNotFoundError(2, "A simulated host has no such program", program)
    elif event == "socket.connect" and args[1][0] != "127.0.0.1":
        raise OSError(101, "Network is unreachable")


def note_process():
    os.environ["SIMULATED_PIDS"] = f"{os.environ.get('SIMULATED_PIDS', '')} {os.getpid()}"


pwd.getpwnam, pwd.getpwuid, pwd.getpwall = lookup(USERS, 0), lookup(USERS, 2), USERS.copy
grp.getgrnam, grp.getgrgid, grp.getgrall = lookup(GROUPS, 0), lookup(GROUPS, 2), GROUPS.copy
os.getuid = os.geteuid = os.getgid = os.getegid = lambda: current["uid"]
os.getgrouplist, os.setuid = groups_of, set_uid
os.getgroups = lambda: groups_of(pwd.getpwuid(current["uid"]).pw_name, current["uid"])
os.setgid = os.initgroups = os.chown = os.lchown = os.fchown = lambda *_, **__: None
os.stat, os.lstat = with_owner(os.stat), with_owner(os.lstat)
syslog.syslog, _socket.getaddrinfo = to_syslog, resolve
note_process()
os.register_at_fork(after_in_child=note_process)
sys.addaudithook(fence)
if os.path.exists(f"{HOST}/run/hurry"):
    import hurry  # noqa: F401
