"""What the calibrated tests allowed for in this study, in words."""

from analysis.readers.findings import Circumstances, ReaderFindings
from analysis.report.blocks import Block, Table
from highlighter.errors import itemise

_ADD_ORDER = "add a column trial or time with the true order"
_HEADINGS = {"condition": "Condition", "reader": "Reader", "reads": "Reads", "accuracy": "Accuracy"}
_HEADINGS |= {"sensitivity": "Sensitivity", "specificity": "Specificity"}


def describe_modelling(found: Circumstances) -> str:
    """Return the sentences on what, beside ability, criterion and difficulty, counts as no bias."""
    sentences = ["The test allows ability to matter more in some clusters than in others."]
    source = "the order of the table's rows"
    if columns := found.order_columns:
        source = f"the order given by {' and '.join(columns)}"
    if found.models_drift:
        sentences.append(
            f"In {source}, the clusters came in blocks. So the test allows each reader's ability "
            "and criterion to change smoothly over time."
        )
    elif found.is_sorted:
        sentences.append(
            "The order of the reads is unknown, so the test does not allow for changes over time."
        )
    else:
        sentences.append(
            f"In {source}, the clusters came mixed, so learning or tiredness cannot be mistaken "
            "for a bias."
        )
    if len(found.conditions) > 1:
        sentences.append("Each reader has an ability and a criterion in each condition.")
    return " ".join(sentences)


def list_circumstance_cautions(found: Circumstances) -> list[str]:
    cautions = []
    if found.models_drift:
        seen = "Readers took" if found.order_columns else "In their order, the table's rows have"
        cautions.append(
            f"{seen} the clusters in blocks, so the test allows each reader's ability and "
            "criterion to change smoothly over time. That makes a bias much harder to find, and a "
            "sudden change between two blocks can still be mistaken for one."
        )
        if not found.order_columns:
            cautions[-1] += f" If readers read in another order, {_ADD_ORDER}."
    elif found.is_sorted:
        cautions.append(
            "The table is sorted by image, so the order of the reads is unknown. If readers took "
            f"the clusters in blocks, the verdict can be false: {_ADD_ORDER}."
        )
    if len(found.conditions) > 1:
        names = itemise(name or "(empty)" for name in found.conditions)
        cautions.append(
            f"The calibrated tests and the biases treat these conditions separately: {names}. So a "
            "reader's benefit from one condition does not count as a bias. Plain accuracies are "
            "over all conditions, and the replication uses only the condition with the most reads."
        )
    return cautions


def present_conditions(findings: ReaderFindings) -> list[Block]:
    if len(findings.circumstances.conditions) == 1:
        return []
    caption = "Each reader in each condition."
    return [Table("conditions", findings.conditions, caption, _HEADINGS, is_folded=True)]
