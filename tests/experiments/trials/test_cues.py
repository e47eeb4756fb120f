"""Cues that take their place, size and colour from the reference, and whether they show."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from analysis.report.study.cues import describe_cues
from experiments.lab.readiness import FAILED, NOTE, OK
from experiments.lab.readiness.cues import check_images_and_cues
from experiments.protocol.files import parse_protocol, read_whole_protocol
from experiments.report.protocol_facts import gather_protocol_facts
from experiments.study.folder import Study
from experiments.trials.model import PLAN
from highlighter import load_recording
from highlighter.cueing.settings import VariedCue
from highlighter.display.base import Picture, Scene
from highlighter.geometry import Screen
from highlighter.replay.scenes import draw_scene

PATH_PX = [(100, 100), (400, 100), (400, 300), (100, 300)]
RED, BLUE = (255, 0, 0), (0, 0, 255)
BY_NOTE = '[cue]\ncolour_by = "note"\ncolours = { Concern = [255, 0, 0], "" = [0, 0, 255] }\n'
RAMP = "ramp = [{ value = 200, rgb = [0, 0, 255] }, { value = 600, rgb = [255, 0, 0] }]\n"
STAGE = "[[phases.training.stages]]\n"
LANDMARKS = {"core": [(110, 290)], "delta": [(20, 20)], "minutia": [(250, 200), (395, 105)]}


@pytest.fixture
def new(cli, tmp_path):
    """Run `new` on three striped images, which an expert and a novice viewed along `PATH_PX`."""
    images = tmp_path / "images"
    images.mkdir()
    stripes = np.tile(np.rint(150 + 50 * np.sin(np.arange(500) / 2)).astype(np.uint8), (400, 1))
    for shift, name in enumerate("abc"):
        Image.fromarray(stripes + shift).save(images / f"{name}.png")
    marks = [(n, kind, *at) for n in "abc" for kind, each in LANDMARKS.items() for at in each]
    marks.append(("a", "scar", 9, 9))
    table = pd.DataFrame(marks, columns=["stimulus", "kind", "x", "y"])
    table.to_csv(images / "landmarks.csv", index=False)
    path = list(zip(PATH_PX, (100, 300, 600, 900), ("", "concern", "CONCERN", ""), strict=True))
    rows = [
        (g, g, n, *at, *rest) for g in ("expert", "novice") for n in "abc" for at, *rest in path
    ]

    def run(settings="", base="quick", more_rows=()):
        columns = "observer", "group", "stimulus", "x", "y", "duration_ms", "note"
        pd.DataFrame([*rows, *more_rows], columns=columns).to_csv(tmp_path / "r.csv", index=False)
        (tmp_path / "p.toml").write_text(f'based_on = "{base}"\n{settings}', encoding="utf-8")
        files = "--protocol", tmp_path / "p.toml", "--reference", tmp_path / "r.csv"
        result = cli("new", tmp_path / "study", "--images", images, *files)
        result.study = Study(tmp_path / "study")
        return result

    return run


def first_scene(study, stage=None, shown_on="a"):
    return study.planner.cues.make_scene(
        study.planner.pictures[shown_on]["image"],
        stage,
        study.protocol.conditions[0],
        "expert",
        "a",
    )


@pytest.mark.parametrize("name", ["contrast", "spread", "colour", "progressive", "overlay"])
def test_each_example_goes_from_new_to_a_replay(new, cli, name):
    brief = 'steps = [{ show = "image", duration_ms = 500 }]'
    settings = f"[sets]\ntrained = 1\ntransfer = 1\n[phases.pre]\n{brief}\n[phases.post]\n{brief}"
    study = new(settings, base=name).study
    assert [check.status for check in check_images_and_cues(study)] == [OK] * 3
    assert cli("simulate", study.folder, "--participants", 1).status == 0
    (path,) = study.list_recordings()
    recording = load_recording(path)
    assert PLAN.validate_json(recording.session["plan"]) == study.planner.compile_trials(
        study.planner.assigner.assign(0)
    )
    events = recording.events["event"].value_counts()
    assert events["cue_shown"] == (2 * (1 + 2 + 4 + 4) if name == "progressive" else 8 * 4)
    assert events["cue_hit"] > 0.8 * events["cue_shown"]
    assert json.loads(cli("replay", path, "--width-px", 400, "--json").out)["phase"] == "training"


def test_a_spread_cue_has_the_sd_of_the_experts_fixations_within_its_bounds(new):
    rng, px_per_deg = np.random.default_rng(0), Screen().px_per_deg
    scatters = [
        ("expert", rng.normal(PATH_PX[0], 0.6 * px_per_deg, (300, 2))),
        ("expert", rng.normal(PATH_PX[1], 0.1 * px_per_deg, (50, 2))),
        ("expert", np.add(PATH_PX[2], [(-95, 0), (95, 0), (0, -95), (0, 95)] * 5)),
        ("novice", rng.normal(PATH_PX[3], 0.6 * px_per_deg, (50, 2))),
    ]
    rows = [(f"{g}2", g, "a", x, y, 200, "") for g, points in scatters for x, y in points]
    study = new('[cue]\nsize = "spread"', more_rows=rows).study
    assert first_scene(study).cue.sds_deg == pytest.approx((0.6, 0.25, 1.25, 0.25), abs=0.03)
    assert first_scene(study, shown_on="b").cue == first_scene(study).cue


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (BY_NOTE, (BLUE, RED, RED, BLUE)),
        (f'[cue]\ncolour_by = "duration_ms"\n{RAMP}', (BLUE, (64, 0, 191), RED, RED)),
    ],
)
def test_colours_come_from_a_column(new, settings, expected):
    assert first_scene(new(settings).study).cue.colours_rgb == expected


def test_a_replay_draws_each_cue_in_its_own_size_and_colour():
    cue = VariedCue(sds_deg=(0.25, 1), colours_rgb=(RED, BLUE))
    scene = Scene(Picture("a", (500, 400)), cues_px=((250, 200),) * 2, cue=cue)
    screen = Screen().resize((500, 400))
    for lit, (sd_deg, rgb) in enumerate(zip(cue.sds_deg, cue.colours_rgb, strict=True)):
        shown = np.asarray(draw_scene(scene, lit, screen, {"a": np.full((400, 500), 255, "u1")}))
        assert tuple(shown[200, 250]) == rgb
        width_px = (shown[200, :, 1] < 128).sum()  # At half its height.
        assert width_px == pytest.approx(2.355 * sd_deg * screen.px_per_deg, abs=1.5)


def test_each_stage_has_its_own_source_and_settings(new):
    stages = [
        'source = "landmarks"\nkinds = ["minutia"]\ncount = 1\ncue.colour_rgb = [0, 255, 0]',
        'source = "landmarks"\ncount = 2\ncue = { style = "contrast", sd_deg = 0.5 }',
        'source = "landmarks"\nkinds = ["core", "delta"]\ncue.colour_by = "kind"\n'
        "cue.colours = { core = [255, 0, 0], delta = [0, 0, 255] }",
        "count = 3",
        "",
    ]
    staged = "".join(f"{STAGE}{stage}\n" for stage in stages)
    study = new(f"{BY_NOTE}gap_ms = 90\n[phases.training]\nblocks = 5\n{staged}").study
    trials = study.planner.compile_trials(study.planner.assigner.assign(0))
    scenes = {t.labels.block: s.scene for t in trials for s in t.steps if s.scene.cues_px}
    assert [list(scene.cues_px) for scene in scenes.values()] == [
        [(395, 105)],
        [(395, 105), (110, 290)],
        [(20, 20), (110, 290)],
        PATH_PX[:3],
        PATH_PX,
    ]
    assert scenes[1].cue.at(0).colour_rgb == (0, 255, 0)
    assert (scenes[2].cue.style, scenes[2].cue.sd_deg) == ("contrast", 0.5)
    assert (scenes[3].cue.colours_rgb, scenes[4].cue.colours_rgb) == ((BLUE, RED), (BLUE, RED, RED))
    assert {scene.cue.gap_ms for scene in scenes.values()} == {90}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (BY_NOTE.replace('"note"', '"notes"'), "no such column. Did you mean 'note'"),
        (BY_NOTE.replace('""', "other"), "expert's scanpath on a in the reference has an empty"),
        (f'[cue]\ncolour_by = "note"\n{RAMP}', "needs a number in 'note'"),
        (f"[cue]\n{RAMP}", "name the column in colour_by"),
        (f'[cue]\ncolour_by = "x"\n{RAMP.replace("600", "100")}', "rising value"),
        (BY_NOTE.replace("0, 0, 255", "255, 255, 255"), "white tint"),
        (f'{BY_NOTE}style = "contrast"', "has no colour"),
        ('[cue]\nsize = "spread"\nsd_deg = 2', "half of spread_radius_deg"),
        (f"{STAGE}cue.sd_dig = 1", "stages[1]: 'sd_dig' is not a setting. Did you mean 'sd_deg'"),
        (f"{STAGE}cue.on_ms = 2000", "longer than period_ms"),
        (f'{STAGE}kinds = ["core"]', 'Add source = "landmarks"'),
        (f'{STAGE}source = "landmarks"\nkinds = ["cores"]', "Did you mean 'core'"),
        (f'{STAGE}source = "landmarks"\nkinds = ["scar"]', "there is none on b, c"),
        (f'{BY_NOTE}{STAGE}source = "landmarks"', "a colour_rgb of its own"),
    ],
)
def test_new_refuses_cues_that_cannot_be_made(new, settings, words):
    result = new(settings)
    assert result.status and words in " ".join(result.err.split())
    assert not result.study.folder.exists()


def cue_check(study, paint=lambda image: None):
    image = Image.open(study.images / "a.png").convert("RGB")
    paint(image)
    image.save(study.images / "a.png")
    return list(check_images_and_cues(Study(study.folder)))[-1]


@pytest.mark.parametrize("rgb", [(12, 12, 12), (190, 30, 40)])
def test_a_tint_on_black_or_red_is_refused_and_the_advice_works(new, rgb):
    study = new().study
    check = cue_check(study, lambda image: image.paste(rgb, (0, 0, 500, 400)))
    assert check.status == FAILED and "for a (4 of 4 cues)" in check.detail
    advice = "\n".join(re.search(r"(style = \S+) and (colour_rgb = .*?\])", check.detail).groups())
    study.protocol_path.write_text(f'based_on = "quick"\n[cue]\n{advice}', encoding="utf-8")
    assert cue_check(study).status == OK


def test_a_few_hidden_cues_are_only_noted(new):
    study = new(more_rows=[("e2", "expert", n, 250, 200, 200, "") for n in "ab" * 8]).study
    check = cue_check(study, lambda image: image.paste(0, (80, 80, 120, 120)))
    assert check.status == NOTE and "a (1 of 12 cues)" in check.detail


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (f"[phases.training]\nblocks = 2\n{STAGE}{STAGE}cue.opacity = 0.02", "stages[2] is not"),
        (BY_NOTE.replace("255, 0, 0", "250, 250, 250"), "the colour [250, 250, 250] (6 of 6"),
    ],
)
def test_one_faint_stage_or_one_rare_faint_colour_is_refused(new, settings, words):
    study = new(settings, more_rows=[("e2", "expert", n, 9, 9, 200, "") for n in "abc" * 30]).study
    check = cue_check(study)
    assert check.status == FAILED and words in check.detail


def test_a_swapped_scanpath_is_judged_on_the_image_that_it_is_shown_on(new):
    swapped = 'conditions = [{ name = "c", trainers = "expert", scanpaths = "incongruent" }]'
    study = new(swapped, more_rows=[("expert", "expert", "b", 250, 200, 200, "")]).study
    check = cue_check(study, lambda image: image.paste(0, (230, 180, 270, 220)))
    assert check.status == FAILED and "a (1 of 9 cues)" in check.detail


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("expert", "tint of RGB (255, 0, 0), lit for 300 of every 1000 ms. A cue's SD was 0.25°"),
        ("spread", "within 2.5° of it, kept between 0.25° and 1.25°"),
        ("colour", "coloured by “duration_ms” (RGB (0, 90, 255) at 200,"),
        ("progressive", "blocks 5 to 6 of “training”, cues marked the scanpath's fixations one"),
        ("progressive", "There, a cue's SD was 0.5°. A cue disappeared once"),
    ],
)
def test_the_methods_describe_the_cue(template, name, words):
    assert words in describe_cues(
        gather_protocol_facts(parse_protocol(read_whole_protocol(name), name), template)
    )
