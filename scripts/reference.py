"""Writes docs/reference from the modules' documentation and the roles' argument specs."""

import argparse
import ast
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "docs/reference"
COLLECTION = "nemoclaw.fleet"
NOTICE = "<!-- Written by `make reference` from {source}. Edit that instead. -->"

Fields = dict[str, Any]


def constants(path: Path) -> dict[str, str]:
    """The strings that a Python file assigns to names, read without running it."""
    return {
        node.targets[0].id: node.value.value
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Assign)
        and isinstance(node.targets[0], ast.Name)
        and isinstance(node.value, ast.Constant)
        and isinstance(node.value.value, str)
    }


def listed(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else list(value or [])


def merged(base: Any, own: Any) -> Any:
    if isinstance(base, dict) and isinstance(own, dict):
        return own | {key: merged(value, own[key]) if key in own else value for key, value in base.items()}
    return own + base if isinstance(base, list) and isinstance(own, list) else own


def module_documentation(path: Path) -> Fields:
    """A module's DOCUMENTATION, with its fragments."""
    documentation: Fields = yaml.safe_load(constants(path)["DOCUMENTATION"])
    for fragment in listed(documentation.get("extends_documentation_fragment")):
        name, _, part = fragment.removeprefix(f"{COLLECTION}.").partition(".")
        text = constants(ROOT / f"plugins/doc_fragments/{name}.py")[part.upper() or "DOCUMENTATION"]
        documentation = merged(yaml.safe_load(text), documentation)
    return documentation


def markdown(text: Any) -> str:
    """One line of Markdown from paragraphs in Ansible's markup."""

    def convert(match: re.Match[str]) -> str:
        kind, inner = match[1], re.sub(r"\\(.)", r"\1", match[2])
        if kind == "M" and inner.startswith(COLLECTION):
            return f"[`{inner}`]({inner.rpartition('.')[2]}.md)"
        if kind == "L":
            title, _, address = inner.rpartition(",")
            return f"[{title}]({address.strip()})"
        return {"B": f"**{inner}**", "I": f"*{inner}*", "U": f"<{inner}>"}.get(kind, f"`{inner}`")

    return re.sub(r"\b(RV|[BCEILMOUV])\(((?:\\.|[^)])+)\)", convert, " ".join(" ".join(listed(text)).split()))


def code(value: Any) -> str:
    return f"`{value if isinstance(value, str) and value else json.dumps(value)}`"


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def flattened(fields: Fields, prefix: str = "") -> Iterator[tuple[str, Fields]]:
    for name, field in fields.items():
        yield prefix + name, field
        inner = field.get("suboptions") or field.get("options") or field.get("contains") or {}
        yield from flattened(inner, f"{prefix}{name}.")


def type_of(field: Fields) -> str:
    return str(field.get("type", "str")) + (f" of {field['elements']}" if "elements" in field else "")


def options_table(title: str, options: Fields) -> list[str]:
    rows = [row("Name", "Type", "Default", "Meaning"), "|---|---|---|---|"]
    for name, option in flattened(options):
        default = "required" if option.get("required") else code(option["default"]) if "default" in option else ""
        choices = f" One of {', '.join(map(code, option['choices']))}." if "choices" in option else ""
        rows.append(row(code(name), type_of(option), default, markdown(option.get("description")) + choices))
    return [f"## {title}", "\n".join(rows)] if options else []


def returns_table(returns: Fields) -> list[str]:
    rows = [row("Name", "Type", "When", "Meaning"), "|---|---|---|---|"]
    rows += [
        row(code(name), type_of(field), markdown(field.get("returned")), markdown(field.get("description")))
        for name, field in flattened(returns)
    ]
    return ["## Returns", "\n".join(rows)] if returns else []


def introduction(documentation: Fields) -> list[str]:
    summary = markdown(documentation["short_description"]).rstrip(".") + "."
    return [summary, *map(markdown, listed(documentation.get("description")))]


def module_page(path: Path) -> list[str]:
    documentation, parts = module_documentation(path), constants(path)
    support = [
        f"- {name.replace('_', ' ').capitalize()}: {attribute['support']}. {markdown(attribute.get('details'))}".strip()
        for name, attribute in documentation.get("attributes", {}).items()
        if "support" in attribute
    ]
    notes = [f"- {markdown(note)}" for note in listed(documentation.get("notes"))]
    return [
        f"# Module `{COLLECTION}.{path.stem}`",
        NOTICE.format(source=path.relative_to(ROOT)),
        *introduction(documentation),
        "\n".join(support + notes),
        *options_table("Options", documentation.get("options") or {}),
        *(["## Examples", f"```yaml\n{parts['EXAMPLES'].strip()}\n```"] if parts.get("EXAMPLES", "").strip() else []),
        *returns_table(yaml.safe_load(parts.get("RETURN", "")) or {}),
    ]


def role_page(path: Path) -> list[str]:
    entries = yaml.safe_load(path.read_text())["argument_specs"]
    main = entries.pop("main")
    page = [
        f"# Role `{COLLECTION}.{path.parts[-3]}`",
        NOTICE.format(source=path.relative_to(ROOT)),
        *introduction(main),
        *options_table("Variables", main.get("options", {})),
    ]
    for name, entry in entries.items():
        own = {key: option for key, option in entry.get("options", {}).items() if key not in main.get("options", {})}
        page += [f"## `tasks_from: {name}`", *introduction(entry), *options_table(f"More variables for `{name}`", own)]
    return page


def pages() -> dict[str, str]:
    roles = {
        f"role_{path.parts[-3]}.md": role_page(path) for path in sorted(ROOT.glob("roles/*/meta/argument_specs.yml"))
    }
    modules = {f"{path.stem}.md": module_page(path) for path in sorted(ROOT.glob("plugins/modules/[a-z]*.py"))}
    index = ["# Reference", NOTICE.format(source="the roles and modules")]
    for title, group in (("Roles", roles), ("Modules", modules)):
        links = [f"- [`{name.removeprefix('role_')[:-3]}`]({name}): {page[2]}" for name, page in group.items()]
        index += [f"## {title}", "\n".join(links)]
    return {
        name: "\n\n".join(filter(None, page)) + "\n" for name, page in {"README.md": index, **roles, **modules}.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if a page is out of date")
    check = parser.parse_args().check
    wanted = pages()
    found = {path.name: path.read_text() for path in REFERENCE.glob("*.md")}
    stale = sorted(name for name in {*wanted, *found} if wanted.get(name) != found.get(name))
    if check and stale:
        sys.exit(f"Out of date in docs/reference: {', '.join(stale)}. Run `make reference` and commit the result.")
    REFERENCE.mkdir(parents=True, exist_ok=True)
    for name in stale:
        if name in wanted:
            (REFERENCE / name).write_text(wanted[name])
        else:
            (REFERENCE / name).unlink()


if __name__ == "__main__":
    main()
