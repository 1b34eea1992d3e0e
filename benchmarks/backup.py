"""A backup of 1 GB in 50,000 files, beside `tar` with the same compression."""

from __future__ import annotations

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.backup_archive import LEVEL

from .measure import judge, race
from .rig import Rig

# Half of each file is noise and half is text, so that it compresses about as an agent's files do.
FILL = """python3 - <<'END'
import os, random
noise = random.Random(0)
for number in range(50_000):
    os.makedirs(folder := f"/sandbox/.openclaw/bench/{number // 100}", exist_ok=True)
    with open(f"{folder}/{number}", "wb") as file:
        file.write(noise.randbytes(10_000) + b"line %9d of text\\n" % number * 435)
END
"""
# Notes the largest resident size, in kB, of any of the owner's Python processes.
WATCH = """
peak=0
while sleep 1; do
  for size in $(ps --no-headers -o user,rss -C python3 | awk '$1 == "owner" {print $2}'); do
    [ "$size" -gt "$peak" ] && peak=$size && echo "$peak" >/run/peak
  done
done
"""


def backup(rig: Rig) -> None:
    host = rig.host
    rig.agent.run(FILL)
    state = next(mount["Source"] for mount in rig.agent.container["Mounts"] if mount.get("Name", "").endswith(".state"))
    host.put("/run/watch.sh", WATCH)
    host.run("systemd-run --unit watch sh /run/watch.sh")
    by_hand = f"tar -cf - -C {state} . | gzip -{LEVEL} >/var/tmp/by-hand.tar.gz && sync /var/tmp/by-hand.tar.gz"
    contenders = {"backup.yml": lambda: rig.play("backup.yml"), "tar | gzip": lambda: host.run(by_hand)}
    samples = race("Backup of 1 GB in 50,000 files", dict(contenders), rig.rounds, warm_up=False)
    judge("times tar", samples["backup.yml"].median / samples["tar | gzip"].median, at_most=1.5)
    print(f"  peak memory on the host: {int(host.get('/run/peak')) // 1024} MB")
    host.run(f"systemctl stop watch; rm -r {state}/bench /var/tmp/by-hand.tar.gz")
