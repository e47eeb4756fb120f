"""Ratings, clicks and forms, from the keyboard and the mouse to the results."""

import gzip
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import experiments
from experiments.readers.diagnoses import DiagnosisSources, load_diagnoses
from experiments.session.entries import Entry
from experiments.session.interruptions import Stopped
from experiments.study.folder import Study
from experiments.study.participants import read_register
from highlighter import InputError
from highlighter.display.questions import FormField
from tests.support.asking_studies import PROTOCOL, make_asking_study, run_by_hand
from tests.support.studies import run_with

SECRET = "=q Müller 医生"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return make_asking_study(tmp_path_factory.mktemp("asking"))


@pytest.fixture
def study(made, tmp_path):
    return Study(shutil.copytree(made.folder, tmp_path / "study"))


def answer_all(me):
    hands = me.devices.display
    yield from me.consents()
    yield from me.sees("N: normal")
    yield from me.clicks((350, 300))  # Too early.
    assert hands.pointer_px is None
    yield from me.types("N: normal", "a")
    assert me.scene.wants_click and hands.pointer_px[0] > 500
    yield from me.clicks((299, 300), (500, 300), (400, 249), (400, 350))  # Each just outside.
    yield from me.waits(500)
    yield from me.clicks((499, 250))
    assert hands.pointer_px is None
    yield from me.types("How likely", "6")
    yield from me.types("How likely", "4")
    yield from me.sees("Correct: abnormal")
    yield from me.until(lambda: me.scene.scale)
    assert me.scene.scale.ends == ("Surely normal", "Surely abnormal")
    yield from me.types("How likely", "1")
    yield from me.types("Any comment?", SECRET + "x\b")
    yield from me.presses("f2")  # A pause waits, so that the entry is not lost.
    assert me.text == "Any comment?"  # All that the operator's view is sent.
    yield from me.types("Any comment?", "\r")
    yield from me.sees("is paused")
    yield from me.presses("space")


def test_every_response_is_recorded_with_its_own_time(study):
    recording = run_by_hand(study, answer_all)
    read = load_diagnoses(DiagnosisSources(study.folder), lambda _: None, needs_clusters=False)
    assert read.answers[["response", "rating"]].iloc[0].tolist() == ["abnormal", 4]
    given = recording.responses[recording.responses["asked"] != "key"]
    assert given["asked"].tolist() == ["answer", "click", "rating", "rating"]
    nan = np.nan
    expected = [[nan, nan, nan], [nan, 199, 0], [4, nan, nan], [1, nan, nan]]
    np.testing.assert_array_equal(given[["rating", "click_x", "click_y"]], expected)
    steps = given.merge(recording.steps)
    assert steps["ended_by"].tolist() == ["key", "click", "key", "key"]
    assert steps["rt_ms"].tolist() == (steps["t_ms"] - steps["onset_ms"]).tolist()
    assert 550 < steps["rt_ms"][1] < 700
    assert recording.log["event"].tolist() == ["paused", "pause over"]  # Q did not ask to stop.


def test_typed_text_reaches_the_participants_table_and_nothing_else(study, tmp_path):
    recording = run_by_hand(study, answer_all)
    holders = [
        (name, column)
        for name, table in recording.tables.items()
        for column in table
        if table[column].astype(str).str.contains("Müller").any()
    ]
    assert holders == [("forms", "typed_text")] and "Müller" not in str(recording.session)

    assert "participants.csv" in experiments.score_study(study.folder).files
    (row,) = pd.read_csv(study.results / "participants.csv").to_dict("records")
    person = {"observer": "p", "source": "real", "group": "novice", "condition": "all"}
    assert row == person | {"consent": "yes", "years": 2.5, "comment": f"'{SECRET}"}

    experiments.export_study(study.folder, tmp_path / "bids")
    files = [*study.results.rglob("*.*"), *(tmp_path / "bids").rglob("*.*")]
    contents = {path.name: path.read_bytes() for path in files if path.is_file()}
    contents |= {name: gzip.decompress(contents[name]) for name in contents if ".gz" in name}
    assert [name for name in contents if b"ller" in contents[name]] == ["participants.csv"]
    events = pd.read_csv(next((tmp_path / "bids").rglob("*_events.tsv")), sep="\t")
    assert events["rating"].dropna().tolist() == [4, 1]
    assert events[events["asked"] == "click"][["x", "y"]].to_numpy().tolist() == [[499, 250]]

    experiments.withdraw_participant(study.folder, "p")
    assert not (study.results / "participants.csv").exists()


