"""The sentences of Methods on the conditions, the phases and the images."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from analysis.readers.findings import BOTH, MISSES, OVER_CALLS
from analysis.report.numbers import format_count
from analysis.report.phrases import join_quoted, join_words, name_all
from analysis.report.study.cues import describe_cues
from analysis.report.study.facts import PlanFacts, StudyFacts
from analysis.report.study.practice import describe_mastery
from analysis.report.study.protocol_facts import ConditionFacts, PaceFacts, PhaseFacts, StepFacts
from highlighter.files.images import DicomWindows, describe_levels

_ERRORS = {MISSES: "misses", OVER_CALLS: "false alarms", BOTH: "both misses and false alarms"}
_SHOWN = {
    "image": "the image",
    "left": "the left print",
    "right": "the right print",
    "cross": "a fixation cross",
    "text": "a screen of text",
    "blank": "a blank screen",
    "feedback": "feedback",
}


def describe_design(facts: StudyFacts) -> str:
    protocol = facts.protocol
    path = "marks" if protocol.reference_is_marks else "scanpath"
    drawn = protocol.draws_cued_sets
    counts = Counter(each.condition for each in facts.roster.analysed_sessions)
    conditions = join_words(
        f"“{each.name}” (n = {counts[each.name]})" for each in protocol.conditions
    )
    were = "conditions were" if len(protocol.conditions) > 1 else "only condition was"
    method = "The method was based on that of Roads, Mozer and Busey (2016)."
    if not protocol.cueings and any(phase.mastery for phase in protocol.phases):
        method = "The training was practice with feedback."
    trainings = (_describe_training(each, path, are_drawn=drawn) for each in protocol.conditions)
    return f"""
        {method} The study followed the protocol “{protocol.name}”. The {were} {conditions}.
        {" ".join(trainings)} {describe_cues(protocol)}
    """


def describe_procedure(facts: StudyFacts) -> str:
    sizes = join_words(
        f"{format_count(count, 'image')} in the set “{name}”"
        for name, count in facts.protocol.set_sizes.items()
    )
    sentences = [f"Each participant was assigned {sizes or 'all of the images'}."]
    first_alike: dict[PhaseFacts, str] = {}
    for phase in facts.protocol.phases:
        first = first_alike.setdefault(replace(phase, name=""), phase.name)
        if first == phase.name or not phase.steps or phase.mastery or phase.is_cued:
            sentences.append(_describe_phase(phase, facts))
        else:
            sentences.append(f"The phase “{phase.name}” had the same design as “{first}”.")
    return " ".join(sentences)


def describe_materials(facts: StudyFacts) -> str:
    sentences = ["The images were synthetic."] if facts.images.are_synthetic else []
    if levels := facts.images.levels:
        sentences.append(
            f"Images of more than 8 bits were all mapped to 8 bits {describe_levels(levels)}."
        )
    sentences += _describe_windows(facts.images.windows)
    if facts.protocol.answers:
        answers = join_quoted(facts.protocol.answers, "or")
        sentences.append(f"Participants answered {answers} by pressing a key.")
    if rating := facts.protocol.rating:
        lowest, highest = rating.ends
        sentences.append(f"Ratings ran from 1 (“{lowest}”) to {rating.levels} (“{highest}”).")
    if facts.responses and len(facts.responses.clicked):
        margin_deg = facts.responses.click_margin_deg
        near = f"within {margin_deg:g}° of" if margin_deg else "in"
        sentences.append(
            f"A case counted as localised if the click fell {near} one of its regions."
        )
    if facts.plan:
        sentences += _describe_plan(facts.plan)
    return " ".join(sentences)


def _describe_plan(plan: PlanFacts) -> Iterator[str]:
    role = "were chosen as the weak clusters"
    if len(plan.weak_clusters) == 1:
        role = "was chosen as the weak cluster"
    yield (
        "Similar images had been grouped into clusters. From the earlier diagnoses of reader "
        f"{plan.reader}, {join_quoted(plan.weak_clusters)} {role}. The lesions there were divided "
        "between the training and the test set “weak”, so that no lesion was in both."
    )
    if plan.kinds:
        kinds = join_words(f"{_ERRORS[kind]} in “{name}”" for name, kind in plan.kinds.items())
        yield (
            "The test images were drawn first, without regard to that reader's answers. The "
            f"training was aimed at {kinds}. Of the remaining images, it preferred those on which "
            "such an error could be made, and those with the highest modelled risk of error."
        )
    if plan.contrast_clusters:
        yield (
            "So that both answers occurred in the practice, it also had lesions from "
            f"{name_all('cluster', plan.contrast_clusters)}."
        )
    if plan.control_clusters:
        yield (
            "The test set “control” came from clusters of similar difficulty in which the reader "
            "had been found neither weak nor strong (the control clusters)."
        )


def _describe_windows(windows: DicomWindows) -> list[str]:
    ways = {"in the window of their own file": windows.by_file}
    ways["from their lowest value to their highest"] = windows.by_range
    if windows.study_levels:
        ways[describe_levels(windows.study_levels)] = windows.by_study
    return [
        f"DICOM images (n = {count}) were rescaled and shown with 8 bits {way}. They could not be "
        "zoomed, scrolled or windowed."
        for way, count in ways.items()
        if count
    ]


def describe_pace(pace: PaceFacts) -> str:
    stated = f"{pace.stated_ms:g} ms"
    setters = " or ".join(f"“{name}”" for name in pace.setters)
    measured = f"the mean time per cue of participants in {setters} who had finished"
    if pace.has_later_visits and pace.setters:
        fallback = f"it was their time in the last block before that visit, or else {stated}"
        return f"{measured} that visit by then. If nobody had, {fallback}"
    if pace.is_awaited:
        return f"{measured}. Nobody was assigned to this condition until one of them had finished"
    return f"{measured}, or {stated} if nobody had finished yet" if pace.setters else stated


def _describe_training(condition: ConditionFacts, path: str, *, are_drawn: bool) -> str:
    if not condition.trainers:
        return ""
    whose = f"one {condition.trainers}'s {path}"
    if condition.is_predicted and are_drawn:
        whose = "a predicted scanpath"
    elif condition.is_predicted:
        whose += " (or a predicted one, where there was none)"
    lead = f"In “{condition.name}”, participants"
    if condition.pace:
        return f"""
            {lead} saw each training image without cues, for as long as the cues from {whose} would
            have taken. This time was the number of cues multiplied by
            {describe_pace(condition.pace)}.
        """
    where = "the same image" if condition.is_congruent else "a different image"
    how = "shown a replay of" if condition.replays else "cued along"
    return f"{lead} were {how} {whose} from {where}."


def _describe_phase(phase: PhaseFacts, facts: StudyFacts) -> str:
    if phase.form_questions:
        return (
            f"The phase “{phase.name}” was a questionnaire with "
            f"{format_count(phase.form_questions, 'question')}."
        )
    steps = ", then ".join(map(_describe_step, phase.steps))
    if phase.mastery:
        results = facts.practice[facts.practice["phase"] == phase.name]
        return (
            f"The phase “{phase.name}” showed new cases from {name_all('set', phase.sets)} in "
            f"random order. Each trial showed {steps}. {describe_mastery(phase.mastery, results)}"
        )
    dealt = (
        ", which were divided among the blocks so that none was shown twice"
        if phase.is_dealt
        else ""
    )
    return (
        f"The phase “{phase.name}” had {format_count(phase.blocks, 'block')} of the images in "
        f"{name_all('set', phase.sets)}{dealt}. Each trial showed {steps}."
    )


def _describe_step(step: StepFacts) -> str:
    ends = {
        "its last cue had disappeared": step.ends_on_last_cue,
        "a key was pressed": step.ends_on_key,
        "it was fixated": step.ends_on_gaze,
        "an answer was given": step.ends_on_answer,
        "a rating was given": step.ends_on_rating,
        "the participant clicked on it or pressed the key for no finding": step.ends_on_click,
    }
    until = " or ".join(text for text, is_set in ends.items() if is_set)
    words = [_SHOWN[step.shows]]
    if step.duration_ms:
        words += ["for", f"{step.duration_ms / 1000:g} s"]
    if until:
        words += ["or until" if step.duration_ms else "until", until]
    if step.only_after:
        words.append(f"(only after the answer {join_quoted(step.only_after, 'or')})")
    return " ".join(words)
