"""The commands of docs/tutorials/own-study.md, on a smaller study and with no window."""

import shlex
from pathlib import Path

import pandas as pd
import pytest

from experiments.study.folder import Study
from tests.support.manual import examples
from tests.support.studies import run_with

SMALLER = {
    "--matching 6 --different 2": "--matching 1 --different 1",
    "1920x1080": "640x400",
    "--participants 16": "--participants 4",
    "--participants 12": "--participants 1",
    " = 4": " = 1",
    "5000": "1500",
}


def shrink(text):
    for written, smaller in SMALLER.items():
        text = text.replace(written, smaller)
    return text


@pytest.mark.usefixtures("blank_figures")
def test_a_rehearsed_study_takes_real_observers_and_participants(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in zip(("observers", "training"), examples("toml", "own-study"), strict=True):
        Path(f"{name}.toml").write_text(shrink(text))
    monkeypatch.setattr(
        "experiments.lab.devices.run_in_window",
        lambda study, code, setup, group: run_with(
            study, lambda devices: devices, code, setup.source, group
        ),
    )
    for command in "".join(examples("sh", "own-study")).splitlines():
        if not command.startswith("highlighter check"):  # It needs a tracker.
            ran = cli(*shlex.split(shrink(command))[1:])
            assert ran.status == 0, ran.err

    assert set(Study.open(Path("my-study")).reference["observer"]) == {"E01", "N01"}
    assert set(pd.read_csv("my-study/results/scores.csv")["observer"]) == {"P01"}
