"""The manual's examples, run as they are written."""

import re
import shlex
from pathlib import Path

from experiments.protocol_files import parse_protocol
from experiments.simulation.sessions import simulate_session
from tests.studies import make_study

ROOT = Path(__file__).parents[1]


def examples(language):
    pages = "\n".join(page.read_text(encoding="utf-8") for page in sorted(ROOT.glob("docs/*.md")))
    return [
        text for kind, text in re.findall(r"```(\w*)\n(.*?)```", pages, re.S) if kind == language
    ]


def test_the_scoring_examples_run(cli, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulate_session(make_study(Path("my-study"), protocol="quick"), "sim001")
    assert cli("score", "my-study").status == 0
    (command,) = [text for text in examples("") if text.startswith("highlighter expertise")]
    assert "sim001" in cli(*shlex.split(command)[1:]).out
    for program in examples("python"):
        exec(program, {})
    printed = capsys.readouterr().out
    assert "left_x" in printed
    assert "expertise" in printed


def test_the_protocol_example_is_valid():
    (text,) = examples("toml")
    assert parse_protocol(text, "example").cued_count == 4
