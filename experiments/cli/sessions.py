"""`run` and `simulate`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated, Literal

from typer import Option

import experiments
from experiments.cli import options
from experiments.cli.output import format_count, print_result, select_fields
from experiments.cli.participants import list_session_fields
from experiments.simulation import DEFAULT_LEARNING, MOST_PARTICIPANTS
from highlighter.sources import SIMULATED


def run(
    study: options.StudyFolder,
    participant: options.Participant,
    tracker: options.Tracker = None,
    rehearsal: options.Rehearsal = False,
    group: Annotated[
        Literal["expert", "novice"] | None,
        Option(
            case_sensitive=False,
            metavar="GROUP",
            help="If the study records a reference, say whether this person is an expert or a "
            "novice. In a study of diagnoses, a reader counts as a novice without this.",
        ),
    ] = None,
    accept_changes: Annotated[
        bool,
        Option(
            "--accept-changes",
            help="Run the session although the design or the equipment has changed since "
            "earlier sessions.",
        ),
    ] = False,
    early: Annotated[
        bool,
        Option("--early", help="Begin a visit before it is due. The report will mention this."),
    ] = False,
    operator_view: Annotated[
        bool,
        Option(
            help="If there is a second monitor, it shows the participant's gaze to the "
            "operator. Give --no-operator-view to leave it unused."
        ),
    ] = True,
    monitor: options.Monitor = None,
    serial: options.Serial = None,
    licence: options.Licence = None,
    rate_hz: options.Rate = None,
    iohub_config: options.IohubConfig = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Run a session with one participant.

    The recording is saved in the study's folder `sessions`. The same command continues a session
    that was stopped, or starts the next visit. During the session, F2 pauses, F3 calibrates again,
    and Escape stops. The second example is a rehearsal with the mouse.

    Example: highlighter run my-study P01

    Example: highlighter run my-study test1 --tracker mouse
    """
    from experiments.cli.rig_questions import ask_before_session
    from experiments.lab.stated_rig import TrackerChoice
    from experiments.results.judged_sessions import describe_last_visit

    choice = TrackerChoice(
        tracker=tracker, serial=serial, licence=licence, rate_hz=rate_hz, iohub_config=iohub_config
    )
    with redirect_stdout(sys.stderr):  # PsychoPy prints its own messages.
        ask_before_session(study, choice, rehearsal=rehearsal)
        finished = experiments.run_session(
            study,
            participant,
            rehearsal=rehearsal,
            group=group,
            accept_changes=accept_changes,
            early=early,
            operator_view=operator_view,
            monitor=monitor,
            seed=seed,
            **vars(choice),
        )
    print_result(
        as_json, list_session_fields(finished.session), describe_last_visit(finished.session)
    )


def simulate(
    study: options.StudyFolder,
    participants: Annotated[
        int | None,
        Option(
            min=1,
            max=MOST_PARTICIPANTS,
            metavar="N",
            help="Say how many participants to add. Without this, 12 are added for each "
            "condition, or 20 readers in a study of diagnoses.",
        ),
    ] = None,
    learning: Annotated[
        float,
        Option(
            min=0,
            max=1,
            metavar="X",
            help="Say how much they learn from cues and feedback, from 0 (nothing) to 1.",
        ),
    ] = DEFAULT_LEARNING,
    seed: options.Seed = 0,
    until_visit: Annotated[
        int | None,
        Option(
            min=1,
            metavar="N",
            help="Stop after the visit with this number. A later `simulate` continues from there.",
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Add simulated participants, to try a study without people.

    The command writes a recording for each one in the study's folder `sessions`. No window opens.
    Simulated sessions are always labelled, and say nothing about people.

    Example: highlighter simulate my-study --participants 36
    """
    added = experiments.simulate(
        study, participants=participants, learning=learning, seed=seed, until_visit=until_visit
    )
    fields = {"study": added.study, "source": SIMULATED} | select_fields(
        added, "participants", "learning"
    )
    extent = f", up to the end of visit {until_visit}" if until_visit else ""
    count = format_count(len(added.participants), "simulated session")
    lines = [f"Added {count} to {added.sessions}{extent}."]
    if added.planted is not None:
        fields["planted"] = added.planted
        lines.append("These weak clusters were built into the simulated readers:")
        lines += [f"  {code}: {', '.join(weak)}" for code, weak in added.planted.items() if weak]
    print_result(as_json, fields, "\n".join(lines))
