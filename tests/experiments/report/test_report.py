"""From sessions to the page, through the command."""

import json
import re
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import pytest
from scipy import stats

from analysis.report.blocks import Chart, Report, Section, Table, Text
from analysis.report.writing import write_report
from experiments.protocol.files import remove_novice_trainers
from experiments.report.assembly import write_study_report
from experiments.session.interruptions import Stopped
from experiments.simulation.sessions import simulate_session
from experiments.simulation.viewer import Traits
from experiments.study.folder import Study
from highlighter import InputError
from highlighter.expertise.reference_files import write_reference
from highlighter.recording.model import REAL
from tests.support.browser import opened
from tests.support.layout import check_layout, check_open_page
from tests.support.paths import FIXTURES
from tests.support.studies import make_study, run_with, stop_at

SHORT = """based_on = "roads2016"
sets = { trained = 2, transfer = 2 }
phases.training = { blocks = 2, breaks_after_blocks = [] }
"""


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "short.toml").write_text(SHORT)
    study = make_study(folder / "study", 6, str(folder / "short.toml"), size_px=(840, 525))
    recordings = [simulate_session(study, f"p{number}") for number in range(9)]
    simulate_session(study, "sleepy", traits=replace(Traits(), blinks_per_min=3000))
    simulate_session(study, "gone")
    study.withdrawal_path("gone").write_text("2027-01-02 <b>felt ill</b>")
    return study, write_study_report(study), recordings


def table(study, name):
    return pd.read_csv(study.results / f"tables/{name}.csv")


def test_the_page_opens_offline_with_the_answer_first_and_can_be_printed(reported):
    _, made, _ = reported
    with opened(made.path, 360) as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.locator("header").inner_text().split("\n")[0] == "Simulated participants"
        assert page.locator(".answer").inner_text() == made.summary["answer"]
        assert page.locator("h2").all_inner_texts()[:2] == [
            "Effect of training",
            "Other ways to score",
        ]
        text = page.locator("main").text_content()
        check_open_page(page)
    assert "withdrawn" in text
    assert "felt ill" not in text
    assert "no stimulus has usable gaze both before and after training" in text
    assert " nan" not in text.lower()


def test_each_figure_on_the_page_is_a_file_that_says_it_is_simulated(reported):
    study, made, _ = reported
    named = re.findall(r'data-file="(figures/.*?)"', made.path.read_text("utf-8"))
    assert {"figures/scanpaths.svg", "figures/density_4.svg"} < set(named)
    assert sorted(study.results / name for name in named) == sorted(study.results.glob("figures/*"))
    for name in named:
        assert (
            "Simulated participants" in ElementTree.parse(study.results / name).getroot().itertext()
        )


def test_the_answer_follows_from_the_table_for_jasp(reported):
    study, made, _ = reported
    wide = table(study, "scores_wide").dropna()
    change = wide.filter(like="_post_").mean(axis=1) - wide.filter(like="_pre_").mean(axis=1)
    test = stats.ttest_ind(*(change[wide["condition"] == name] for name in ("expert", "novice")))
    assert made.summary["effect"]["p"] == pytest.approx(test.pvalue)
    assert set(wide["label"]) == {"Simulated participants"}
    assert "Simulated participants" in (study.results / "figures/pre_post.svg").read_text("utf-8")


@pytest.mark.usefixtures("blank_figures")
def test_the_papers_method_and_the_trainer_left_out_stand_beside_it(reported, cli, tmp_path):
    study = Study(shutil.copytree(reported[0].folder, tmp_path / "copy"))
    main = table(study, "other_scorings").query("set == 'all sets'").set_index("scoring")["change"]
    paper = cli("report", study.folder, "--filter", "roads2016", "--model", "roads2016", "--json")
    assert main["The paper's filter and model"] == pytest.approx(
        json.loads(paper.out)["effect"]["change"]
    )
    assert main.nunique() == len(main) == 5


def test_the_training_and_the_methods_come_from_the_recordings(reported):
    study, made, recordings = reported
    cued, events = table(study, "cued_trials").query("observer == 'p0'"), recordings[0].events
    assert cued["cues"].sum() == (events["event"] == "cue_shown").sum()
    assert cued["time_to_hit_ms"].between(200, 600).all()
    methods = " ".join(
        b.text for s in made.report.sections if s.title == "Methods" for b in s.blocks
    )
    for fact in ("both eyes was recorded at 60 Hz", "1920 × 1200 pixels", "on 5 shrinking dots"):
        assert fact in methods
    assert "Chin rest: [not recorded" in methods
    assert (
        "showed a fixation cross for 1 s, then the image until its last cue had disappeared."
    ) in methods


