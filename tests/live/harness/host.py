"""A disposable Debian host: systemd as PID 1 of its own namespaces, on an overlay of a cached root folder."""

import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

from .shell import LabError, sh, wait_for

ADMIN = "admin"
OWNER = "owner"

# These would act on the controller's kernel or clock, or look for a network that is not there.
MASKED = """
    systemd-udevd.service systemd-udev-trigger.service systemd-sysctl.service systemd-binfmt.service
    systemd-modules-load.service modprobe@.service proc-sys-fs-binfmt_misc.automount proc-sys-fs-binfmt_misc.mount
    systemd-timesyncd.service systemd-pstore.service apparmor.service getty.target console-getty.service fstrim.timer
    apt-daily.timer apt-daily-upgrade.timer
"""

ACCOUNTS = f"""
    useradd --create-home --shell /bin/bash --uid 1000 {OWNER}
    useradd --create-home --shell /bin/bash --uid 1001 --groups sudo {ADMIN}
    echo '{ADMIN} ALL=(ALL:ALL) NOPASSWD: ALL' >/etc/sudoers.d/{ADMIN}
    if getent group docker; then usermod --append --groups docker {OWNER}; fi
"""

# The hosts' cgroups may have no controllers, and then a container with any limit cannot start.
CONTAINERS_CONF = '[containers]\ncgroups = "disabled"\npids_limit = 0\n'


