"""Lays a simulated host out in a folder."""

import json
import shlex
import shutil
import sys
from pathlib import Path

from .release import LAUNCHER
from .standins.world import BLANK

STANDINS = Path(__file__).with_name("standins")
FOLDERS = "home/root home/admin home/owner etc/systemd/system run/systemd/system tmp log tools"
# The only real programs on a host's PATH, or in its containers.
TOOLS = """
    cat chmod cp dd echo env false find grep head ln ls mkdir mv rm sh sha256sum sleep sync tail tar test touch true
    uname wc xargs
"""

# Runs a command as one of the host's accounts, with nothing of the controller's environment.
ENTER = """\
#!/bin/sh
host={host} user=$1
shift
cd "$host/home/$user" || exit
exec env -i PATH="$host/usr/bin:$host/tools" HOME="$PWD" USER="$user" LOGNAME="$user" TMPDIR="$host/tmp" \\
    SIMULATED_HOST="$host" SIMULATED_PYTHON={python} SIMULATED_LAUNCHER={launcher} "$@"
"""
SSH = """\
#!/bin/sh
host={host}
[ -e "$host/switched-off" ] && echo "ssh: connect to host: No route to host" >&2 && exit 255
user=admin
for word; do case $word in User=*) user=${{word#User=\\"}} user=${{user%\\"}} ;; esac; done
printf '%s\\0' "$word" | tee -a "$host/log/ssh" >>"${{LAB_SSH_LOG:-/dev/null}}"
exec "$host/enter" "$user" /bin/sh -c "$word"
"""
SUDO = """\
#!/bin/sh
[ "$USER" = owner ] && echo "owner is not in the sudoers file." >&2 && exit 1
user=root
while :; do case $1 in -u) user=$2; shift 2 ;; -p) shift 2 ;; -*) shift ;; *) break ;; esac; done
SUDO_USER=$USER USER=$user LOGNAME=$user HOME=$SIMULATED_HOST/home/$user exec "$@"
"""
PYTHON = '#!/bin/sh\nPYTHONPATH={site}${{PYTHONPATH:+:$PYTHONPATH}} exec {python} "$@"\n'


def lay_out(host):
    places = {"host": host, "python": sys.executable, "launcher": STANDINS / "launch.py", "site": STANDINS / "site"}
    places = {name: shlex.quote(str(path)) for name, path in places.items()}
    scripts = {
        "enter": ENTER.format(**places),
        "ssh": SSH.format(**places),
        "usr/bin/sudo": SUDO,
        "usr/bin/python3": PYTHON.format(**places),
        "docker/bin/python3": f'#!/bin/sh\nexec {places["python"]} "$@"\n',
        "docker/bin/chown": "#!/bin/sh\n",
        "docker/bin/id": "#!/bin/sh\necho 20999\n",
    }
    for path in ("usr/bin/docker", "usr/bin/systemctl", "docker/bin/openclaw", "docker/bin/curl"):
        scripts[path] = LAUNCHER.format(program=Path(path).name, version="")
    for folder in FOLDERS.split():
        (host / folder).mkdir(parents=True)
    for path, text in scripts.items():
        (host / path).parent.mkdir(parents=True, exist_ok=True)
        (host / path).write_text(text)
        (host / path).chmod(0o755)
    for tool in TOOLS.split():
        (host / "tools" / tool).symlink_to(shutil.which(tool))
    (host / "state.json").write_text(json.dumps(BLANK))
