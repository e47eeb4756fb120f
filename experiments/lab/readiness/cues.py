"""Checks of the images, and of whether every cue shows on them. They need no device."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from experiments.lab.readiness import NOTE, OK, Check, fail
from experiments.lab.readiness.flashing import check_flashing
from experiments.study.folder import Study
from experiments.trials.cue_appearance import choose_appearance
from experiments.trials.cues import CueMarks, StageCues
from highlighter.cueing.patches import draw_unlit
from highlighter.cueing.settings import CueSettings
from highlighter.cueing.style import Pixels, list_styles, load_style
from highlighter.cueing.visibility import MIN_DIFFERENCE, Ground
from highlighter.errors import itemise
from highlighter.sources import PREDICTED

_MAX_SHARE_HIDDEN = 0.1  # Of the cues on one image, or of one colour. A few just time out.
_MOST_SWAPPED = 2000  # Cues on an image. Swapped scanpaths can put any on any, so they are sampled.


@dataclass
class _PlacedCues:
    """An offer's cues on the images that they can appear on."""

    offer: StageCues
    grounds: dict[str, Ground] = field(default_factory=dict)
    colours_rgb: dict[str, NDArray[np.int64]] = field(default_factory=dict)

    def measure_differences(
        self, cue: CueSettings, *, keeps_colours: bool
    ) -> dict[str, NDArray[np.float32]]:
        """Return the cues' colour differences by image, and by colour if there are several."""
        found = {
            name: ground.measure_differences(cue, self.colours_rgb[name] if keeps_colours else ())
            for name, ground in self.grounds.items()
        }
        palette = np.unique(self.offer.cue.palette, axis=0)
        if keeps_colours and len(palette) > 1:
            every = np.concatenate(list(found.values()))
            colours = np.concatenate(list(self.colours_rgb.values()))
            nearest = np.linalg.norm(colours[:, None] - palette, axis=2).argmin(axis=1)
            for index in np.unique(nearest):
                found[f"the colour {palette[index].tolist()}"] = every[nearest == index]
        return found


def check_images_and_cues(study: Study) -> Iterator[Check]:
    """Decode every image, so that no broken one turns up in a session, and try its cues."""
    pool, px_per_deg = sorted(study.planner.assigner.pool), study.manifest.screen.px_per_deg
    seen = [
        _PlacedCues(offer)
        for offer in study.planner.cues.make_all()
        if offer.condition.scanpaths != "none"
    ]
    for name in pool:
        pixels = study.image_files.load(name)
        for each in seen:
            if marks := _collect_marks(study, each.offer, name):
                each.grounds[name] = _sample_ground(pixels, marks, each.offer.cue, px_per_deg)
                each.colours_rgb[name] = marks.colours_rgb
    if unused := sorted(set(study.image_files.sizes_px) - set(pool)):
        doubt = (
            "These images are never shown, because no expert or no novice of the reference viewed "
            f"them: {itemise(unused)}."
        )
        yield Check("Images", NOTE, doubt)
    else:
        yield Check("Images", OK, f"All {len(pool)} images can be read.")
    if seen:
        yield _check_scanpaths(study)
        yield _check_visibility(seen)
        yield from check_flashing([each.offer for each in seen], px_per_deg)


def _sample_ground(pixels: Pixels, marks: CueMarks, cue: CueSettings, px_per_deg: float) -> Ground:
    if radius_deg := cue.disc_radius_deg:
        unlit = draw_unlit(pixels, cue, px_per_deg)
        return Ground(pixels, marks.points_px, radius_deg, px_per_deg, unlit)
    return Ground(pixels, marks.points_px, marks.sds_deg, px_per_deg)


def _collect_marks(study: Study, offer: StageCues, shown_on: str) -> CueMarks | None:
    is_swapped = offer.condition.scanpaths == "incongruent"
    by_size = defaultdict(list)  # Sources of one size are moved together, which is quicker.
    for viewed in offer.marks.values():
        for source, marks in viewed.items() if shown_on in viewed else ():
            if (source != shown_on) == is_swapped:
                by_size[study.image_files.sizes_px[source]].append((source, marks))
    parts = []
    for alike in by_size.values():
        joined = _join_marks([marks for _, marks in alike])
        whole_px = study.planner.scanpaths.move_to_image(joined.points_px, alike[0][0], shown_on)
        parts.append(joined._replace(points_px=whole_px.astype(float)))
    if not parts:
        return None
    joined = _join_marks(parts)
    count = len(joined.sds_deg)
    kept = np.linspace(0, count - 1, min(count, _MOST_SWAPPED) if is_swapped else count).astype(int)
    return CueMarks._make(column[kept] for column in joined)


