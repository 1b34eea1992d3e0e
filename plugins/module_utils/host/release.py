"""OpenShell's three programs, which are installed and upgraded as a set."""

from __future__ import annotations

import os
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Optional

from ..account import run_as
from ..errors import FleetError
from ..process import run
from ..records import make_folder, own_dir, sha256
from ..resource import Change, Resource, difference
from ..runtime import Runtime
from ..systemd import systemctl
from ..versions import version_key
from .company import proxy_environment
from .layout import Host
from .packaged import GATEWAY_STATE, stop_user_unit
from .system import find_program
from .units import SUPERVISOR_IMAGE

SUPERVISOR = "openshell-sandbox"
PROGRAMS = ("openshell", "openshell-gateway", SUPERVISOR)
ARCHITECTURES = ("x86_64", "aarch64")

Installed = Optional[dict[str, Any]]


def assets(spec: dict[str, Any], architecture: str) -> dict[str, str]:
    """The release's archive for each program. The supervisor has none where it comes from an image."""
    found, missing = {}, []
    for program in PROGRAMS:
        names = [f"{program}-{architecture}-unknown-linux-{libc}.tar.gz" for libc in ("musl", "gnu")]
        if name := next((name for name in names if name in spec["checksums"]), None):
            found[program] = name
        elif not (program == SUPERVISOR and spec["supervisor_image"]):
            missing.append(f"{program}-{architecture}-unknown-linux-*.tar.gz")
    if missing:
        raise FleetError(
            f"OpenShell {spec['version']} has no checksum for {', '.join(missing)}. Add each archive's name and "
            "SHA-256 to openshell_checksums, from the release's own checksum files."
        )
    return found


@dataclass
class Release(Resource[Installed]):
    host: Host
    archives: Path | None = None
    state_copy: str | None = None

    def read(self) -> Installed:
        """A file whose size, change time and inode are as they were at installation has not been written to."""
        installed = self.host.record.load().get("release")
        if installed is None:
            return None
        files = installed.pop("files")
        altered = [program for program in PROGRAMS if not self._is_intact(program, files[program])]
        if self.host.runtime == "podman" and self.host.account and run_as(self.host.account, _lacks_supervisor):
            altered.append(SUPERVISOR_IMAGE)
        return {**installed, "altered": altered} if altered else dict(installed)

    def compare(self, live: Installed) -> Change | None:
        if live and self.host.layout["gateway_exists"]:
            check_direction(self.host.spec, live["version"])
        return difference("release", live, self._wanted())

    def apply(self, live: Installed, change: Change) -> None:
        host = self.host
        new, old = host.folder / "bin.new", host.folder / "bin.old"
        for leftover in (new, old):
            shutil.rmtree(leftover, ignore_errors=True)
        make_folder(new, 0o755)
        self._unpack(new)
        # Stopping the gateway stops its sandboxes, which then start again with the new supervisor.
        if host.has_unit:
            systemctl("stop", host.layout["gateway_unit"]).check()
        if host.layout["adopted"]:
            run_as(host.owner, stop_user_unit)
        if host.layout["gateway_exists"] and (live or {}).get("version") != host.spec["version"]:
            self.state_copy = run_as(host.owner, lambda: _copy_state(host.spec["version"]))
        if host.runtime == "podman":
            run_as(host.owner, lambda: _import_supervisor(new / SUPERVISOR))
        if host.bin_dir.exists():
            host.bin_dir.rename(old)
        new.rename(host.bin_dir)
        files = {
            name: {"stamp": _stamp(host.bin_dir / name), "sha256": sha256(host.bin_dir / name)} for name in PROGRAMS
        }
        host.remember(release={**self._wanted(), "files": files})
        shutil.rmtree(old, ignore_errors=True)

    def _wanted(self) -> dict[str, Any]:
        spec = self.host.spec
        sources = {program: spec["checksums"][name] for program, name in assets(spec, os.uname().machine).items()}
        return {"version": spec["version"], SUPERVISOR: spec["supervisor_image"], **sources}

    def _is_intact(self, program: str, recorded: dict[str, Any]) -> bool:
        path = self.host.bin_dir / program
        if not os.access(path, os.X_OK):
            return False
        return bool(_stamp(path) == recorded["stamp"] or sha256(path) == recorded["sha256"])

    def _unpack(self, folder: Path) -> None:
        spec, names = self.host.spec, assets(self.host.spec, os.uname().machine)
        for program in PROGRAMS:
            if program in names:
                archive = Path(self.archives or "", names[program])
                if sha256(archive) != spec["checksums"][archive.name]:
                    raise FleetError(f"{archive.name} was damaged on its way to the host. Run again.")
                with archive.open("rb") as file:
                    _extract(file, folder / program)
            else:
                self._take_supervisor_from_image(folder / program)
            reported = run([str(folder / program), "--version"]).check("It cannot run on this host.").text.split()
            if not reported or version_key(reported[-1]) != version_key(spec["version"]):
                raise FleetError(
                    f"The {program} that was fetched says {' '.join(reported)!r}, not {spec['version']}. "
                    "Nothing was installed. Make openshell_version, openshell_mirror and openshell_checksums agree."
                )

    def _take_supervisor_from_image(self, target: Path) -> None:
        from ..agent.registry_access import registry_access, registry_of

        runtime, image = Runtime(self.host.runtime), self.host.spec["supervisor_image"]
        advice = "Let the host pull that image, or give the supervisor's archive a line in openshell_checksums."
        os.environ.update(proxy_environment(self.host.spec, self.host.proxy_credentials, "https"))
        with registry_access(runtime.name, {registry_of(image)}, self.host.spec["ca"], {}):
            container = runtime.run("create", image, f"/{SUPERVISOR}", timeout=900).check(advice).text.split()[-1]
        try:
            with tempfile.TemporaryFile() as file:
                runtime.run("cp", f"{container}:/{SUPERVISOR}", "-", stdout_file=file.fileno()).check(advice)
                file.seek(0)
                _extract(file, target)
        finally:
            runtime.run("rm", container)


