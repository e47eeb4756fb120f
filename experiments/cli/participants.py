"""`status` and `withdraw`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Option

import experiments
from experiments.cli import options
from experiments.cli.output import describe_removal, print_result, select_fields
from experiments.cli.upkeep import list_copy_fields

if TYPE_CHECKING:
    from experiments.results.judged_sessions import JudgedSession

_VISIT_FIELDS = (
    "number",
    "trials_left",
    "due_utc",
    "began_utc",
    "ended_utc",
    "gap_hours",
    "was_early",
)


def status(study: options.StudyFolder, as_json: options.Json = False) -> None:
    """Show how each session went, and who is due for a visit.

    The command says whether the data of each session are good enough to use. It also lists
    unfinished sessions.

    Example: highlighter status my-study
    """
    found = experiments.judge_sessions(study)  # First, so that its workers start early.

    from experiments.results.judged_sessions import JudgedSession, describe_session
    from experiments.results.visit_lines import list_who_is_due
    from experiments.upkeep.second_folder import describe_copy

    sessions, texts, visits = [], [], {}
    for session in found.sessions:
        if isinstance(session, JudgedSession):
            fields, text = list_session_fields(session), describe_session(session)
            if not session.withdrawn:
                visits[session.participant] = session.visits
        else:
            fields, text = select_fields(session, "participant", "error"), session.error
        sessions.append(fields | {"withdrawn": session.withdrawn})
        texts.append(
            f"{text}\nWITHDRAWN, and left out of the results." if session.withdrawn else text
        )
    if due := list_who_is_due(visits):
        texts.append("\n".join(["Visits to come", *due]))
    texts = texts or ["There are no sessions yet."]
    if found.copy:
        texts.append(describe_copy(found.copy))
    fields = {"sessions": sessions, "copy": list_copy_fields(found.copy)}
    print_result(as_json, fields, "\n\n".join(texts))


def list_session_fields(session: "JudgedSession") -> dict[str, object]:
    """Return what --json prints of a session."""
    fields = select_fields(session, "participant", "source", "condition", "reference", "declined")
    verdict = session.verdict
    fields |= {"recording": session.path, **asdict(verdict), "usable": verdict.usable}
    fields["practice"] = [asdict(each) for each in session.practice]
    fields["next_visit"] = session.next_visit and session.next_visit.number
    fields["visits"] = [
        select_fields(visit, *_VISIT_FIELDS)
        | {"usable": own.usable if (own := session.visit_verdicts.get(visit.number)) else None}
        for visit in session.visits
    ]
    return fields


def withdraw(
    study: options.StudyFolder,
    participant: options.Participant,
    reason: Annotated[
        str,
        Option(
            metavar="TEXT",
            show_default=False,
            help="Say why. The reason is saved beside the recording, and appears in no report.",
        ),
    ] = "",
    undo: Annotated[
        bool, Option("--undo", help="Take a withdrawn participant back into the study.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Take a participant out of the results.

    Their recording is kept, but is no longer scored. The next new participant gets their condition
    and their images. Results that are now out of date are removed.

    Example: highlighter withdraw my-study P07 --reason "would not calibrate"
    """
    done = experiments.withdraw_participant(study, participant, reason=reason, undo=undo)
    lines = [
        (
            f"'{done.participant}' is withdrawn. Their recording is kept but not scored. The next "
            "new participant gets their condition and their images."
        )
        if done.withdrawn
        else f"'{done.participant}' is back in the study."
    ]
    if done.removed:
        lines.append(describe_removal(done.removed))
    if done.withdrawn:
        lines.append(
            "Files outside the study may still hold this participant's data. Delete these "
            "yourself if there are any:\n"
            "  - exports, copies of results, and tables written with -o\n"
            "  - reports and movies outside the study\n"
            "  - other PCs' copies of the study, and the second folder's copy\n"
            "  - studies that use this one as their reference"
        )
    print_result(
        as_json, select_fields(done, "participant", "withdrawn", "removed"), "\n".join(lines)
    )
