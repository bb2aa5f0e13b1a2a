"""Command-line options, generated from the settings and the reader's import options."""

import shlex
from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields
from typing import Any

import click

from ..io.reader import ReadOptions
from ..service.parameter_types import BOOLEAN, format_list
from ..service.settings import FIELD_NAMES, PARAMETERS, Settings, parse_setting


def build_setting_options(names: Collection[str], repeatable: Collection[str]) -> Iterator[click.Parameter]:
    for name in filter(names.__contains__, PARAMETERS):
        parameter, flag = PARAMETERS[name], _format_flag(name)
        description = parameter.description + "; repeatable" * (name in repeatable)
        description += f" [default: {parameter.default}]" * bool(parameter.default)
        choices = "|".join(parameter.type.choices) + "|FILE" * parameter.accepts_file
        metavar = choices if parameter.type.choices else name.split("_")[-1].upper()
        is_switch = parameter.type is BOOLEAN
        yield click.Option(
            [flag + f"/--no-{flag[2:]}" * is_switch, FIELD_NAMES[name]],
            default=None,
            multiple=name in repeatable,
            metavar=None if is_switch else metavar,
            help=description,
        )


def build_read_options() -> Iterator[click.Parameter]:
    for option in fields(ReadOptions):
        is_list, choices = "tuple" in str(option.type), option.metadata.get("choices")
        yield click.Option(
            [_format_flag(option.name)],
            multiple=is_list,
            type=click.Choice(choices) if choices else int if "int" in str(option.type) else str,
            help=f"Reading FILE: {option.metadata['help']}{' Repeatable.' * is_list}",
        )


def parse_settings(values: Mapping[str, Any]) -> Settings:
    """Parse the options' values. `series` and a repeated `method` are left to the command."""
    texts = {name: values.get(field_name) for name, field_name in FIELD_NAMES.items() if name != "series"}
    texts["regressors"] = format_list(texts["regressors"] or ())
    return Settings().with_values(
        {
            name: parse_setting(name, str(text), _format_flag(name), allow_file=True)
            for name, text in texts.items()
            if text is not None and not isinstance(text, tuple)
        }
    )


def parse_read_options(values: Mapping[str, Any]) -> ReadOptions:
    names = (option.name for option in fields(ReadOptions))
    return ReadOptions(**{name: None if values[name] == () else values[name] for name in names})


def format_read_options(options: Mapping[str, Any]) -> str:
    """Return import options as they are typed."""
    lists = {name: value if isinstance(value, tuple) else (value,) for name, value in options.items()}
    pairs = ((_format_flag(name), str(value)) for name, values in lists.items() for value in values)
    return " ".join(map(shlex.join, pairs))


def _format_flag(name: str) -> str:
    return "--" + name.replace("_", "-")
