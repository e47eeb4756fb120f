"""`power`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import experiments
from experiments.cli import options
from experiments.cli.output import print_result, select_fields

if TYPE_CHECKING:
    from experiments.api.power import NeededAtLimit, PowerEstimate, SampleSize
    from experiments.results.pilot import Pilot


def power(
    study: Annotated[
        Path | None,
        Argument(
            metavar="[STUDY]",
            help="This is a study with pilot sessions. Leave it out if you have none.",
        ),
    ] = None,
    effect_size: Annotated[
        float | None,
        Option(
            metavar="D",
            help="Give the effect as Cohen's d, which is the gain divided by the standard "
            "deviation of the participants' changes. 0.5 is medium, and 0.8 is large.",
        ),
    ] = None,
    power: Annotated[
        float,
        Option(
            metavar="P",
            help="Give the chance of finding the effect that you want, such as 0.9 for 90%.",
        ),
    ] = 0.8,
    alpha: Annotated[
        float,
        Option(
            metavar="P",
            help="Give the two-sided level of significance. The reports always use 0.05.",
        ),
    ] = 0.05,
    as_json: options.Json = False,
) -> None:
    """Work out how many participants you need.

    Give a study with pilot sessions, or the size of the effect that you want to find. The command
    prints the number of participants for each condition, and writes no file.

    Example: highlighter power --effect-size 0.8
    """
    found = experiments.estimate_power(study, effect_size=effect_size, power=power, alpha=alpha)
    fields = select_fields(found, "power", "alpha") | {
        "pilot": found.pilot and _list_pilot_fields(found.pilot),
        "between": _list_size_fields(found.between),
        "within": _list_size_fields(found.within),
        "participants_per_condition": found.participants_per_condition,
    }
    print_result(as_json, fields, "\n".join(_describe_estimate(found)))


def _list_pilot_fields(pilot: "Pilot") -> dict[str, object]:
    fields = select_fields(pilot, "sources", "measure", "condition", "n")
    if pilot.control:
        fields |= select_fields(pilot, "control", "n_control")
    return fields | {"between": pilot.between._asdict(), "within": pilot.within._asdict()}


def _list_size_fields(size: "SampleSize") -> dict[str, object]:
    fields = select_fields(size, "effect_size", "needed", "power_with_12", "detectable_with_12")
    if size.low and size.high:
        fields |= {"low": size.low._asdict(), "high": size.high._asdict()}
    return fields


def _describe_estimate(found: "PowerEstimate") -> list[str]:
    lines = [*_describe_pilot(found.pilot), ""] if found.pilot else []
    lines += [
        f"For {100 * found.power:g}% power, in a two-sided test at the level {found.alpha:g}:",
        "",
        "To show that the treatment gains more than the control, which is what the report tests:",
        *_describe_size(found.between),
        "",
        "To show only a change in one condition, which mere exposure to the images can cause:",
        *_describe_size(found.within),
    ]
    if found.between.low:  # Only a pilot's effect has an interval.
        lines += [
            "",
            "A pilot's effect is uncertain, and tends to be too large. Where you can, plan for the",
            "smallest effect that would matter, with --effect-size.",
        ]
    return lines


def _describe_pilot(pilot: "Pilot") -> list[str]:
    lines = [pilot.provenance]
    if not pilot.is_real:
        lines += [f"This pilot is {' and '.join(pilot.sources)}, so it says nothing about people."]
    against = f", against {pilot.n_control} in '{pilot.control}'" if pilot.control else ""
    d, low, high = pilot.between
    lines += [
        f"Pilot: {pilot.n} in '{pilot.condition}'{against}. The gain in {pilot.measure} is "
        f"d = {d:.2f} (95% CI {low:.2f} to {high:.2f})."
    ]
    if pilot.has_answers:
        lines += [
            "The numbers below are for the test of gaze. They are not for the test of answers."
        ]
    if not pilot.control:
        lines += ["The pilot has no control, so one with no gain and the same spread is assumed."]
    return lines


def _describe_size(size: "SampleSize") -> list[str]:
    lines = [f"  {_describe_need(size)}."]
    if size.low and size.high:
        lines += [f"  At the low end of its 95% interval, {_describe_need(size.low)}."]
        lines += [f"  At the high end, {_describe_need(size.high)}."]
    if size.effect_size > 0:
        lines += [f"  With 12 per condition, as in the paper, power is {size.power_with_12:.0%}."]
    return [
        *lines,
        f"  12 per condition are enough if d is at least {size.detectable_with_12:.2f}.",
    ]


def _describe_need(size: "SampleSize | NeededAtLimit") -> str:
    from analysis.training.power import MOST_PER_CONDITION

    if size.effect_size <= 0:
        return f"d = {size.effect_size:.2f} is no gain, so no number of participants would show one"
    needed = f"{size.needed:,}" if size.needed else f"over {MOST_PER_CONDITION:,}"
    return f"d = {size.effect_size:.2f} needs {needed} per condition"
