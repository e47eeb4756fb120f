"""Whole sessions on the virtual clock, with their recordings, and then scoring them."""

from benchmarks.timing import command_s, show, timed
from experiments.simulation.sessions import simulate_session
from experiments.study import Study


def run(folder):
    study, speeds = Study.open(folder), []
    for code in ("a", "b", "c"):
        wall_s, recording = timed(simulate_session, study, code)
        speeds.append(recording.flips["t_ms"].iloc[-1] / 1000 / wall_s)
    slowest = min(speeds)
    met = show("Full session, slowest of 3 (500 x real time)", f"{slowest:.0f} x", slowest >= 500)
    show("`score`, 3 sessions", f"{command_s('score', folder):.1f} s")
    show("`simulate`, 33 sessions", f"{command_s('simulate', folder, '--participants', 33):.1f} s")
    show("`score`, 36 sessions", f"{command_s('score', folder):.1f} s")
    report_s = command_s("report", folder)
    met &= show("`report`, 36 sessions (under 20 s)", f"{report_s:.1f} s", report_s < 20)
    show("`--help`", f"{command_s('--help'):.2f} s")
    return met
