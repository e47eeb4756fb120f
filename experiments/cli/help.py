"""How `--help` is laid out. typer would cut summaries short, break examples, and show types."""

import textwrap
from collections.abc import Iterable
from functools import partial
from typing import Any

from typer import BadParameter
from typer.core import TyperCommand, TyperGroup

_EXAMPLE = "Example: "  # A paragraph that begins so holds one command.
_NAMES_WIDTH = 24

# click's classes are typed as Any, since they come from typer or from click, by typer's version.


class _PlainHelp:
    """Takes a docstring whose first paragraph is one sentence, for the list of commands."""

    def __init__(self, *args: Any, help: str, **settings: Any) -> None:
        self.paragraphs = [" ".join(each.split()) for each in help.split("\n\n")]
        # The manual's site is made from `help`, which is therefore Markdown.
        markdown = "\n\n".join(map(_fence_example, self.paragraphs))
        settings |= {"help": markdown, "short_help": self.paragraphs[0]}
        super().__init__(*args, **settings)

    def format_help_text(self, ctx: Any, formatter: Any) -> None:
        for text in self.paragraphs:
            is_example = text.startswith(_EXAMPLE)
            shown = f"  {text}" if is_example else _wrap(text, formatter.width, "  ", "  ")
            formatter.write(f"\n{shown}\n")


class Group(_PlainHelp, TyperGroup):
    pass


class Command(_PlainHelp, TyperCommand):
    def __init__(self, *args: Any, **settings: Any) -> None:
        super().__init__(*args, **settings)
        parameter: Any
        for parameter in self.params:  # typer takes no class for these, and the site asks them too.
            parameter.get_help_record = partial(_describe_parameter, parameter)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except BadParameter as error:  # Newer versions of typer pass on pydantic's prefix.
            error.message = error.message.removeprefix("Value error, ")
            raise

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        needed = [each for each in self.params if each.required or _is_argument(each)]
        return [*map(_name_in_usage, sorted(needed, key=_is_option)), "[OPTIONS]"]

    def format_usage(self, ctx: Any, formatter: Any) -> None:
        formatter.write(f"Usage: {ctx.command_path} {' '.join(self.collect_usage_pieces(ctx))}\n")

    def format_options(self, ctx: Any, formatter: Any) -> None:
        for title, belongs in (("Arguments", _is_argument), ("Options", _is_option)):
            rows = [each.get_help_record(ctx) for each in filter(belongs, self.get_params(ctx))]
            if rows:
                formatter.write(f"\n{title}:\n")
                for name, text in filter(None, rows):
                    formatter.write(_format_row(name, text, formatter.width))


def list_choices(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} or {last}"


def _fence_example(text: str) -> str:
    command = text.removeprefix(_EXAMPLE)
    return text if command == text else f"Example:\n\n```sh\n{command}\n```"


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def _is_option(parameter: Any) -> bool:
    return not _is_argument(parameter)


def _name_in_usage(parameter: Any) -> str:
    option = "" if _is_argument(parameter) else f"{min(parameter.opts, key=len)} "
    return f"{option}{parameter.metavar}"


def _describe_parameter(parameter: Any, ctx: Any) -> tuple[str, str]:
    name, text = parameter.metavar, parameter.help
    if _is_option(parameter):
        names = ", ".join(sorted(parameter.opts, key=len) + parameter.secondary_opts)
        if parameter.is_flag:
            return names, text
        name = f"{names} {name}"
    if parameter.required:
        return name, text if _is_argument(parameter) else f"{text} This option is required."
    if parameter.show_default and parameter.default is not None:
        return name, f"{text} The default is {parameter.default}."
    return name, text


def _format_row(name: str, text: str, width: int) -> str:
    start, indent = f"  {name}  ".ljust(_NAMES_WIDTH), " " * _NAMES_WIDTH
    if len(start) > _NAMES_WIDTH:
        return f"  {name}\n{_wrap(text, width, indent, indent)}\n"
    return f"{_wrap(text, width, start, indent)}\n"


def _wrap(text: str, width: int, start: str, indent: str) -> str:
    """Wrap a paragraph, but never within an option such as --px-per-deg."""
    return textwrap.fill(
        text, width, initial_indent=start, subsequent_indent=indent, break_on_hyphens=False
    )
