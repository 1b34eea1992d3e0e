"""Decides how a host gets its image, and has the fleet build it only once."""

from __future__ import annotations

import base64
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleConnectionFailure

from ..module_utils.errors import FleetError
from ..plugin_utils.action import FleetAction
from ..plugin_utils.blueprint.sources import SourceAccess
from ..plugin_utils.bundle import IMAGES, Bundle
from ..plugin_utils.company_spec import public_and_private
from ..plugin_utils.host_spec import resolve_host
from ..plugin_utils.image_shelf import Shelf
from ..plugin_utils.image_spec import build_arguments, check_keeps_no_proxy, registry, resolve_image, trusting
from ..plugin_utils.role_inputs import OPENSHELL
from ..plugin_utils.spec import open_blueprint

Result = dict[str, Any]
# What a builder decides for itself.
_BUILDERS_OWN = ("user", "runtime", "proxy", "proxy_credentials", "no_proxy", "ca_file")


class ActionModule(FleetAction):
    _supports_check_mode = False

    def act(self, args: dict[str, Any]) -> Result:
        self.host, self.inputs = self.host_inputs, self.agent_inputs
        self.builder = self.variables["inventory_hostname"]
        self.blueprint = open_blueprint(self.inputs, self.locate)
        self.image = resolve_image(self.blueprint, self.inputs)
        purposes = {"use": self._use, "supply": self._supply, "publish": self._publish, "bundle": self._bundle}
        try:
            return purposes[args.get("purpose", "use")](args.get("architecture") or self._architecture())
        except OSError as error:
            raise FleetError(f"{error}. Fix that on the controller, or set nemoclaw_image_archives.") from error

    def _use(self, architecture: str) -> Result:
        if self.image["bundled"]:
            bundle = Bundle.open(Path(self.locate(self.inputs["bundle"])), self.inputs["bundle_digest"])
            shelf = Shelf(bundle.folder / IMAGES, self.image["reference"], architecture)
            bundle.require(f"{IMAGES}/{shelf.name}", f"the image {shelf.reference} for {architecture}")
            bundle.verify(f"{IMAGES}/{shelf.name}")
            return self._load(shelf.archive, bundle.files[f"{IMAGES}/{shelf.archive.name}"])
        if not self.image["inputs"] or self.variables.get("__nemoclaw_alone"):
            return self._run(self._source())
        shelf = self._shelf(architecture)
        with shelf.lock():
            if not (entry := shelf.find(self.builder if self.builder == self.inputs["image_builder"] else None)):
                return self._share(shelf) if self._is_wanted_elsewhere() else self._run(self._source())
        if "pinned" in entry:
            advice = "If the registry has lost the image, push it again with the playbook nemoclaw.fleet.image."
            return self._run({"pull": entry["pinned"], "advice": advice})
        return self._load(shelf.archive, entry["sha256"])

    def _supply(self, architecture: str) -> Result:
        """The builder is contacted only if the controller does not know the image yet."""
        builder, shelf = str(self.inputs["image_builder"]), self._shelf(architecture)
        with shelf.lock():
            if shelf.find(builder):
                return {"changed": False}
            self.builder = builder
            self._take_settings_of(builder)
            try:
                if (own := self._architecture()) != architecture:
                    raise FleetError(
                        f"It is {own}, and this host is {architecture}. "
                        "Set nemoclaw_image_builder for each architecture's group."
                    )
                return self._share(shelf)
            except (FleetError, AnsibleConnectionFailure) as error:
                raise FleetError(f"The builder {builder} could not supply the image. {error}") from None

    def _publish(self, architecture: str) -> Result:
        if not self.image["inputs"]:
            raise FleetError(
                f"There is nothing to build: this host is given the ready image {self.image['reference']}. "
                "Leave nemoclaw_image out for the builder."
            )
        return self._stock(self._shelf(architecture))

    def _bundle(self, architecture: str) -> Result:
        folder = Path(self.inputs["bundle"], IMAGES).expanduser().absolute()
        folder.mkdir(parents=True, exist_ok=True)
        self.image["bundled"] = False  # It cannot come from the bundle that it is to fill.
        shelf = Shelf(folder, self.image["reference"], architecture)
        # A tag may have moved since it was bundled.
        return self._stock(shelf, afresh=not (self.image["inputs"] or self.image["pinned"]))

    def _stock(self, shelf: Shelf, afresh: bool = False) -> Result:
        """A registry is always pushed to, since only that shows what it holds."""
        with shelf.lock():
            if not shelf.registry and not afresh and shelf.find(self.builder):
                return {"changed": False, "shared": str(shelf.archive)}
            return self._share(shelf)

    def _share(self, shelf: Shelf) -> Result:
        before = shelf.find()
        if shelf.registry:
            result = self._run({**self._source(), "push": shelf.tag})
            shelf.note_push(result["digest"], self.builder)
        else:
            remote = self._remote_archive()
            result = self._run({**self._source(), "save": remote})
            shelf.store(lambda draft: self._connection.fetch_file(remote, str(draft)), result["sha256"], self.builder)
        after = shelf.find()
        shared = after.get("pinned", str(shelf.archive))
        return {**result, "changed": result["changed"] or after != before, "shared": shared}

    def _source(self) -> dict[str, Any]:
        """The part of a job that makes the image anew."""
        if not self.image["inputs"]:
            return {"pull": self.image["pinned"]}
        if self.host["proxy"] and self.host["proxy_credentials"]:
            check_keeps_no_proxy(self.blueprint)
        files, ca = self.blueprint.image_files, self._host_spec()["ca"]
        files = trusting(files, public_and_private(ca)) if ca else files
        return {
            "files": {name: base64.b64encode(content).decode() for name, content in files.items()},
            "build_args": build_arguments(self.blueprint, self.inputs),
        }

    def _load(self, archive: Path, checksum: str) -> Result:
        remote = self._remote_archive()
        self._transfer_file(str(archive), remote)
        return self._run({"load": remote, "sha256": checksum})

    def _run(self, job: dict[str, Any]) -> Result:
        login_for = registry(self.inputs) or self.image["pinned"] or job.get("build_args", {}).get("BASE_IMAGE")
        logins = {
            "proxy_credentials": self.host["proxy_credentials"],
            "registry_credentials": self.inputs["image_registry_credentials"],
        }
        arguments = {
            "job": {**job, "image": self.image, "host": self._host_spec(), "login_for": login_for},
            **{name: str(login).strip() for name, login in logins.items() if login},
        }
        result = self.call("nemoclaw_image", arguments)
        if result.get("failed"):
            raise FleetError(f"{result.get('msg')} {result.get('module_stderr', '')}".strip())
        return result

    def _host_spec(self) -> dict[str, Any]:
        """A builder need not run sandboxes, so what they could not do is no fault here."""
        spec = resolve_host({**self.host, "proxy_sandboxes": False}, self.locate)
        return {name: spec[name] for name in ("user", "runtime", "proxy", "no_proxy", "ca")}

    def _take_settings_of(self, builder: str) -> None:
        hostvars = self.variables["hostvars"]
        if builder not in hostvars:
            raise FleetError(f"nemoclaw_image_builder is {builder!r}, which is not in the inventory. Add it there.")
        theirs, ours = hostvars[builder], hostvars[self.variables["inventory_hostname"]]

        def choose(variable: str, current: Any) -> Any:
            """What the inventory gives neither host comes from the play, and holds for both."""
            return theirs.get(variable, None if variable in ours else current)

        own = OPENSHELL.typed(
            {f"openshell_{name}": choose(f"openshell_{name}", self.host[name]) for name in _BUILDERS_OWN}
        )
        self.host = {**self.host, **{name: own[name] for name in _BUILDERS_OWN}}
        login = "image_registry_credentials"
        self.inputs[login] = choose(f"nemoclaw_{login}", self.inputs[login])

    def _is_wanted_elsewhere(self) -> bool:
        """A host on its own is spared the archive. One that has not been planned yet may want it."""
        if any(self.inputs[f"image_{name}"] for name in ("builder", "registry", "archives")):
            return True
        others = set(self.variables["ansible_play_hosts_all"]) - {self.variables["inventory_hostname"]}
        plans = (self.variables["hostvars"][name].get("__nemoclaw_plan") for name in others)
        return any(plan is None or plan.get("host_steps") or "image" in plan.get("steps", []) for plan in plans)

    def _shelf(self, architecture: str) -> Shelf:
        folder = self.inputs["image_archives"] or SourceAccess(cache_dir=self.inputs["blueprint_cache"]).cache / IMAGES
        return Shelf(Path(folder).expanduser().absolute(), self.image["reference"], architecture, registry(self.inputs))

    def _remote_archive(self) -> str:
        return str(self._connection._shell.join_path(self._make_tmp_path(), "image.tar.gz"))

    def _architecture(self) -> str:
        answer = self._low_level_execute_command("uname -m", sudoable=False)
        words = answer["stdout"].split()
        if answer["rc"] or not words or not words[-1].isidentifier():
            raise FleetError(f"Could not ask the host for its architecture: {answer['stderr'].strip()}")
        return str(words[-1])
