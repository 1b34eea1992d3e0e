"""Creates a virtual environment with the packages that pyproject.toml lists. Names whatever is missing for that."""

import argparse
import importlib.util
import subprocess
import sys
import tomllib
import venv
from pathlib import Path


def requirements(dev: bool, ansible_core: str) -> list[str]:
    project = tomllib.loads(Path("pyproject.toml").read_text())
    return [
        "--editable=.",  # The `nemoclaw` command, and what the project depends on.
        *(project["dependency-groups"]["dev"] if dev else []),
        *([f"ansible-core=={ansible_core}.*"] if ansible_core else []),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--dev", action="store_true", help="add the test and lint tools")
    parser.add_argument("--ansible-core", default="", help="a release line such as 2.19; default: the newest that fits")
    options = parser.parse_args()

    if not (options.folder / "bin/pip").exists():
        if importlib.util.find_spec("ensurepip") is None:
            sys.exit(
                "Missing: Python's venv module. Install it (Debian, Ubuntu: apt install python3-venv), then retry."
            )
        venv.create(options.folder, symlinks=True, with_pip=True)
    print(f"Installing Python packages into {options.folder} ...", flush=True)
    pip = [options.folder / "bin/python", "-m", "pip", "--quiet", "--disable-pip-version-check", "--no-input"]
    if subprocess.call([*pip, "install", *requirements(options.dev, options.ansible_core)]):
        sys.exit(
            "pip could not install the packages; its reason is above. It needs PyPI, or a mirror in PIP_INDEX_URL. "
            "ansible-core 2.20 needs Python 3.12 and 2.22 needs 3.13: choose one with PYTHON=python3.13."
        )


if __name__ == "__main__":
    main()
