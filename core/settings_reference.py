"""Describes every setting twice: as docs/settings.md, and as the file that `init` writes.

`python -m stancehouse.settings_reference` prints the page.
"""

import inspect
import json
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from stancehouse.plugins import ENGINES, FEEDS, Registry
from stancehouse.settings import Section, Settings

_COMMENT_WIDTH = 100
_REGISTRIES = {"engines": ENGINES, "sources": FEEDS}
_PAGE_OPENING = """\
# Settings

<!-- `make docs` writes this page from the docstrings in core/settings.py. -->

The settings are in `stancehouse.toml`, in the workspace. All of them are optional, and
`stancehouse init` writes the file with each one commented out. An unknown setting is an error.
`serve` reads `[schedules]`, `[serve]` and `[dashboard]` when it starts. Each run and each page
reads the rest afresh. [Extending stancehouse](extending.md) explains the key `class`.

## The environment

| variable | meaning |
|---|---|
| `STANCEHOUSE_WORKSPACE` | The workspace's folder. |
| `STANCEHOUSE_CACHE` | Where encoders' outputs are cached. The default is your user cache folder. |
| `STANCEHOUSE_MODEL`, `STANCEHOUSE_FETCH__WORKERS`, … | Any setting that the file leaves unset. \
Two underscores separate a table from its key. |
| {keys} | The services' keys. They are never stored or logged. |
| `PREFECT_API_URL` | [Your own Prefect server](serving.md#your-own-prefect-server), in place of \
the built-in one. |
| `HF_HOME` | Where Hugging Face keeps the encoders. |
| `HF_HUB_DOWNLOAD_TIMEOUT` | How long Hugging Face may stay silent before a request is retried or \
given up. The default is 10 seconds. |
"""
_FILE_OPENING = """\
## stancehouse's settings. Every line is optional, and shows its default unless it says otherwise.
## Keys never go here, but in the environment.
"""


class _Setting(NamedTuple):
    """One documented key.

    `value` is in TOML. It is the default or, if that `is_unset`, an example.
    """

    key: str
    value: str
    is_unset: bool
    is_required: bool
    meaning: str


class _Table(NamedTuple):
    """One documented table of the settings.

    `name` may end in NAME, for which `example_name` has one. `choices` are our classes.
    """

    name: str
    example_name: str
    meaning: str
    choices: list[str]
    settings: list[_Setting]


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def _section_of(field: FieldInfo) -> type[Section] | None:
    """The class of a field's table, or of each of its tables. None for a plain setting."""
    for candidate in (field.annotation, *get_args(field.annotation)):
        if inspect.isclass(candidate) and issubclass(candidate, Section):
            return candidate
    return None


def _setting(name: str, field: FieldInfo) -> _Setting:
    is_unset = field.is_required() or field.default is None
    examples = field.examples or [""]
    # These values are written in TOML as they are in JSON.
    value = json.dumps(examples[0] if is_unset else field.default, default=str)
    meaning = _one_line(field.description)
    return _Setting(field.alias or name, value, is_unset, field.is_required(), meaning)


def _plain_settings(model: type[BaseModel]) -> list[_Setting]:
    fields = model.model_fields.items()
    return [_setting(name, field) for name, field in fields if not _section_of(field)]


def _choice(registry: Registry, name: str) -> str:
    """One of our classes, with its defaults, the keys that only it takes, and its secret."""
    ours = registry.shipped(name)
    sentences = [f"`{name}`: {_one_line(ours.__doc__)}"]
    defaults: dict[str, Any] = ours.defaults(Settings.model_construct())
    stated = [f"`{key}={json.dumps(value)}`" for key, value in defaults.items() if value != ""]
    sentences.append(f"Its defaults are {', '.join(stated)}.")
    for setting in _plain_settings(ours.Options):
        if setting.key not in registry.base().Options.model_fields:
            sentences.append(f"It also takes `{setting.key}`. {setting.meaning}".strip())
    if ours.key_variable:
        sentences.append(f"Its key is read from `{ours.key_variable}`.")
    return " ".join(sentences)


def _tables(model: type[BaseModel], prefix: str = "") -> Iterator[_Table]:
    for key, field in model.model_fields.items():
        section = _section_of(field)
        if section is None:
            continue
        name = example_name = f"{prefix}{key}"
        registry = _REGISTRIES.get(name)
        choices = [_choice(registry, one) for one in registry.names()] if registry else []
        if get_origin(field.annotation) is dict and field.examples:
            name, example_name = f"{name}.NAME", f"{name}.{field.examples[0]}"
        meaning = _one_line(field.description)
        yield _Table(name, example_name, meaning, choices, _plain_settings(section))
        yield from _tables(section, f"{name}.")


def _page_rows(settings: list[_Setting]) -> Iterator[str]:
    yield from ("| setting | default | meaning |", "|---|---|---|")
    for setting in settings:
        if setting.is_required:
            default = f"required (example: `{setting.value}`)"
        elif setting.is_unset:
            default = f"unset (example: `{setting.value}`)"
        else:
            default = f"`{setting.value}`"
        yield f"| `{setting.key}` | {default} | {setting.meaning} |"


def page() -> str:
    """The text of docs/settings.md."""
    ours = [
        registry.shipped(name) for registry in _REGISTRIES.values() for name in registry.names()
    ]
    keys = ", ".join(f"`{one.key_variable}`" for one in ours if one.key_variable)
    lines = [_PAGE_OPENING.format(keys=keys), "## Before any table", ""]
    lines += [*_page_rows(_plain_settings(Settings)), ""]
    for table in _tables(Settings):
        lines += [f"## `[{table.name}]`", "", table.meaning, ""]
        if table.choices:
            lines += [*(f"- {choice}" for choice in table.choices), ""]
        lines += [*_page_rows(table.settings), ""]
    return "\n".join(lines)


def _comment(text: str) -> str:
    return textwrap.fill(
        text,
        _COMMENT_WIDTH,
        initial_indent="## ",
        subsequent_indent="## ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def _file_lines(settings: list[_Setting]) -> Iterator[str]:
    for setting in settings:
        remark = " The value is an example." if setting.is_unset else ""
        yield _comment(setting.meaning + remark)
        yield f"# {setting.key} = {setting.value}"


def commented_file() -> str:
    """A stancehouse.toml with every setting commented out."""
    lines = [_FILE_OPENING, *_file_lines(_plain_settings(Settings)), ""]
    for table in _tables(Settings):
        lines += [_comment(table.meaning), *(_comment(f"- {one}") for one in table.choices)]
        lines += [f"# [{table.example_name}]", *_file_lines(table.settings), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    print(page(), end="")
