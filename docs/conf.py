"""Sphinx's settings. The pages are plain Markdown, so what only the site needs is added here."""

import re
import subprocess
import sys

import analysis
import experiments
import highlighter

project = "highlighter"
release = highlighter.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 4
autodoc_typehints = "none"  # The docstrings give the types in words.
napoleon_use_ivar = True
default_role = "code"
smartquotes = False  # They would turn the two hyphens of an option into a dash.
highlight_language = "text"
suppress_warnings = ["misc.highlighting_failure"]  # There is no colouring for CSV.
html_theme = "furo"
html_show_copyright = False
html_copy_source = False


def list_pages(index: str) -> str:
    """Return a sidebar with the pages that the tables of the index list, under its headings."""
    trees = []
    for section in index.split("\n## ")[1:]:
        pages = "\n".join(re.findall(r"^\| \[.*?\]\((.*?)\.md\)", section, re.M))
        trees.append(f"```{{toctree}}\n:hidden:\n:caption: {section.splitlines()[0]}\n{pages}\n```")
    return "\n".join(trees)


def describe_commands(_page: str) -> str:
    typer = [sys.executable, "-X", "utf8", "-m", "typer", "experiments.cli", "utils", "docs"]
    text = subprocess.check_output([*typer, "--name", "highlighter"], encoding="utf-8")
    return text[text.index("\n## ") :]


def describe_functions(_page: str) -> str:
    parts = []
    for package in (experiments, highlighter, analysis):
        parts.append(f"## The package `{package.__name__}`")
        for name in package.__all__:
            parts.append(f"```{{eval-rst}}\n{describe_name(package, name)}\n```")
    return "\n\n".join(parts)


def describe_name(package, name: str) -> str:
    """Return the directives for a class, or for a function and the class of its result."""
    thing, full_name = getattr(package, name), f"{package.__name__}.{name}"
    if isinstance(thing, type):
        return f".. autoclass:: {full_name}\n   :members:"
    text = f".. autofunction:: {full_name}\n"
    result = thing.__annotations__["return"]
    if getattr(result, "__module__", "").startswith(("experiments", "highlighter", "analysis")):
        text += f"\n.. autoclass:: {result.__module__}::{result.__name__}()\n   :no-index:"
    return text


ADDITIONS = {
    "index": list_pages,
    "reference/commands": describe_commands,
    "reference/functions": describe_functions,
}


def complete_page(_app, name: str, source: list[str]) -> None:
    if name in ADDITIONS:
        source[0] += "\n" + ADDITIONS[name](source[0])


def setup(app) -> None:
    app.connect("source-read", complete_page)
