"""The examples in the manual."""

import re

from tests.support.paths import ROOT


def examples(language, name="*"):
    found = sorted(ROOT.glob(f"docs/**/{name}.md"))
    pages = "\n".join(page.read_text(encoding="utf-8") for page in found)
    return [
        text for kind, text in re.findall(r"```(\w*)\n(.*?)```", pages, re.S) if kind == language
    ]


def example_with(words, language="python"):
    (found,) = [text for text in examples(language) if words in text]
    return found


def examples_with_a_window():
    """These are run in tests/experiments/api/test_own_scripts.py."""
    return [text for text in examples("python") if re.search("GazeCue|record_session", text)]