def check_direction(spec: dict[str, Any], installed: str) -> None:
    if version_key(installed) > version_key(spec["version"]) and not spec["allow_downgrade"]:
        raise FleetError(
            f"This host has OpenShell {installed}, and {spec['version']} may not be able to read its gateway's state. "
            f"Set openshell_version to {installed}, or set openshell_allow_downgrade to true."
        )


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_ctime_ns, status.st_ino]


def _extract(archive: IO[bytes], target: Path) -> None:
    """Only the content of the member that has the program's name. No path or mode comes from the archive."""
    import tarfile

    try:
        with tarfile.open(fileobj=archive) as tar:
            member = next((each for each in tar if each.isfile() and Path(each.name).name == target.name), None)
            content = member and tar.extractfile(member)
            if not content:
                raise tarfile.TarError(f"it holds no file named {target.name}")
            with target.open("wb") as file:
                shutil.copyfileobj(content, file)
                file.flush()
                os.fsync(file.fileno())
    except tarfile.TarError as error:
        raise FleetError(f"The archive of {target.name} is unusable: {error}. Check openshell_mirror.") from error
    target.chmod(0o755)


def _copy_state(version: str) -> str:
    """Certificates, keys and database, while the gateway is stopped. No copy is ever overwritten."""
    import tarfile

    folder = own_dir("gateway-copies")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    target = folder / f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-before-{version}.tar.gz"
    draft = folder / "unfinished"
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        with tarfile.open(fileobj=file, mode="w:gz") as tar:
            tar.add((Path.home() / GATEWAY_STATE).resolve(), arcname="openshell")
        file.flush()
        os.fsync(file.fileno())
    draft.replace(target)
    return str(target)


def _lacks_supervisor() -> bool:
    """`podman system prune` can take the image. Podman is asked only where it has its runtime folder."""
    usable = find_program("podman") and os.path.isdir(f"/run/user/{os.getuid()}")
    return bool(usable and Runtime("podman").inspect("image", SUPERVISOR_IMAGE) is None)


def _import_supervisor(program: Path) -> None:
    """OpenShell's Podman driver takes the supervisor only as an image."""
    import tarfile

    with tempfile.TemporaryFile() as file:
        with tarfile.open(fileobj=file, mode="w") as tar:
            tar.add(program, arcname=SUPERVISOR)
        file.seek(0)
        Runtime("podman").run("import", "-", SUPERVISOR_IMAGE, stdin_file=file.fileno(), timeout=300).check()
