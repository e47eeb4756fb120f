import importlib.util
import os
import shutil
import subprocess

import pytest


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
