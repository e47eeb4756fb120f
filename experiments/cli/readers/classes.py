"""A report on more than two classes as `readers analyse` prints it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from experiments.api.readers.classes import ClassesReport


def describe_classes(result: "ClassesReport") -> str:
    findings = result.findings
    flags = f"Confusions that are flagged as one reader's own: {len(findings.own_confusions):,}."
    if findings.clusters > 1:
        flags += (
            f" Clusters that are flagged as weak for one reader: {len(findings.weak_clusters):,}."
        )
    lines = [
        f"{result.label}." if result.label else "",
        result.answer,
        flags if findings.readers_tested else "",
        *result.cautions,
        f"The report is {result.report}",
    ]
    return "\n".join(filter(None, lines))


def list_class_fields(result: "ClassesReport") -> dict[str, object]:
    """Return the object that --json prints."""
    findings = result.findings
    return {
        "verdict": findings.verdict,
        "answer": result.answer,
        "simulated": findings.simulated,
        "classes": list(findings.classes),
        "readers_tested": findings.readers_tested,
        "clusters": findings.clusters,
        "idiosyncrasy_p": findings.p,
        "tests": findings.tests.to_dict("records"),
        "own_confusions": findings.own_confusions.to_dict("records"),
        "weak_clusters": len(findings.weak_clusters),
        "steps": findings.steps.to_dict("records"),
        "cautions": result.cautions,
        "label": result.label,
        "report": result.report,
    }
