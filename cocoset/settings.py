"""Typed configs, layered from a preset, a user's YAML file and overrides."""

import difflib
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    ValidationError,
    ValidationInfo,
    WrapSerializer,
    model_validator,
)

from cocoset.errors import UserError
from cocoset.formats.pasted_yaml import PastedText

PRESETS = Path(__file__).parent.parent / "configs"

T = TypeVar("T")


class Settings(BaseModel):
    """Base of every config section."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                # The key may be right, and in the wrong section.
                deeper = [dotted for dotted in _dotted_keys(cls) if dotted.endswith(f".{key}")]
                hint = (
                    did_you_mean(str(key), cls.model_fields, cutoff=0.8)
                    or (deeper and f"Did you mean {' or '.join(map(repr, deeper))}?")
                    or did_you_mean(str(key), cls.model_fields)
                    or f"Use {', '.join(cls.model_fields)}."
                )
                raise ValueError(f"unknown key '{key}'. {hint}")
        # A section whose lines are all commented out is null.
        return {} if given is None else given

    def check_names(self) -> None:
        """Refuse names that nothing answers to. This runs plugins, so validation never calls it."""
        for _, value in self:
            if isinstance(value, Settings):
                value.check_names()


S = TypeVar("S", bound=Settings)


def _dotted_keys(kind: type[Settings]) -> Iterator[str]:
    for name, field in kind.model_fields.items():
        yield name
        if isinstance(field.default, Settings):
            yield from (f"{name}.{key}" for key in _dotted_keys(type(field.default)))


def did_you_mean(word: str, options: Iterable[str], cutoff: float = 0.6) -> str:
    """Empty where nothing is close."""
    spellings = {option.lower(): option for option in options}
    close = difflib.get_close_matches(word.lower(), spellings, 1, cutoff)
    return f"Did you mean '{spellings[close[0]]}'?" if close else ""


def check_name(key: str, name: str, known: Collection[str]) -> None:
    """For the names that plugins add to."""
    if name not in known:
        hint = did_you_mean(name, known) or "If it is your own, list its file under `plugins`."
        raise UserError(f"{key} = '{name}': use one of {', '.join(known)}. {hint}")


@dataclass(frozen=True)
class AlsoWritten:
    """Tells the JSON Schema of the short form that a validator takes, given the schema of the full one."""

    short_form: Callable[[dict[str, Any]], dict[str, Any]]

    def __get_pydantic_json_schema__(self, core: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        full = handler(core)
        return {"anyOf": [full, self.short_form(full)]}


def suggesting(names: Iterable[str]) -> AlsoWritten:
    """Offers these in an editor, for a key that takes other words too."""
    return AlsoWritten(lambda _: {"enum": list(names)})


def _ordered(span: tuple[Any, Any]) -> tuple[Any, Any]:
    if span[0] > span[1]:
        raise ValueError("write a range as [lowest, highest]")
    return span


def _resolved(path: Path, info: ValidationInfo) -> Path:
    # Path.expanduser raises on a `~name` that is no user's.
    return Path(info.context or "", os.path.expanduser(path)).absolute()  # noqa: PTH111


Span = Annotated[
    tuple[T, T],
    BeforeValidator(lambda given: (given, given) if isinstance(given, int | float | str) else given),
    AfterValidator(_ordered),
    AlsoWritten(lambda pair: pair.get("items") or pair["prefixItems"][0]),
]
"""An inclusive range, written [lowest, highest] or as one number."""
Listed = Annotated[
    list[T],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
    AlsoWritten(lambda items: {"type": "string", "allOf": [items["items"]]}),
]
"""A list, whose brackets may be left out around one word."""
UserPath = Annotated[Path, AfterValidator(_resolved)]
"""A path relative to the config file that holds it, or else to the working folder."""
Switchable = Annotated[
    T | None,
    BeforeValidator(
        lambda given: None if given is False else {} if given is True or given is None else given
    ),
    WrapSerializer(lambda section, dump: False if section is None else dump(section)),
    AlsoWritten(lambda _: {"type": "boolean"}),
]
"""A section that `false` turns off."""
PATH_ENTRY = (
    BeforeValidator(lambda given: {"path": given} if isinstance(given, str | Path) else given),
    AlsoWritten(lambda _: {"type": "string", "format": "path"}),
)
"""For a section that may be written as its `path` alone."""
Share = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]


def find_presets(command: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted((PRESETS / command).glob("*.yaml"))}


def load_settings(
    kind: type[S], command: str, source: str | Path | None, default: str, overrides: Mapping[str, Any]
) -> S:
    """Layer `overrides` (dotted keys) over `source`, a YAML file or a preset's name.

    Presets lie in configs/COMMAND. A file starts from the one that its `preset` key names, or `default`.
    This runs the config's plugins, so a config that is stored in a dataset or a run goes to `validate`.
    """
    presets = find_presets(command)
    name = str(source or default)
    path = presets.get(name.lower(), Path(name))
    if not path.is_file():
        hint = did_you_mean(name, presets)
        raise UserError(
            f"{name} is neither a config file nor a preset ({', '.join(presets)}). {hint}".strip()
        )

    def layered(file: Path) -> dict[str, Any]:
        values = _read_yaml(file)
        for key in values.keys() - {"preset", *kind.model_fields}:
            if hint := did_you_mean(str(key), ["preset"], cutoff=0.8):
                raise UserError(f"{file}: unknown key '{key}'. {hint}")
        base = str(values.pop("preset", "" if file in presets.values() else default)).lower()
        if base and base not in presets:
            raise UserError(f"{file}: preset: '{base}' is not one of {', '.join(presets)}.")
        return _merged(layered(presets[base]), values) if base else values

    values = validate(kind, layered(path), str(path), path.parent).model_dump(exclude_unset=True)
    config = validate(kind, overridden(values, overrides), "options")
    config.check_names()
    return config


def overridden(values: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    for dotted, value in overrides.items():
        for key in reversed(dotted.split(".")):
            value = {key: value}
        values = _merged(values, value)
    return values


def validate(kind: type[S], values: Mapping[str, Any], origin: str, folder: Path | None = None) -> S:
    try:
        return kind.model_validate(values, context=folder)
    except ValidationError as error:
        raise UserError(describe(error, origin)) from None


def describe(error: ValidationError, origin: str) -> str:
    """The first few faults, each with its key and value."""
    lines = []
    for fault in [each for each in error.errors() if each["type"] != "default_factory_not_called"][:5]:
        key = ".".join(map(str, fault["loc"]))
        if not isinstance(fault["input"], dict | bytes):
            key += f" = {fault['input']!r:.80}"
        lines.append(": ".join(filter(None, [origin, key, fault["msg"].removeprefix("Value error, ")])))
    return "\n".join(lines)


def parse_assignments(assignments: Iterable[str], **flags: Any) -> dict[str, Any]:
    """Turn `--set KEY=VALUE` options, whose values are YAML, and the flags that were given into overrides."""
    overrides = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not value.strip():
            raise UserError(f"--set {assignment}: write KEY=VALUE.")
        try:
            overrides[key.strip()] = yaml.load(value, _Loader)
        except (ValueError, yaml.YAMLError) as error:
            raise UserError(f"--set {assignment}: the value is not YAML: {error}") from None
    return overrides | {key: value for key, value in flags.items() if value is not None}


class _Loader(yaml.SafeLoader, PastedText):
    """PyYAML keeps the last of two equal keys, and reads the name 0042 as 34. This does neither."""

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        value = super().construct_object(node, deep)
        # Pydantic makes a number of the text where one is wanted.
        return node.value if type(value) in (int, float) and str(value) != node.value else value

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' is set twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            values = yaml.load(file, _Loader) or {}
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise UserError(f"{path} cannot be read as UTF-8 YAML: {error}") from None
    if not isinstance(values, dict):
        raise UserError(f"{path} must hold `key: value` lines.")
    return values


def _merged(base: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping | None) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value or {}) if nested else value
    return merged
