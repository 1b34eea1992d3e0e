"""`nemoclaw policy render`: the policy that a host would get, from the role's own code."""

from __future__ import annotations

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.policy.access import access_lines
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.load import load_blueprint
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.render import render_policy
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.sources import SourceAccess
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.yaml_file import as_yaml

from .blueprint import source_named, warn, with_source_access


@click.command()
@click.option("--blueprint", "source", metavar="SOURCE", default="bundled", show_default=True, help="The blueprint.")
@click.option("--digest", metavar="sha256:HEX", help="Its digest. Needed for any but the bundled one.")
@click.option("--preset", "presets", metavar="NAME_OR_FILE", multiple=True, help="A preset to add. Repeatable.")
@click.option("--never-allow", metavar="HOST", multiple=True, help="A host or pattern to keep closed. Repeatable.")
@click.option("--explain", is_flag=True, help="Print one line for each grant, not YAML.")
@with_source_access
def render(
    source: str,
    digest: str | None,
    presets: tuple[str, ...],
    never_allow: tuple[str, ...],
    explain: bool,
    access: SourceAccess,
) -> None:
    """Print the policy that a host would get, or every fault with its file, line and rule. It needs no host."""
    blueprint = load_blueprint(source_named(source), digest, access)
    rendered = render_policy(blueprint, presets, never_allow)
    warn(blueprint.notes + rendered.notes)
    click.echo("\n".join(access_lines(rendered.policy)) if explain else as_yaml(rendered.policy).rstrip("\n"))
