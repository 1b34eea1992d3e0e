"""A small blueprint, and archives of it."""

import io
import tarfile
import zipfile

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.model import Blueprint
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.tree import digest_of

MANIFEST = """\
format: 1
version: 1.2.0
min_openshell_version: 0.0.111
max_openshell_version: 0.0.116
components:
  inference:
    profiles:
      default: {provider_type: openai, endpoint: "https://llm.example.com/v1", model: small}
"""
BASELINE = """\
version: 1
filesystem_policy:
  read_only: [/usr, /lib, /etc, /proc, /var/log, /dev/urandom]
  read_write: [/sandbox, /tmp]
"""
PRESET = """\
preset:
  name: wiki
network_policies:
  wiki:
    endpoints:
      - host: wiki.example.com
        port: 443
        protocol: rest
        enforcement: enforce
        allow_encoded_slash: true
        rules:
          - allow: {method: GET, path: "/pages/**"}
    binaries:
      - path: /usr/bin/curl
"""
FILES = {
    "blueprint.yaml": MANIFEST.encode(),
    "image/Containerfile": b"FROM scratch\n",
    "policies/openclaw-sandbox.yaml": BASELINE.encode(),
    "policies/presets/wiki.yaml": PRESET.encode(),
}
DIGEST = digest_of(FILES)


def blueprint_with(changes=None):
    return Blueprint({**FILES, **{name: text.encode() for name, text in (changes or {}).items()}}, "site")


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def member(name, content=b"", **fields):
    info = tarfile.TarInfo(name)
    info.size = len(content)
    for field, value in fields.items():
        setattr(info, field, value)
    return info, io.BytesIO(content)


def tar_of(*extra, prefix="", compression=""):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as tar:
        for entry in [*(member(prefix + name, content) for name, content in FILES.items()), *extra]:
            tar.addfile(*entry)
    return buffer.getvalue()


def zip_of(*extra, rename=str, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as zipped:
        for name, content in [*((rename(name), content) for name, content in FILES.items()), *extra]:
            zipped.writestr(name, content)
    return buffer.getvalue()
