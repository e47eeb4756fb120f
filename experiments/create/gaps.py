"""Notes on what a new study will not show, train or score, though it can be run."""

from experiments.study.folder import Study
from highlighter.errors import itemise
from highlighter.expertise.reference import NOVICE
from highlighter.notes import notes_for
from highlighter.sources import PREDICTED

add_note = notes_for(__name__)


def note_gaps(study: Study) -> None:
    if absent := [
        name for name in study.protocol.primary_phases if name not in study.protocol.phases
    ]:
        add_note(
            f"No change can be tested, since there is no {itemise(absent)} among the protocol's "
            "phases. Add a test before and after the training, or name two phases in [primary]."
        )
    assigner = study.planner.assigner
    if unused := sorted(set(study.stimuli["stimulus"]) - assigner.pool):
        add_note(
            "These images will never be shown, because the reference has no experts' gaze or no "
            f"novices' gaze on them: {itemise(unused)}."
        )
    observers = set(study.reference["observer"])
    if (
        not study.protocol.fixed_sets
        and assigner.real_groups
        and (idle := sorted(observers.difference(*assigner.trainers.values())))
    ):
        add_note(
            f"These observers viewed too few images to give anyone their cues: {itemise(idle)}. "
            "Their gaze is still used for scoring."
        )
    if not assigner.yokes_fully:
        add_note(
            "Some experts and novices viewed too few of the same images. Participants with a "
            "novice's cues will therefore not always get the same images as those with an "
            "expert's cues."
        )
    if study.reference_is_marks:
        add_note(
            "The reference is marks, so no gaze is scored against it. The results will be the "
            "answers and the gaze in the regions. You can add recorded gaze later with "
            "`highlighter replace-reference`."
        )
    elif study.scores_gaze and NOVICE not in set(study.reference["group"]):
        add_note(
            "The reference has no novices. The training works, and its score is the divergence "
            "from the experts' gaze. The scores expertise and LLR need novices too."
        )
    if one_sided := _list_one_sided_sets(study):
        add_note(
            f"All images of the set {itemise(one_sided)} have the same true answer, so d' cannot "
            "be measured on them. Add images that have the other answer."
        )
    if study.protocol.cued_count:
        _note_cueing(study)
    if study.protocol.has_predicted_cues:
        _note_prediction(study)


def _note_cueing(study: Study) -> None:
    protocol = study.protocol
    if cut := study.planner.scanpaths.cut_count:
        has_replay = any(map(protocol.replays, protocol.conditions))
        alike = " A replay ends there too." if has_replay else ""
        add_note(
            f"{cut} scanpaths are longer than the protocol's max_cues, so only their first "
            f"{protocol.max_cues} fixations are cued.{alike}"
        )
    treatment = protocol.primary.treatment
    for control in protocol.conditions:
        setters = [each.name for each in protocol.list_pace_setters(control)]
        is_compared = treatment and protocol.primary.control in (None, control.name)
        if is_compared and setters and treatment not in (*setters, control.name):
            add_note(
                f"The condition '{control.name}' sees each image for as long as the condition "
                f"{itemise(setters)} does, which is not the treatment. To match the treatment's "
                f'time, give it paced_by = "{treatment}".'
            )


def _note_prediction(study: Study) -> None:
    protocol = study.protocol
    tested = {name for test in protocol.test_phases for name in protocol.phases[test].sets}
    if both := [name for name in protocol.cued_sets if name in tested]:
        add_note(
            f"The tests show the set {itemise(both)}, and gaze on an image with a predicted "
            "scanpath cannot be scored against the experts'. Take that set out of the tests, "
            "unless you want its answers or regions."
        )
    if study.planner.assigner.real_groups and not protocol.primary.treatment:
        add_note(
            "Some conditions have real scanpaths and some predicted ones, on other images. Say in "
            "[primary] which treatment and control are to be compared."
        )
    cued = [name for name, phase in protocol.phases.items() if phase.is_cued]
    for each in protocol.conditions:
        has_texts = each.instructions is not None or set(cued) <= set(each.phases)
        if each.scanpaths == PREDICTED and not has_texts:
            add_note(
                f"Participants in the condition '{each.name}' will read a standard English text "
                "before their cues. The phase's instructions are not shown, because they may say "
                "that an expert looked there. To choose the text, give the condition its own "
                "instructions."
            )


def _list_one_sided_sets(study: Study) -> list[str]:
    """Return the first participant's judged sets whose stimuli all have the same true answer."""
    if not study.truths or study.manifest.plan:
        return []
    phases = study.protocol.phases.values()
    judged = {name for phase in phases if phase.is_judged or phase.is_rated for name in phase.sets}
    return [
        name
        for name, stimuli in study.planner.assigner.assign(0).sets.items()
        if name in judged and len({study.truths.get(each) for each in stimuli}) == 1
    ]
