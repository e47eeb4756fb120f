"""Cues that a model predicted: the caution, the section, and the sentences of Methods."""

from analysis.report.blocks import Section, Text
from analysis.report.numbers import format_count
from analysis.report.phrases import join_quoted, name_all
from analysis.report.study.facts import PredictionFacts, StudyFacts
from analysis.report.study.protocol_facts import CueingFacts
from highlighter.expertise.reference import describe_origin


def report_predicted_cues(facts: StudyFacts) -> list[Section]:
    if not (method := describe_prediction(facts)):
        return []
    meaning = (
        "The model's quality says how well its maps predict where these experts look. It does not "
        "say whether a cue falls on what matters in an image, or whether anyone learns from it."
    )
    return [Section("Predicted cues", [Text(method), Text(meaning, "caution")])]


def list_prediction_cautions(facts: StudyFacts) -> list[str]:
    protocol = facts.protocol
    if not (names := _name_conditions(facts)):
        return []
    cautions = [f"In {names}, cues were predicted by a model, on images that no expert viewed."]
    if not all(each.is_predicted for each in protocol.conditions) and protocol.draws_cued_sets:
        cautions.append(
            "Conditions with predicted and with real scanpaths trained on different images, so a "
            "difference between them may come from the images."
        )
        cued = {name for phase in protocol.phases if phase.is_cued for name in phase.sets}
        tests = (each for each in protocol.phases if each.name in facts.primary.design.phases)
        if both := cued.intersection(name for phase in tests for name in phase.sets):
            cautions.append(
                f"Their tests also differ, in {name_all('image set', sorted(both))}. Gaze has no "
                "score there on the images that had predicted scanpaths. Compare the conditions on "
                "the other image sets."
            )
    return cautions


def describe_prediction(facts: StudyFacts) -> str:
    made = facts.prediction
    if not (made and (names := _name_conditions(facts))):
        return ""
    sentences = [
        f"In {names}, the scanpaths on images that no expert had viewed were predicted by a "
        f"model, and were not anyone's gaze. {_describe_model(made)}"
    ]
    if any(map(_follows_spread, facts.protocol.cueings)):
        sentences.append("On those images, a cue's size followed the predicted fixations' spread.")
    return " ".join([*sentences, "Nobody was scored against predicted gaze."])


def _follows_spread(cueing: CueingFacts) -> bool:
    cues = [cueing.cue, *(stage.cue for each in cueing.stages.values() for stage in each)]
    return any(cue.spread_radius_deg for cue in cues)


def _name_conditions(facts: StudyFacts) -> str:
    predicted = (each for each in facts.protocol.conditions if each.is_predicted and not each.pace)
    return join_quoted(each.name for each in predicted)


def _describe_model(made: PredictionFacts) -> str:
    if not (quality := made.quality):
        return (
            "They were made before the study with the command `highlighter expertise predict`. "
            "[Please add the model's quality on held-out images, from the report of that command.]"
        )
    gain = quality.model_bits - quality.centre_bits
    share = (
        "The experts' agreement with each other, which is the upper limit, could not be measured."
    )
    if quality.explained is not None:
        share = (
            f"That is {quality.explained:.0%} of the gain that was reached by predicting each "
            "expert from the other experts."
        )
    return (
        f"The model learnt from the reference's experts ({describe_origin(made.learnt_from)} on "
        f"{format_count(quality.images, 'image')}), using the features of a frozen pretrained "
        f"network ({made.network}). The positions in each scanpath were drawn from the model's "
        "map. The number of fixations and their times were taken from one expert's trial with "
        "another image. On images held out by cross-validation, the information gain over a "
        f"uniform map was {quality.model_bits:.2f} bits per fixation for the predicted maps, and "
        f"{quality.centre_bits:.2f} for a centre-bias map. The difference was {gain:.2f} bits (95% "
        f"CI {quality.gain_low_bits:.2f} to {quality.gain_high_bits:.2f}). {share}"
    )
