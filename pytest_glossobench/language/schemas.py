"""JSON Schemas of configs and cases, for editors.

To bring them up to date: `python -m pytest_glossobench.language.schemas`.
"""

import ast
import inspect
import json
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import ModelSchema

from pytest_glossobench.files.atomic import write_text
from pytest_glossobench.language.cases import DecodeCase, GraphCase, RoundTripCase, Row
from pytest_glossobench.language.config import config_type
from pytest_glossobench.language.config_file import OLD_DATASET, OLD_KEYS

FOLDER = Path(__file__).parents[1] / "schemas"

_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
_OLD = {"deprecated": True, "description": "From glossobench 1.x; it has no effect."}
_TEXT_OR_INTEGER = {"type": ["string", "integer"]}


class _Described(GenerateJsonSchema):
    """Adds the fields' docstrings here, as pydantic's own option would slow every start."""

    def model_schema(self, schema: ModelSchema) -> dict[str, Any]:
        described = super().model_schema(schema)
        for name, text in _docstrings(schema["cls"]).items():
            described["properties"].get(name, {})["description"] = text
        return described

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _docstrings(model: type[BaseModel]) -> dict[str, str]:
    bases = model.__mro__[: model.__mro__.index(BaseModel)]
    own = [each for each in bases if each is not config_type()]  # It has no source.
    classes = [ast.parse(inspect.getsource(each)).body[0] for each in reversed(own)]
    return {
        ast.unparse(field.target): ast.literal_eval(text.value)
        for tree in classes
        for field, text in pairwise(ast.iter_child_nodes(tree))
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }


def schema_files() -> dict[Path, str]:
    schemas = {"config": _config(), "cases": _cases()}
    return {
        FOLDER / f"{name}.schema.json": json.dumps(_DIALECT | schema, indent=2) + "\n"
        for name, schema in schemas.items()
    }


def _config() -> dict[str, Any]:
    schema = config_type().model_json_schema(schema_generator=_Described)
    keys = schema["properties"]
    keys |= dict.fromkeys(OLD_KEYS, _OLD)
    keys["bench_version"]["type"] = ["string", "number"]
    keys["axes"].pop("default", None)
    schema["anyOf"] = [{"required": [key]} for key in (*schema.pop("required"), "pairs")]
    schema["$defs"]["AxisConfig"]["properties"]["dataset"] = _OLD | {"const": OLD_DATASET}
    return schema


def _cases() -> dict[str, Any]:
    """Covers a whole JSON file, and one line of JSON Lines."""
    schema = TypeAdapter[Any](Row | DecodeCase | RoundTripCase | GraphCase).json_schema(
        schema_generator=_Described
    )
    kinds = schema["$defs"]
    del kinds["Source"]
    for kind in (Row, DecodeCase, RoundTripCase, GraphCase):
        fields = kinds[kind.__name__]["properties"]
        del fields["source"]
        fields["id"] = _TEXT_OR_INTEGER | {"description": "Unique among the language's cases."}
    row = kinds["Row"]
    row |= {"required": ["meaning"], "additionalProperties": True}
    del row["properties"]["symbols"], row["properties"]["metadata"]
    row["properties"]["ailang"]["anyOf"].append({"type": "array", "items": _TEXT_OR_INTEGER})
    kinds["Case"] = {"anyOf": schema["anyOf"]}
    case = {"$ref": "#/$defs/Case"}
    array = {"type": "array", "items": case}
    wrapped = {"type": "object", "properties": {"cases": array}, "required": ["cases"]}
    return {"title": "Cases", "$defs": kinds, "anyOf": [array, wrapped, case]}


if __name__ == "__main__":
    for path, text in schema_files().items():
        write_text(path, text)
