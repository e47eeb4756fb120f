"""The manual's examples, run as they are written."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from analysis.readers.simulation import ReaderStudyDesign, simulate_readers
from experiments.protocol.files import parse_protocol, read_whole_protocol
from experiments.simulation.sessions import simulate_session
from tests.support.commands import list_commands, parse_command
from tests.support.manual import examples, examples_with_a_window
from tests.support.paths import ROOT
from tests.support.studies import make_study


@pytest.mark.usefixtures("blank_figures")
def test_the_scoring_examples_run(cli, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulate_session(make_study(Path("my-study"), protocol="quick"), "sim001")
    assert cli("score", "my-study").status == 0
    validate, score = [
        text
        for text in examples("sh", "score-any-gaze")
        if text.startswith("highlighter expertise")
    ]
    assert "separates" in cli(*shlex.split(validate)[1:]).out
    assert "sim001" in cli(*shlex.split(score)[1:]).out
    pd.read_parquet("my-study/reference.samples.parquet").head(2000).to_csv("samples.csv")
    readers = simulate_readers(
        ReaderStudyDesign(readers=4, reads_per_reader=60, images=40, clusters=2)
    )
    readers.diagnoses.to_csv("diagnoses.csv", index=False)
    readers.clusters.to_csv("clusters.csv", index=False)
    for program in examples("python"):
        if program not in examples_with_a_window():
            exec(program, {})
    printed = capsys.readouterr().out
    for words in ("expertise", "duration_ms", "left_x", "no evidence of training", "bias_points"):
        assert words in printed


def test_every_command_in_the_manual_is_one_that_the_program_takes():
    blocks = "".join(examples("sh") + examples(""))
    lines = re.findall(r"^highlighter [a-z-].*", blocks, re.M)
    for line in lines:
        parse_command(line)
    assert len(lines) > 50
    with pytest.raises(Exception, match="No such option"):
        parse_command("highlighter readers plan my-study --colour red")


def test_the_reference_lists_every_command():
    page = (ROOT / "docs/reference/commands.md").read_text(encoding="utf-8")
    listed = {f"highlighter {name}" for name in re.findall(r"\[`([a-z -]+)`\]", page)}
    assert listed == {name for name, it in list_commands().items() if not hasattr(it, "commands")}


def test_the_protocol_examples_are_valid(tmp_path):
    path, protocols = tmp_path / "example.toml", []
    for text in examples("toml"):
        path.write_text(text, encoding="utf-8")
        protocols.append(parse_protocol(read_whole_protocol(str(path)), "example"))
    assert 4 in [protocol.cued_count for protocol in protocols]


def test_every_link_leads_to_a_page_and_a_heading_and_the_index_lists_every_page():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
    texts = {page: page.read_text(encoding="utf-8") for page in pages}
    broken = []
    for page, text in texts.items():
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", text):
            target = (page.parent / name).resolve() if name else page
            headings = re.findall(r"^#+ (.*)", texts.get(target, ""), re.M)
            anchors = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            if not target.exists() or anchor not in ["", *anchors]:
                broken.append(f"{page.relative_to(ROOT)}: {name}#{anchor}")
    assert broken == []
    listed = re.findall(r"^\| \[.*?\]\((.*?)\)", texts[ROOT / "docs/index.md"], re.M)
    assert sorted(ROOT / "docs" / name for name in listed) == sorted(ROOT.glob("docs/*/*.md"))


def test_the_code_names_only_pages_that_exist():
    packages = ("highlighter", "experiments", "analysis", "stimuli", "benchmarks")
    files = [path for name in packages for path in (ROOT / name).rglob("*.*")]
    texts = [path.read_text(encoding="utf-8") for path in files if path.suffix in (".py", ".toml")]
    named = set(re.findall(r"docs/[\w/-]+\.md", "\n".join(texts)))
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_site_builds_and_its_search_finds_what_comes_from_the_code(tmp_path):
    sphinx = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning"]
    built = subprocess.run([*sphinx, ROOT / "docs", tmp_path], capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    commands = (tmp_path / "reference/commands.html").read_text(encoding="utf-8")
    assert 'id="highlighter-readers-plan"' in commands
    index = (tmp_path / "searchindex.js").read_text(encoding="utf-8")
    assert "score_study" in index
    assert "Glossary" in index
