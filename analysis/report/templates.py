"""The templates of pages. They escape all text."""

import re

import jinja2
from markupsafe import Markup, escape


def make_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"prose": _mark_code, "breakable": _allow_breaks}
    return environment


def _mark_code(text: str) -> Markup:
    """Set what stands between backticks as code. The terminal prints the same sentences."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _allow_breaks(heading: str) -> Markup:
    return Markup("_<wbr>").join(heading.split("_"))
