"""Measures how a blueprint's cost grows with its size, and what a bad source costs: `python -m benchmarks.blueprints`.

It needs no host and no root.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "collections"))

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.load import load_blueprint
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.render import render_policy
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.sources import BUNDLED
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.tree import digest_of, read_folder
from tests.unit.blueprint.samples import write_files
from tests.unit.blueprint.servers import Server, write_certificate
from tests.unit.blueprint.test_archives import BAD
from tests.unit.blueprint.test_remote import BAD_SERVERS

REFUSE = """
import sys
from plugins.module_utils.errors import FleetError
from plugins.plugin_utils.blueprint.load import SourceAccess, load_blueprint
try:
    load_blueprint(sys.argv[1], "sha256:" + "0" * 64, SourceAccess(ca_file=sys.argv[2], cache_dir=sys.argv[3]))
except FleetError:
    print(*[line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")])
"""


def scaled_blueprint(copies):
    """The bundled blueprint with its presets repeated, each copy under other keys and domains."""
    files = read_folder(BUNDLED)
    scaled = {name: content for name, content in files.items() if "/presets/" not in name}
    for name in files.keys() - scaled.keys():
        for copy in range(copies):
            lines = files[name].decode().splitlines()
            for index, line in enumerate(lines):
                if " host: " in line:
                    lines[index] = line.rstrip('"') + f".copy{copy}.test" + '"' * line.endswith('"')
                elif line.endswith(":") and line[:2] == "  " and line[2].isalpha():
                    lines[index] = f"{line[:-1]}_{copy}:"
            scaled[name.replace(".yaml", f"-{copy}.yaml")] = "\n".join(lines).encode()
    return scaled


def growth(scratch):
    for copies in (3, 30):
        files = scaled_blueprint(copies)
        folder, digest, times = write_files(scratch / f"scaled{copies}", files), digest_of(files), []
        for _ in range(9):
            start = time.process_time()
            blueprint = load_blueprint(str(folder), digest)
            rules = render_policy(blueprint, list(blueprint.preset_paths)).policy["network_policies"]
            times.append(time.process_time() - start)
        print(f"{len(blueprint.preset_paths)} presets, {len(rules)} rules: {statistics.median(times) * 1000:.0f} ms")


def refusal(source, certificate, scratch):
    """Seconds and peak megabytes of a new Python process that is given `source`."""
    start = time.perf_counter()
    kilobytes = subprocess.check_output([sys.executable, "-c", REFUSE, source, certificate, scratch / "cache"])
    return time.perf_counter() - start, int(kilobytes) / 1024


def refusals(scratch):
    certificate, costs = write_certificate(scratch / "server.pem"), {}
    for kind, (make, _) in BAD.items():
        (scratch / "archive").write_bytes(make())
        costs[kind] = refusal(scratch / "archive", certificate, scratch)
    for kind, (answer, _) in BAD_SERVERS.items():
        server = Server(answer, certificate)
        costs[f"server: {kind}"] = refusal(server.url, certificate, scratch)
        server.stop()
    slowest, largest = (max(costs, key=lambda kind, index=index: costs[kind][index]) for index in (0, 1))
    print(f"{len(costs)} bad sources. Slowest refusal: {costs[slowest][0]:.2f} s ({slowest}).")
    print(f"Most memory: {costs[largest][1]:.0f} MB ({largest}).")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        growth(Path(name))
        refusals(Path(name))
