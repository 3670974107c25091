"""Writes config.md from the config types: ./run python docs/write_config_reference.py"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic_core import PydanticUndefined

from cluttergen.schemas import COMMANDS, config_type
from cocoset.schema import Schema, config_schema
from cocoset.settings import Settings, find_presets, load_settings

PAGE = Path(__file__).with_name("config.md")

_DEFAULT_PRESETS = {"generate": "expo", "distort": "default", "train": "cpu"}
_WORDS = {"string": "text", "boolean": "true/false", "object": "mapping"}
_INTRODUCTION = """\
# Config reference

<!-- Generated from the config types by: ./run python docs/write_config_reference.py -->

A config is YAML. It starts from the preset that its `preset` key names, and `--set KEY=VALUE` changes any \
key, as in `--set camera.fov=50`. Paths are relative to the file. A range is `[lowest, highest]` or one \
number. A list of one word needs no brackets, and an entry that has a `path` may be written as that path \
alone. An unknown key is an error.

For completion in an editor that uses yaml-language-server, save the command's JSON Schema beside the config \
and name it in the first line. `init` does both for `generate`.

```sh
cluttergen schema train > train.schema.json
```

```yaml
# yaml-language-server: $schema=./train.schema.json
preset: cpu
```
"""

Listed = dict[tuple[type, str], str]
"""For each key that has its row, by the class that declares it and its name, a link to that table."""


def reference() -> str:
    lines, listed = [_INTRODUCTION], Listed()
    for command in COMMANDS:
        kind, preset = config_type(command), _DEFAULT_PRESETS.get(command)
        links = ", ".join(f"[`{name}`](../configs/{command}/{name}.yaml)" for name in find_presets(command))
        start = f" A file that names none starts from `{preset}`." if preset else ""
        lines += [f"## {command}", "", f"Presets: {links}.{start}", ""]
        values = load_settings(kind, command, None, preset, {}) if preset else None
        lines += _tables(kind, command, "", values, listed)
    return "\n".join(lines)


def _tables(kind: type[Settings], command: str, prefix: str, preset: Any, listed: Listed) -> Iterator[str]:
    """A section's own keys, then its sections. A key that two sections share is listed in the first."""
    properties = config_schema(kind, command)["properties"]
    title = f"{command}: {prefix}" if prefix else command
    rows, sections, shared = [], [], dict[str, list[str]]()
    for name, field in kind.model_fields.items():
        owner = next(base for base in kind.__mro__ if name in base.__annotations__)
        default = field.get_default(call_default_factory=not field.default_factory_takes_validated_data)
        in_preset = getattr(preset, name, default)
        if (owner, name) in listed:
            differs = _value(in_preset) != _value(default) and not field.is_required()
            note = f" ({_value(in_preset)} in `{_DEFAULT_PRESETS[command]}`)" if differs else ""
            shared.setdefault(listed[owner, name], []).append(f"`{name}`{note}")
            continue
        listed[owner, name] = f"[{title}](#{title.replace(': ', '-').replace('.', '')})"
        shown = "required" if field.is_required() else _value(default)
        if not field.is_required() and (other := _value(in_preset)) != shown:
            shown = f"{shown}; {other} in `{_DEFAULT_PRESETS[command]}`"
        meaning = " ".join((field.description or "").split())
        rows.append(f"| `{name}` | {_form(properties[name])} | {shown} | {meaning} |")
        if section := _section_of(field.annotation):
            sections.append((section, f"{prefix}.{name}".lstrip("."), in_preset))
    if prefix:
        yield from (f"### {title}", "")
    if rows:
        yield from ("| Key | Takes | Default | Meaning |", "|---|---|---|---|", *rows, "")
    for link, names in shared.items():
        yield from (f"{'Also takes' if rows else 'Takes'} {', '.join(names)}, as in {link}.", "")
    for section, dotted, values in sections:
        yield from _tables(section, command, dotted, values if isinstance(values, Settings) else None, listed)


def _section_of(annotation: Any) -> type[Settings] | None:
    if isinstance(annotation, type) and issubclass(annotation, Settings):
        return annotation
    return next(filter(None, map(_section_of, get_args(annotation))), None)


def _value(value: Any) -> str:
    if isinstance(value, Settings):
        return "as below"
    if value in (None, PydanticUndefined, [], {}, ()):
        return "unset"
    return f"`{_yaml(value)}`"


def _yaml(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_yaml, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")


def _form(schema: Schema) -> str:
    """What a key takes, in a few words."""
    if "anyOf" in schema:
        full, *others = [each for each in schema["anyOf"] if each.get("type") != "null"]
        if full.get("maxItems") == 2 and others == [full["items"]]:
            return f"range: {_form(full['items'])}"
        # Of the short forms, only those that add something that the introduction does not say.
        extra = [each for each in others if {"enum", "const"} & each.keys() or each.get("type") == "boolean"]
        return " or ".join(map(_form, [full, *extra])).replace("text or a name", "name")
    if "$ref" in schema:
        return "keys"
    if words := schema.get("enum") or ("const" in schema and [schema["const"]]):
        return ", ".join(f"`{word}`" for word in words) if len(words) < 10 else "a name"
    kind = schema.get("type", "anything")
    if kind == "array":
        count = f"{schema['maxItems']} ×" if "maxItems" in schema else "list:"
        return f"{count} {_form(schema['items'])}".replace("keys", "entries")
    return "path" if schema.get("format") == "path" else _WORDS.get(kind, kind) + _bounds(schema)


def _bounds(schema: Schema) -> str:
    """Less the huge upper bounds that only keep arithmetic finite."""
    if "minimum" in schema and schema.get("maximum", 1e6) < 1e6 and "multipleOf" not in schema:
        return f" from {schema['minimum']:g} to {schema['maximum']:g}"
    signs = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "multipleOf": "in steps of"}
    bounds = [f"{sign} {schema[key]:g}" for key, sign in signs.items() if schema.get(key, 1e6) < 1e6]
    return f" {', '.join(bounds)}" if bounds else ""


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