@pytest.mark.parametrize(
    ("of", "keys", "asked"),
    [
        ("positive", "a 3", ["answer", "click", "rating"]),
        ("positive", "i3", ["answer", "rating"]),
        ("answer", "n3", ["answer", "rating"]),
        ("answer", "i", ["answer"]),
    ],
)
def test_the_answer_decides_what_is_asked_next_and_the_feedback(study, of, keys, asked):
    protocol = PROTOCOL.replace("rating.levels = 5", f'rating.of = "{of}"')
    protocol = protocol.replace('{ show = "text", rated', '{ show = "text", judged')
    study.protocol_path.write_text(protocol, encoding="utf-8")

    def script(me):
        yield from me.consents()
        yield from me.sees("N: normal")
        for key in keys:
            yield from me.types("", key)
        assert me.text.startswith("Correct" if keys[0] == "a" else "Not correct")
        yield from me.types("N: normal", "n")
        yield from me.types("Any comment?", "\r")

    responses = run_by_hand(study, script).responses.query("trial == 4")
    assert responses["asked"].tolist() == asked
    assert responses["click_x"].isna().all()


def test_a_stop_before_the_rating_repeats_the_trial_and_no_question_of_a_form(study):
    def stop(me):
        yield from me.presses("escape", "escape", "y")

    def until_rating(me):
        yield from me.consents()
        yield from me.types("N: normal", "n")
        yield from stop(me)

    def until_comment(me):
        yield from me.types("Press SPACE to go on", " ")
        yield from me.types("N: normal", "n")
        yield from me.types("How likely", "2")
        yield from me.until(lambda: me.scene.scale and not me.scene.picture)
        yield from me.types("How likely", "1")
        yield from me.types("Any comment?", "lost")
        yield from stop(me)

    for script in until_rating, until_comment:
        with pytest.raises(Stopped):
            run_by_hand(study, script)
    recording = run_by_hand(study, lambda me: me.types("Any comment?", "kept\r"))
    assert recording.forms["typed_text"].tolist() == ["", "", "kept"]
    experiments.score_study(study.folder)
    first = pd.read_csv(study.results / "answers.csv").iloc[0]
    assert first[["attempt", "response", "rating"]].tolist() == [1, "normal", 2]


def test_refused_consent_keeps_no_gaze_and_frees_the_place(study, cli):
    def refuse(me):
        yield from me.types("Like this.", " ")
        yield from me.types("Do you agree?", "21\r")
        assert "You will not take part" in me.text

    recording = run_by_hand(study, refuse, has_tracker=True)
    assert recording.samples.empty and recording.calibrations.empty
    assert "p (novice) refused consent." in cli("status", study.folder).out
    with pytest.raises(InputError, match="withdrawn"):
        run_by_hand(study, refuse)

    experiments.withdraw_participant(study.folder, "p", undo=True)  # As after a slip.
    run_by_hand(study, lambda me: me.types("Do you agree?", "1\r"))
    run_by_hand(study, answer_all, "next")
    assert [entry.arrival for entry in read_register(study)] == [0, 0]


def test_the_tracker_is_calibrated_and_recorded_only_after_the_opening_form(study, tmp_path):
    recording = run_with(study, lambda devices: devices)
    assert recording.forms["choice"][0] == "yes"
    consented_ms = recording.forms["t_ms"][1]
    assert recording.calibrations["t_ms"][0] > consented_ms
    assert recording.calibrations["reason"][0] == "start"
    assert consented_ms - 100 < recording.samples["t_ms"].min() < consented_ms + 100
    assert recording.flips["samples_seen"].iloc[-1] <= len(recording.samples)


def test_an_instructions_picture_is_copied_without_tags_and_shown_beside_the_text(study, tmp_path):
    stored = study.folder / "instructions" / "example.jpg.png"
    assert b"patient" not in stored.read_bytes()
    run_by_hand(study, answer_all)
    movie = tmp_path / "first.gif"
    experiments.replay_trial(study.recording_path("p"), trial=1, output=movie)
    red, green, _ = np.moveaxis(np.asarray(Image.open(movie).convert("RGB"))[:600], 2, 0)
    rows, columns = np.nonzero((red > 200) & (green < 50))
    assert (np.ptp(columns) + 1, np.ptp(rows) + 1) == (368, 184) and columns.min() > 400

    stored.unlink()
    with pytest.raises(InputError, match=r"example\.jpg, but there is no"):
        run_by_hand(study, answer_all, "next")
    (other := tmp_path / "other").mkdir()
    with pytest.raises(InputError, match=r"show absent\.png, which is not in"):
        make_asking_study(other, PROTOCOL.replace("example.jpg", "absent.png"))


@pytest.mark.parametrize(
    ("typed", "whole", "number"),
    [
        ("2,5", False, 2.5),
        ("  .5", False, 0.5),
        ("-3", True, -3),
        ("٢٫٥", False, 2.5),  # noqa: RUF001
        ("4x\b2", True, 42),
        ("2000", True, 2000),
        *((typed, False, None) for typed in ("", "2001", "-6", "1e2", "nan", "1,2,3", "1 2", "²")),
        ("1,000", True, None),
    ],
)
def test_only_a_number_in_range_can_be_confirmed(typed, whole, number):
    entry = Entry(FormField("n", "number", "", least=-5, most=2000, whole=whole))
    entry.type(typed + "\r")
    assert (entry.number, entry.is_confirmed) == (number, number is not None)
    assert entry.is_refused == (number is None)
