"""Where the cues came from, if they were marks or the study's reference was replaced."""

from collections import Counter

import pandas as pd

from analysis.report.blocks import Block, Section, Table, Text
from analysis.report.numbers import format_count
from analysis.report.study.facts import CueSourceFacts, StudyFacts
from highlighter.expertise.reference import describe_origin
from highlighter.sources import MARKS

_HEADINGS = {"observer": "Participant", "condition": "Condition", "cued_from": "Cued from"}


def report_cue_sources(facts: StudyFacts) -> list[Section]:
    sources, blocks = facts.cue_sources, list[Block]()
    if any(each.origin == MARKS for each in sources):
        blocks.append(
            Text(
                "Cues came from marks: places that an expert clicked, in order, with no eye "
                "tracker. Marks say where an expert thinks that one should look. They are not "
                "gaze, and no gaze is scored against them."
            )
        )
    if replaced := describe_cue_sources(facts):
        rows = [(each.observer, each.condition, _name(each)) for each in sources]
        frame = pd.DataFrame(rows, columns=list(_HEADINGS))
        blocks += [
            Text(replaced),
            Table(
                "cue_sources", frame, "The reference that gave each participant's cues.", _HEADINGS
            ),
        ]
    return [Section("Where the cues came from", blocks)] if blocks else []


def describe_cue_sources(facts: StudyFacts) -> str:
    """Return sentences for Methods, or none if every cue came from the present reference."""
    sources = facts.cue_sources
    if not any(each.earlier for each in sources):
        return ""
    counts = Counter(map(_name, sorted(sources, key=lambda each: (not each.earlier, each.earlier))))
    shares = ", and ".join(
        f"{name} for {format_count(n, 'participant')}" for name, n in counts.items()
    )
    scored = (
        ""
        if facts.validation is None
        else " All participants were scored against the present reference."
    )
    first = (
        " The cues are described here as the first participant saw them." if len(counts) > 1 else ""
    )
    return (
        f"The reference was replaced during the study. The cues came from {shares}.{scored}{first}"
    )


def _name(source: CueSourceFacts) -> str:
    which = f"earlier reference {source.earlier}" if source.earlier else "the present reference"
    kind = "experts' clicked marks" if source.origin == MARKS else describe_origin(source.origin)
    return f"{which} ({kind})"
