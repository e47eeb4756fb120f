"""The commands of the first tutorial, with fewer images and people, and no window."""

import shlex
from pathlib import Path

import pytest

from tests.support.manual import examples
from tests.support.studies import plain_pair, run_with


@pytest.mark.usefixtures("blank_figures")
def test_the_first_tutorial_leads_to_the_files_that_it_names(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    counts = iter((16, 3))  # The fewest for each of the two protocols.
    monkeypatch.setattr(
        "experiments.create.synthetic.make_synthetic_pairs",
        lambda seed: [plain_pair(number + 1, (640, 400)) for number in range(next(counts))],
    )
    monkeypatch.setattr(
        "experiments.lab.devices.run_in_window",
        lambda study, code, setup, group: run_with(study, lambda same: same, code, setup.source),
    )
    printed = ""
    for command in "".join(examples("sh", "papers-study")).splitlines():
        ran = cli(*shlex.split(command.replace("--participants 36", "--participants 1"))[1:])
        assert ran.status == 0, ran.err
        printed += ran.out

    assert "test1: a mouse session with 8 trials" in printed
    for name in ("reference.csv", "sessions/sim001.h5", "results/scores.csv"):
        assert Path("my-study", name).is_file()
    assert "Simulated participants" in Path("my-study/results/report.html").read_text("utf-8")