def _join_marks(parts: list[CueMarks]) -> CueMarks:
    return CueMarks._make(map(np.concatenate, zip(*parts, strict=True)))


def _check_visibility(seen: list[_PlacedCues]) -> Check:
    found = [each.measure_differences(each.offer.cue, keeps_colours=True) for each in seen]
    worst = int(np.argmax([max(_measure_hidden_shares(each).values()) for each in found]))
    offer, shares = seen[worst].offer, _measure_hidden_shares(found[worst])
    names = sorted(filter(shares.__getitem__, shares), key=shares.__getitem__, reverse=True)
    if not names:
        least = min(values.min() for each in found for values in each.values())
        return Check(
            "Cue", OK, f"Every cue is plainly visible (a colour difference of {least:.0f} or more)."
        )
    hidden = (
        f"{name} ({(values < MIN_DIFFERENCE).sum()} of {len(values)} cues)"
        for name in names
        for values in [found[worst][name]]
    )
    text = (
        f"{offer.subject} is not plainly visible "
        f"(a colour difference, ΔE*94, under {MIN_DIFFERENCE:g}) for {itemise(hidden, 4)}."
    )
    if _is_visible_enough(found[worst]):
        then = "be missed" if offer.cue.is_replay else "time out"
        return Check("Cue", NOTE, f"{text} These few cues may {then}.")
    alike = [each for each in seen if each.offer.subject == offer.subject]
    return fail("Cue", f"{text} {_suggest_fix(alike)}")


def _measure_hidden_shares(differences: dict[str, NDArray[np.float32]]) -> dict[str, float]:
    return {name: float(np.mean(each < MIN_DIFFERENCE)) for name, each in differences.items()}


def _is_visible_enough(differences: dict[str, NDArray[np.float32]]) -> bool:
    return max(_measure_hidden_shares(differences).values()) <= _MAX_SHARE_HIDDEN


def _shows_everywhere(cue: CueSettings, seen: list[_PlacedCues], *, keeps_colours: bool) -> bool:
    return all(
        _is_visible_enough(each.measure_differences(cue, keeps_colours=keeps_colours))
        for each in seen
    )


def _suggest_fix(seen: list[_PlacedCues]) -> str:
    """Return advice on a hidden cue. The settings that it names were tried on these cues."""
    cue, where = seen[0].offer.cue, seen[0].offer.place
    for style in list_styles():
        if cue.colour_by and load_style(style).has_colour:
            restyled = cue.model_copy(update={"style": style})
            if _shows_everywhere(restyled, seen, keeps_colours=True):
                return f'These colours are visible with style = "{style}". Set that in {where}.'
    look = choose_appearance([ground for each in seen for ground in each.grounds.values()], cue)
    if not _shows_everywhere(look.apply_to(cue), seen, keeps_colours=False):
        return f"No style or colour is visible at this size and opacity. Raise them in {where}."
    settings = f'style = "{look.style}" and colour_rgb = {list(look.colour_rgb)}'
    if cue.colour_by:
        return f"Choose other colours in {where}. On these images, {settings} would be visible."
    return (
        f"On these images, {settings} ({look.colour_name}) would be visible. Set them in {where}, "
        "and change the instructions if they describe the cue."
    )


def _check_scanpaths(study: Study) -> Check:
    trainers = {
        observer: stimuli
        for group in sorted(set(map(study.protocol.find_cue_group, study.protocol.conditions)))
        for observer, stimuli in study.planner.assigner.trainers[group].items()
    }
    is_model = {name: study.planner.scanpaths.group_of[name] == PREDICTED for name in trainers}
    gaps = []
    for name, seen in trainers.items():  # Real and predicted scanpaths are on different images.
        alike = (each for other, each in trainers.items() if is_model[other] == is_model[name])
        if lacking := set().union(*alike) - seen:
            gaps.append(f"{name} ({len(lacking)})")
    if gaps:
        then = (
            "Another trainer gives the cues on those images."
            if study.protocol.fixed_sets
            else "They give cues only on the other images."
        )
        text = f"Some trainers lack scanpaths on this many images: {itemise(gaps)}. {then}"
        return Check("Scanpaths", NOTE, text)
    if count := sum(is_model.values()):
        return Check(
            "Scanpaths", OK, f"{count} predicted and {len(trainers) - count} real trainers."
        )
    return Check("Scanpaths", OK, f"All {len(trainers)} trainers viewed every cued image.")
