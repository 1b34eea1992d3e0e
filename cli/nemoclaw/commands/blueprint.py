"""`nemoclaw blueprint`: write, check, pin, ship and compare blueprints. None of it needs a host."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint import authoring, changes
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.model import Blueprint
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.sources import SourceAccess, read_source
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.tree import digest_of

_COLOURS = {"+": "green", "-": "red"}


def with_source_access(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that reach a remote source, and passes them on as `access`."""

    @click.option("--ca-file", metavar="FILE", help="The private CA that signed the source's certificate.")
    @click.option("--proxy", metavar="URL", help="The proxy to reach the source through.  [default: $HTTPS_PROXY]")
    @functools.wraps(command)
    def wrapped(ca_file: str | None, proxy: str | None, **arguments: Any) -> None:
        # Not an option, as other users can read a command line.
        token = os.environ.get("NEMOCLAW_BLUEPRINT_TOKEN")
        command(access=SourceAccess(token=token, proxy=proxy, ca_file=ca_file), **arguments)

    return wrapped


def source_named(name: str) -> str | None:
    return None if name == "bundled" else name


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"Warning: {note}", err=True)


def _unverified(source: str, access: SourceAccess) -> Blueprint:
    return Blueprint(read_source(source_named(source), access), source_named(source))


@click.group()
def blueprint() -> None:
    """Write, check, pin, ship and compare blueprints.

    A SOURCE is `bundled`, a folder, a tar or zip archive, an archive's https:// URL, or
    git+https://HOST/REPOSITORY.git@REF. A private one takes its token from NEMOCLAW_BLUEPRINT_TOKEN.
    """


@blueprint.command()
@click.argument("folder", type=click.Path(path_type=Path))
def init(folder: Path) -> None:
    """Start a blueprint in FOLDER, as a copy of the bundled one."""
    authoring.init_blueprint(folder)
    click.echo(f"Wrote {folder}. Edit it, then run `nemoclaw blueprint check {folder}`.")


@blueprint.command()
@click.argument("source", default=".")
@with_source_access
def check(source: str, access: SourceAccess) -> None:
    """List every fault in a blueprint and its presets."""
    checked = _unverified(source, access)
    warn(authoring.check_blueprint(checked))
    click.echo(f"Blueprint {checked.version} can be used. Its digest is {checked.digest}")


@blueprint.command()
@click.argument("source", default=".")
@with_source_access
def digest(source: str, access: SourceAccess) -> None:
    """Print the digest to pin, and nothing else."""
    click.echo(digest_of(read_source(source_named(source), access)))


@blueprint.command()
@click.argument("source", default=".")
@click.option("--output", "-o", type=click.Path(path_type=Path), help="[default: NAME-VERSION.tar.gz]")
@with_source_access
def pack(source: str, output: Path | None, access: SourceAccess) -> None:
    """Write a reproducible .tar.gz, and print its digest."""
    packed = _unverified(source, access)
    folder = Path(source).expanduser()
    output = output or Path(f"{folder.resolve().name if folder.is_dir() else 'blueprint'}-{packed.version}.tar.gz")
    authoring.pack_blueprint(packed, folder, output)
    click.echo(f"Wrote {output}", err=True)
    click.echo(packed.digest)


@blueprint.command()
@click.argument("old")
@click.argument("new")
@with_source_access
def diff(old: str, new: str, access: SourceAccess) -> None:
    """Show the access gained (+) and lost (-) from source OLD to source NEW.

    Exits 1 if the content changed and the version did not.
    """
    before, after = _unverified(old, access), _unverified(new, access)
    click.echo(f"From {before.version} {before.digest}\nTo   {after.version} {after.digest}")
    for heading, lines in (changes.compare_blueprints(before, after) or {"Nothing changes.": []}).items():
        click.secho(f"\n{heading}", bold=True)
        for line in lines:
            click.secho(line, fg=_COLOURS.get(line[0]))
    changes.check_version_moved(before, after)
