import gc
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace

# Before NumPy loads. Other tests use the other cores, so its threads would only spin.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from experiments.cli import main
from experiments.protocol.files import read_whole_protocol
from experiments.study.folder import Study
from tests.support.paths import ROOT
from tests.support.studies import make_study

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# A shell starts background jobs with Ctrl-C ignored, and our children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# With every test's imports in memory, a full pass takes long, and by default one follows a session.
gc.set_threshold(200_000)


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout, which may not be redistributed."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the shared data is absent")
    return folder


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """A study of the paper's design, on images that are quick to make."""
    return make_study(tmp_path_factory.mktemp("template") / "study", count=28)


@pytest.fixture(scope="session")
def quick_template(tmp_path_factory):
    """The same with few images, since reading and scoring a reference take time for each."""
    return make_study(tmp_path_factory.mktemp("quick") / "study", 5, "quick")


@pytest.fixture
def study_with(request, tmp_path):
    """Copy a template, with a built-in protocol's name or the text of a protocol file."""

    def copy(protocol="quick", name="study"):
        is_quick = protocol == "quick" or 'based_on = "quick"' in protocol
        template = request.getfixturevalue("quick_template" if is_quick else "template")
        if "\n" in protocol:
            (tmp_path / "own.toml").write_text(protocol, encoding="utf-8")
            protocol = str(tmp_path / "own.toml")
        study = Study(shutil.copytree(template.folder, tmp_path / name))
        study.protocol_path.write_text(read_whole_protocol(protocol), encoding="utf-8")
        return study

    return copy


@pytest.fixture
def blank_figures(monkeypatch):
    """For a test that reads no figure. Each is still filled, but a blank one is saved."""
    from matplotlib.figure import Figure

    save_blank = Figure(figsize=(0.1, 0.1)).savefig
    monkeypatch.setattr(Figure, "savefig", staticmethod(save_blank))


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command in this process, and return its exit status and output."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["highlighter", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return SimpleNamespace(status=ending.value.code, **capsys.readouterr()._asdict())

    return run


@pytest.fixture
def screen():
    """Start a virtual screen of a given size, and return an environment that uses it."""
    if not (
        shutil.which("Xvfb") and shutil.which("xdotool") and importlib.util.find_spec("psychopy")
    ):
        pytest.skip("needs PsychoPy, Xvfb and xdotool")
    servers = []

    def start(width_px, height_px):
        size = f"{width_px}x{height_px}x24"
        command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", size]
        servers.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return os.environ | {"DISPLAY": f":{servers[-1].stdout.readline().strip()}"}

    yield start
    for server in servers:
        server.terminate()
        server.communicate()


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch, request):
    """Keep every test away from the user's cache. The folder is made only if it is used."""
    name = f"cache-{abs(hash(request.node.nodeid))}"
    monkeypatch.setenv("HIGHLIGHTER_CACHE", str(tmp_path_factory.getbasetemp() / name))