class Host:
    def __init__(self, lab, name, number, root):
        self.lab = lab
        self.name = name
        self.address = f"{lab.subnet}.{number}"
        self.folder = lab.folder / "hosts" / name
        self.variables = {}
        self._root = root
        self._link = f"{lab.bridge}h{number}"
        self._mac = f"02:00:00:00:{lab.number:02x}:{number:02x}"
        self._cgroup = lab.cgroup / name
        self._process = None
        self._init = None

    def run(self, command, user="root", check=True, timeout=300, stdin=""):
        """Run a bash command line or an argument list on the host, with no login session."""
        argv = ["bash", "-c", command] if isinstance(command, str) else command
        become = ["setpriv", f"--reuid={user}", f"--regid={user}", "--init-groups", "--reset-env"]
        environment = ["env", "LANG=C.UTF-8", "NO_GRAPHICS=1", "sh", "-c", 'cd && exec "$@"', "sh"]
        enter = [*joining(self._cgroup / "init.scope"), "nsenter", f"--target={self._init}", "--all"]
        return sh(*enter, *become, *environment, *argv, check=check, timeout=timeout, stdin=stdin)

    def ssh_command(self, user=ADMIN):
        return ["ssh", "-F", str(self.lab.ssh_config), f"{user}@{self.address}"]

    def ssh(self, command, user=ADMIN, **options):
        """Run a command line in a real login session."""
        return sh(*self.ssh_command(user), command, **options)

    def put(self, path, content, user="root", mode="644"):
        """Write text, or the bytes of a `Path` on the controller."""
        if isinstance(content, Path):
            shutil.copyfile(content, self.path("/run/lab-upload"))
            self.run(["install", "-D", "-o", user, "-g", user, "-m", mode, "/run/lab-upload", path])
            self.path("/run/lab-upload").unlink()
        else:
            quoted = shlex.quote(path)
            self.run(f'mkdir -p "$(dirname {quoted})" && cat >{quoted} && chmod {mode} {quoted}', user, stdin=content)

    def get(self, path):
        return self.run(["cat", path]).stdout

    def path(self, path):
        """One of the running host's files, as the controller sees it. Absolute symbolic links lead astray."""
        return Path(f"/proc/{self._init}/root{path}")

    def trace_logins(self):
        """Record the arguments of every program that starts under sshd from now on. Returns the record's path."""
        self.run("apt-get update && apt-get install --yes --no-install-recommends strace")
        self.lab.close_connections(self)
        sshd = self.run("systemctl show --value --property MainPID ssh").stdout.strip()
        self.run(f"systemd-run strace --follow-forks --trace=execve,execveat -s 100000 -o /run/trace --attach {sshd}")
        wait_for(lambda: "TracerPid:\t0" not in self.get(f"/proc/{sshd}/status"), "strace to attach")
        return self.path("/run/trace")

    def create(self):
        for part in ("root", "upper", "work"):
            (self.folder / part).mkdir(parents=True)
        files = {
            "etc/hostname": self.name,
            "etc/hosts": f"127.0.0.1 localhost {self.name}\n::1 localhost\n",
            "etc/resolv.conf": f"nameserver {self.lab.address}\n",
            "etc/machine-id": os.urandom(16).hex() + "\n",
            "etc/apt/sources.list": f"deb [trusted=yes] {self.lab.packages.host_repository} ./\n",
            "etc/containers/containers.conf.d/lab.conf": CONTAINERS_CONF,
            "etc/ssh/lab_keys": self.lab.key.with_suffix(".pub").read_text(),
            "etc/ssh/sshd_config.d/lab.conf": "AuthorizedKeysFile /etc/ssh/lab_keys .ssh/authorized_keys\n",
        }
        for path, text in files.items():
            (self.folder / "upper" / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / "upper" / path).write_text(text)
        units = self.folder / "upper/etc/systemd/system"
        units.mkdir(parents=True)
        for unit in MASKED.split():
            (units / unit).symlink_to("/dev/null")
        self.boot()
        self.run(f"set -e{ACCOUNTS}")

    def boot(self):
        """Start a host that is off, and wait until systemd has started everything."""
        shutil.rmtree(self.folder / "work/work", ignore_errors=True)  # a volatile overlay refuses a second mount
        self._cgroup.mkdir(parents=True)
        namespaces = ["unshare", "--net", "--mount", "--pid", "--uts", "--ipc", "--cgroup", "--fork", "--kill-child"]
        # This shell waits for a line, which comes when the network is there.
        pause = ["sh", "-c", 'echo && read -r _ && exec "$@" </dev/null >&2', "sh"]
        script = ["sh", Path(__file__).with_name("boot.sh"), self._root, self.folder, self.name]
        with open(self.folder / "console.log", "a") as console:
            self._process = subprocess.Popen(
                [*joining(self._cgroup), *namespaces, *pause, *script],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=console,
                start_new_session=True,
            )
        self._process.stdout.readline()
        self._check_alive()
        (self._init,) = set((self._cgroup / "cgroup.procs").read_text().split()) - {str(self._process.pid)}
        self._plug_in()
        self._process.stdin.write(b"\n")
        self._process.stdin.close()
        self._process.stdout.close()
        wait_for(self._booted, f"{self.name} to boot", timeout=180, interval=0.1)

    def shut_down(self):
        os.kill(int(self._init), signal.SIGRTMIN + 4)  # systemd's signal for poweroff
        self._process.wait(timeout=240)
        self.power_cut()

    def power_cut(self):
        """Kill every process at once. `boot` starts the host again."""
        remove_cgroup(self._cgroup)
        if self._process:
            self._process.wait()
        self._process = self._init = None
        sh("ip", "link", "delete", self._link, check=False)
        self.lab.close_connections(self)

    def reboot(self):
        self.shut_down()
        self.boot()

    def destroy(self):
        self.power_cut()
        sh("rm", "-rf", "--one-file-system", self.folder)

    def _plug_in(self):
        peer = ["peer", "name", "eth0", "address", self._mac, "netns", self._init]
        sh("ip", "link", "add", self._link, "up", "master", self.lab.bridge, "type", "veth", *peer)
        # Rootless Podman wants a default route. This one leads to an address that nothing has.
        steps = (
            f"link set lo up\naddress add {self.address}/24 dev eth0\nlink set eth0 up\n"
            f"route add default via {self.lab.subnet}.254\n"
        )
        sh("nsenter", f"--target={self._init}", "--net", "ip", "-batch", "-", stdin=steps)

    def _check_alive(self):
        if self._process.poll() is not None:
            raise LabError(f"{self.name} did not boot:\n{(self.folder / 'console.log').read_text()}")

    def _booted(self):
        self._check_alive()
        if Path(f"/proc/{self._init}/comm").read_text() != "systemd\n":
            return False
        return self.run("systemctl is-system-running --wait", check=False).stdout.strip() in ("running", "degraded")


def joining(cgroup):
    """The start of a command line that runs the rest of it in `cgroup`."""
    return ["sh", "-c", 'echo $$ >"$0" && exec "$@"', cgroup / "cgroup.procs"]


def remove_cgroup(cgroup):
    if not cgroup.exists():
        return
    (cgroup / "cgroup.kill").write_text("1")
    wait_for(lambda: "populated 0" in (cgroup / "cgroup.events").read_text(), f"{cgroup} to empty", interval=0.05)
    for folder, _, _ in os.walk(cgroup, topdown=False):
        os.rmdir(folder)
