"""The sentences of Methods on how the cues looked, and on what they marked."""

from collections.abc import Iterator, Sequence

from analysis.report.phrases import join_quoted
from analysis.report.study.protocol_facts import CueFacts, CueingFacts, ProtocolFacts, StageFacts
from highlighter.cueing.replaying import MOST_BRIDGED_MS, MOST_LAG_MS
from highlighter.cueing.style import load_style
from highlighter.errors import itemise


def describe_cues(protocol: ProtocolFacts) -> str:
    sentences = []
    for cueing in protocol.cueings:
        own = list(_describe_cueing(cueing, protocol))
        if len(protocol.cueings) > 1:
            names = join_quoted(cueing.conditions)
            own[0] = f"In {names}, {_lower_first(own[0])}"
        sentences += own
    return " ".join(sentences)


def _describe_cueing(cueing: CueingFacts, protocol: ProtocolFacts) -> Iterator[str]:
    """Describe some conditions' usual cue, what each stage's marked, and how those differed."""
    path = "the expert's marks" if protocol.reference_is_marks else "the scanpath's fixations"
    if any(each.is_predicted for each in protocol.conditions):
        path = "the scanpath's points"
    yield from (usual := _list_sentences(cueing.cue))
    if not all(cueing.stages.values()):
        yield f"Cues marked {_describe_scanpath(path, protocol.max_cues)}."
    for phase, stages in cueing.stages.items():
        for blocks, stage in zip(_name_blocks(stages), stages, strict=True):
            yield f"In {blocks} of “{phase}”, cues marked {_describe_places(stage, path)}."
            changed = [each for each in _list_sentences(stage.cue) if each not in usual]
            if changed:
                yield f"There, {_lower_first(' '.join(changed))}"


def _lower_first(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def _name_blocks(stages: Sequence[StageFacts]) -> Iterator[str]:
    last = 0
    for stage in stages:
        first, last = last + 1, last + stage.blocks
        yield f"blocks {first} to {last}" if last > first else f"block {first}"


def _describe_places(stage: StageFacts, path: str) -> str:
    most = stage.most_cues
    if not stage.marks_landmarks:
        return _describe_scanpath(path, most)
    kinds = f" ({' or '.join(stage.landmark_kinds)})" if stage.landmark_kinds else ""
    if most is None:
        return f"the image's landmarks{kinds}"
    which = "the one landmark" if most == 1 else f"up to {most} landmarks"
    return f"{which}{kinds} near which most of {path} lay"


def _describe_scanpath(path: str, most_cues: int | None) -> str:
    limit = f", up to the first {most_cues}" if most_cues else ""
    return f"{path} one at a time and in order{limit}"


def _list_sentences(cue: CueFacts) -> list[str]:
    """Return sentences on the cue's appearance, its size and its timing."""
    settings = cue.settings
    sd, radius = f"{settings.sd_deg:g}°", f"{settings.at(0).hit_radius_deg:g}°"
    if cue.spread_radius_deg:
        radius += f" (plus the amount by which its SD exceeded {sd})"
        sd = (
            f"that of the experts' fixations within {cue.spread_radius_deg:g}° of it, kept "
            f"between {sd} and {cue.max_sd_deg:g}°"
        )
    disc_deg = settings.disc_radius_deg
    opacity = f", at {settings.opacity:.0%} of full strength" if settings.opacity < 1 else ""
    look = f"A cue was a {'round' if disc_deg else 'Gaussian'} {_describe_appearance(cue)}{opacity}"
    size = f"A cue's radius was {disc_deg:g}°." if disc_deg else f"A cue's SD was {sd}."
    hit = f"gaze had been within {radius} of it for {settings.hit_ms:g} ms"
    if cue.replay:
        return [
            f"{look}.",
            size,
            "Cues were replayed without waiting for the participant's gaze (an eye-movement "
            "modelling example).",
            *_describe_replay_times(cue),
            f"A cue counted as followed if {hit}, at the latest {MOST_LAG_MS:g} ms after it "
            "disappeared.",
        ]
    if settings.remove_on_hit:
        first_flash = (
            ", but not before its first flash was over if gaze was already there when it appeared"
        )
    else:
        first_flash = " and its first flash was over"
    return [
        f"{look}, lit for {settings.on_ms:g} of every {settings.period_ms:g} ms.",
        size,
        f"A cue disappeared once {hit}{first_flash}. Otherwise it disappeared after "
        f"{settings.timeout_ms:g} ms. The next cue appeared {settings.gap_ms:g} ms later.",
    ]


def _describe_replay_times(cue: CueFacts) -> Iterator[str]:
    assert cue.replay
    timings, slowdown = cue.replay.timings, cue.replay.slowdown
    pace = "the recorded pace" if slowdown == 1 else f"{slowdown:g} times the recorded times"
    if "onsets" in timings:
        yield (
            f"Each cue appeared at its fixation's onset and stayed for its duration, at {pace}. It "
            f"also stayed through a gap of up to {MOST_BRIDGED_MS:g} ms before the next fixation."
        )
    if "durations" in timings:
        yield (
            "Where no onsets were known, each cue stayed for its fixation's duration and the next "
            f"followed at once, at {pace}."
        )
    if "stated" in timings:
        where = "Where" if len(timings) > 1 else "As"
        yield f"{where} no durations were known, each stayed for {cue.replay.hold_ms:g} ms."


def _describe_appearance(cue: CueFacts) -> str:
    style = load_style(cue.settings.style).in_methods
    if not cue.settings.has_colour:
        return style
    if not cue.colour_by:
        return f"{style} of RGB {cue.settings.colour_rgb}"
    parts = [f"{rgb} for “{name}”" for name, rgb in cue.colours.items()]
    parts += [f"{rgb} at {value:g}" for value, rgb in cue.ramp.items()]
    between = ", and linear in between" if cue.ramp else ""
    return f"{style} coloured by “{cue.colour_by}” (RGB {itemise(parts, 50)}{between})"
