"""What a frame costs us with recording and the operator's view on, and with a fast tracker."""

import shutil
import time

from benchmarks.baseline import plain_loop
from benchmarks.session import HAS_SDK, metered_session
from benchmarks.timing import apart, show, show_load
from experiments.protocol.files import read_whole_protocol
from experiments.study.folder import Study
from highlighter.display.window import Window
from tests.support.two_monitors import start_two_monitors

_OPERATOR_PX = 1280, 800
_PROTOCOL = """
based_on = "quick"
sets = { trained = 3, transfer = 1 }
calibration.halfway = false
"""
_LOOKS = {  # Each is added to that protocol.
    "tint": "",
    "overlay": 'cue = { style = "overlay", colour_rgb = [0, 255, 255] }',
    "contrast": 'cue = { style = "contrast", sd_deg = 0.6 }',
    "spread, in many colours": """
        [cue]
        size = "spread"
        colour_by = "duration_ms"
        ramp = [{ value = 200, rgb = [0, 90, 255] }, { value = 700, rgb = [255, 0, 0] }]
    """,
    "spotlight, replayed": 'cue = { style = "spotlight", pace = "replay" }',
    "blur, replayed": 'cue = { style = "blur", pace = "replay" }',
}
_OTHERS = {
    "journal": "the journal's thread",
    "operator view": "the threads that feed the operator's view",
    "children": "the process of the operator's view",
    "fake tobii": "the SDK's thread, with the simulated device",
}


def _study(folder, name, settings=""):
    study = Study(shutil.copytree(folder, folder.with_name(name)))
    study.protocol_path.write_text(_PROTOCOL + settings, encoding="utf-8")
    as_new_writes_it = read_whole_protocol(str(study.protocol_path))
    study.protocol_path.write_text(as_new_writes_it, encoding="utf-8")
    return study


def _show_cost(who, figures):
    show(f"{who}: frames, and their rate", "{frames} at {rate_hz:.0f} Hz".format_map(figures))
    for key, what in (("work_ms", "without the flip"), ("whole_ms", "with the flip")):
        show(f"  CPU {what}, median and 99th", "{:.2f} and {:.2f} ms".format(*figures[key]))


def _show_ours(who, figures):
    _show_cost(who, figures)
    shares = figures["shares"]
    assert shares["children"], "The operator's view did not run."
    for name in filter(shares.__contains__, _OTHERS):
        show(f"  CPU of {_OTHERS[name]}", f"{shares[name]:.1%} of a core")


def _session_and_gaps(folder):
    """Add the CPU time of preparing each cued trial, during which the screen is black."""
    prepare, gaps_ms = Window.prepare, []

    def timed_prepare(window, scenes):
        before_s = time.thread_time()
        prepare(window, scenes)
        if any(scene.cues_px for scene in scenes):
            gaps_ms.append(1000 * (time.thread_time() - before_s))

    Window.prepare = timed_prepare
    return metered_session(folder, 60) | {"gap_ms": max(gaps_ms)}


def _looks(folder):
    for number, (name, settings) in enumerate(_LOOKS.items()):
        study = _study(folder, f"look {number}", settings)
        with start_two_monitors(study.manifest.screen.size_px, _OPERATOR_PX) as environment:
            figures = apart(_session_and_gaps, study.folder, environment=environment)
        _show_cost(f"Cue: {name}", figures)
        show("  Most CPU to prepare a trial", f"{figures['gap_ms']:.0f} ms")
        worst_ms, inside = figures["work_ms"][1], figures["slow_work"]["inside"]
        label = "  99th percentile (under 1 ms), slow work inside"
        yield show(label, f"{worst_ms:.2f} ms, {inside}", worst_ms < 1 and not inside)
    show_load()


def run(folder):
    study = _study(folder, "frames")
    with start_two_monitors(study.manifest.screen.size_px, _OPERATOR_PX) as environment:
        ours = apart(metered_session, study.folder, 60, environment=environment)
        _show_ours("Ours, " + ("Tobii SDK" if HAS_SDK else "simulated tracker, no SDK"), ours)
        show_load()
        plain = apart(
            plain_loop, next(iter(study.image_files.paths.values())), environment=environment
        )
    _show_cost("PsychoPy and ioHub", plain)
    show("  CPU of ioHub's server", f"{plain['shares']['children']:.1%} of a core")
    show_load()

    (median_ms, worst_ms), late, slow = ours["work_ms"], ours["flips_late"], ours["slow_work"]
    ratio, events = median_ms / plain["work_ms"][0], plain["events_per_frame"]
    return all(
        [
            show("ioHub's events per frame (they must arrive)", f"{events:.1f}", events > 0.5),
            show("Our median against theirs (at most 0.5)", f"{ratio:.2f}", ratio <= 0.5),
            show("Our 99th percentile (under 1 ms)", f"{worst_ms:.2f} ms", worst_ms < 1),
            show(
                "Cues removed on the flip that the rule names",
                f"{late.count(0)} of {len(late)}",
                bool(late) and not any(late),
            ),
            show(
                "Decodes, uploads and collections inside a trial",
                f"{slow['inside']} of {slow['all']}",
                slow["kinds"] == 3 and not slow["inside"],
            ),
        ]
    )


def run_looks(folder):
    return all([*_looks(folder)])


def run_fast_tracker(folder):
    if not HAS_SDK:
        return show("1200 Hz", "NOT RUN: the Tobii SDK needs Python 3.10")
    study = _study(folder, "fast")
    with start_two_monitors(study.manifest.screen.size_px, _OPERATOR_PX) as environment:
        ours = apart(metered_session, study.folder, 1200, environment=environment)
    _show_ours("Ours, Tobii SDK at 1200 Hz", ours)
    show_load()
    # The last samples are still on their way when the session ends.
    is_whole = ours["calibrations"] > 0 and ours["missing_at_ends_ms"] < 100
    lost = f"{ours['lost']} of {ours['samples']:,}"
    return show("Samples lost at 1200 Hz (none)", lost, is_whole and not ours["lost"])
