"""Refusing a new study whose primary test could never be run."""

from experiments.create.materials import Materials
from experiments.study.folder import Study
from experiments.study.outcomes import find_lack, find_primary_fault
from highlighter.errors import InputError, itemise
from highlighter.expertise.scorer import Scorer
from highlighter.notes import mute_notes, notes_for
from highlighter.outcomes import Need

add_note = notes_for(__name__)


def require_testable(study: Study, materials: Materials) -> None:
    if not (measure := study.protocol.primary.measure):
        return
    awaits_expert = materials.reference is None and not study.manifest.synthetic_images
    if awaits_expert and find_lack(study, measure) is Need.REGIONS:
        add_note(
            f"The primary measure, {measure}, needs regions, and the study has none yet. Have an "
            "expert outline them with `highlighter mark`."
        )
    elif fault := find_primary_fault(study):
        raise InputError(fault)
    elif measure == "auc":
        _require_both_classes(study)
    elif measure == "expertise" and materials.reference is not None:
        _require_scale(study)


def _require_both_classes(study: Study) -> None:
    """Refuse tests whose images all have one true answer, as the first participant gets them."""
    first, second = (study.protocol.phases[name].sets for name in study.protocol.primary_phases)
    sets = study.planner.assigner.assign(0).sets
    compared = [name for name in first if name in second]
    if len({study.truths.get(each) for name in compared for each in sets.get(name, ())}) == 1:
        raise InputError(
            "The protocol's primary.measure is 'auc', which needs images of both true answers. "
            f"All images of the set {itemise(compared)} have the same answer. Add images that "
            "have the other answer."
        )


def _require_scale(study: Study) -> None:
    with mute_notes():
        fault = Scorer(study.reference, study.stimuli).held_out.fault
    if fault:
        raise InputError(
            "The protocol's primary.measure is 'expertise', which this reference cannot give: "
            f"{fault} Or name 'divergence' as the measure."
        )