def test_it_works_from_the_first_interrupted_session_on(study_with, cli):
    study = study_with()
    with pytest.raises(Stopped):
        run_with(study, stop_at(500), "first")
    assert json.loads(cli("report", study.folder, "--json").out)["claims_effect"] is False
    run_with(study, lambda devices: devices, "only", REAL)
    result = json.loads(cli("report", study.folder, "--json").out)
    assert (result["participants"], result["claims_effect"]) == (1, False)
    assert "a rehearsal" in (study.results / "tables/excluded_participants.csv").read_text()
    check_layout(study.results / "report.html")


@pytest.mark.parametrize("change", ["experts only", "labels shuffled"])
def test_a_reference_that_gives_no_expertise_is_not_presented_as_if_it_did(study_with, cli, change):
    study = study_with()
    reference = study.reference
    if change == "experts only":
        reference = reference.query("group == 'expert'")
    else:
        is_odd = reference["observer"].str[-1].astype(int) % 2 == 1
        reference = reference.assign(group=is_odd.map({True: "expert", False: "novice"}))
    write_reference(reference, None, study.reference_path)
    study = Study.open(study.folder)
    for code in "ab":
        simulate_session(study, code)
    made = write_study_report(study)
    assert made.summary["measure"] == ("divergence" if change == "experts only" else "llr")
    assert "expertise" not in made.report.answer
    assert any("novices" in note or "does not separate" in note for note in made.report.cautions)


def test_a_study_of_format_1_gets_a_report(cli, tmp_path):
    assert cli("report", shutil.copytree(FIXTURES / "format-1", tmp_path / "study")).status == 0


def test_names_stay_text_in_the_page_a_figure_and_a_spreadsheet(tmp_path):
    names = ["<script>alert(1)</script>", "=1+1", r"$\\frac$", "{{ 7 * 7 }}"]
    blocks = [
        *map(Text, names),
        Table("people", pd.DataFrame({"observer": names, names[0]: 1}), names[0]),
        Chart(
            "bars", lambda figure: figure.subplots().bar(names, 1), '"><script>alert(2)</script>'
        ),
    ]
    path = write_report(Report(names[0], names[0], [Section(names[0], blocks)]), tmp_path)
    with opened(path) as page:
        assert page.locator("td:first-child").all_inner_texts() == names
        assert page.locator("main script, header script").count() == 0
    assert pd.read_csv(tmp_path / "tables/people.csv")["observer"][1] == "'=1+1"


def test_only_an_earlier_report_and_its_own_files_are_replaced(tmp_path):
    def write(name):
        write_report(
            Report("", "", [Section("", [Table(name, pd.DataFrame({"a": [1]}), "")])]), tmp_path
        )

    write("old")
    (tmp_path / "tables/mine.csv").write_text("mine")
    (tmp_path / "report.html").rename(tmp_path / "mailed.html")
    write("new")
    assert sorted(path.name for path in (tmp_path / "tables").iterdir()) == ["mine.csv", "new.csv"]
    (tmp_path / "report.html").write_text("My own page")
    with pytest.raises(InputError, match="not a report that highlighter made"):
        write("new")


@pytest.mark.usefixtures("blank_figures")
def test_the_papers_model_claims_no_expertise_from_a_reference_that_does_not_separate(
    reported, tmp_path
):
    unrun = shutil.ignore_patterns("sessions", "results", "participants.json")
    study = Study(shutil.copytree(reported[0].folder, tmp_path / "copy", ignore=unrun))
    is_swapped = study.reference["observer"].str[-2:].astype(int) <= 5
    is_expert = (study.reference["group"] == "expert") != is_swapped
    groups = is_expert.map({True: "expert", False: "novice"})
    write_reference(study.reference.assign(group=groups), None, study.reference_path)
    study = Study.open(study.folder)
    for code in "abc":
        simulate_session(study, code)
    made = write_study_report(study, "roads2016", "roads2016")
    assert made.summary["measure"] == "llr"
    assert any("not been shown to tell experts" in each for each in made.summary["cautions"])


@pytest.mark.usefixtures("blank_figures")
def test_editing_the_protocol_afterwards_does_not_change_the_test(reported, tmp_path):
    study = Study(shutil.copytree(reported[0].folder, tmp_path / "copy"))
    study.protocol_path.write_text(remove_novice_trainers(study.protocol_text), encoding="utf-8")
    assert write_study_report(Study.open(study.folder)).summary == reported[1].summary
