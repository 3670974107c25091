"""A config's JSON Schema: what may be written in its file, short forms included."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from cocoset.settings import Settings, find_presets

Schema = dict[str, Any]


class _ForEditors(GenerateJsonSchema):
    """Keeps to draft 7, which every editor's YAML support reads."""

    def tuple_schema(self, schema: Any) -> Schema:
        array = super().tuple_schema(schema)
        # Each of our tuples holds one type.
        if members := array.pop("prefixItems", None):
            array["items"] = members[0]
        return array

    def model_schema(self, schema: Any) -> Schema:
        # A section whose lines are all commented out is null.
        return super().model_schema(schema) | {"type": ["object", "null"]}

    def default_schema(self, schema: Any) -> Schema:
        """With no default, since a file's preset decides that."""
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def config_schema(kind: type[Settings], command: str) -> Schema:
    schema = kind.model_json_schema(schema_generator=_ForEditors)
    preset = {"description": "The preset that this file changes.", "enum": list(find_presets(command))}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        **schema,
        "title": f"cluttergen {command}",
        "properties": {"preset": preset, **schema["properties"]},
    }
