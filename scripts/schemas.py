"""Writes the editors' JSON Schemas from the shapes that the checks use: `python -m scripts.schemas`."""

import json
from pathlib import Path
from typing import Any

from plugins.module_utils.policy.fields import POLICY
from plugins.module_utils.policy.shapes import ANY_OF, Shape
from plugins.plugin_utils.blueprint.manifest import BLUEPRINT
from plugins.plugin_utils.blueprint.policy_file import PRESET

FOLDER = Path(__file__).parents[1] / "schemas"


def schema_of(shape: Shape) -> dict[str, Any]:
    schema: dict[str, Any] = {"description": shape.doc} if shape.doc else {}
    match shape.kind:
        case "text" | "prose":
            schema |= {"enum": list(shape.choices)} if shape.choices else {"type": "string"}
        case "number":
            schema |= {"type": "integer", "minimum": shape.bounds[0], "maximum": shape.bounds[1]}
        case "flag":
            schema |= {"type": "boolean"}
        case "glob":
            schema |= {"anyOf": [{"type": "string"}, schema_of(ANY_OF)]}
        case "list":
            schema |= {"type": "array", "items": schema_of(shape.item)}
        case "table":
            schema |= {"type": "object", "additionalProperties": schema_of(shape.item)}
        case "record":
            properties = {name: schema_of(field) for name, field in shape.fields.items()}
            schema |= {"type": "object", "additionalProperties": False, "properties": properties}
            schema |= {"required": list(shape.required)} if shape.required else {}
    return schema


def schema_files() -> dict[Path, str]:
    header = {"$schema": "http://json-schema.org/draft-07/schema#", "patternProperties": {r"^(x-|\.)": {}}}
    return {
        FOLDER / f"{name}.schema.json": json.dumps(header | schema_of(shape), indent=1) + "\n"
        for name, shape in {"blueprint": BLUEPRINT, "policy": POLICY, "preset": PRESET}.items()
    }


if __name__ == "__main__":
    for path, text in schema_files().items():
        path.write_text(text)
