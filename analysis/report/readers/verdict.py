"""The verdict in words. It rests on the calibrated test alone."""

from analysis.readers.findings import Idiosyncrasy, ReaderFindings
from analysis.readers.gaze.findings import GazeFindings
from analysis.report.numbers import format_interval, format_p
from analysis.report.readers.circumstances import list_circumstance_cautions
from analysis.report.readers.flags import explain_no_flags
from highlighter.expertise.reference import RECORDED
from highlighter.sources import SIMULATED


def describe_verdict(findings: ReaderFindings) -> str:
    """Return the verdict, with the size of the biases."""
    test = findings.idiosyncrasy
    if test is None:
        return "These data cannot test whether readers have blind spots of their own."
    size = (
        f"{test.sd_points:.1f} percentage points of accuracy (95% CI {test.sd_points_low:.1f} to "
        f"{test.sd_points_high:.1f}, {format_p(test.p)}, {test.readers:,} readers)"
    )
    if findings.verdict == "inconclusive":
        estimate = f"standard deviation of {size}"
        if test.tau2_high <= 0:  # As an SD this would be 0 to 0, which reads as proof of none.
            spread = format_interval(test.tau2, test.tau2_low, test.tau2_high)
            estimate = f"variance of {spread} in squared log odds, {format_p(test.p)}"
        return (
            "Inconclusive: these data neither show nor rule out that readers have blind spots of "
            f"their own. Their own biases by kind of image have an estimated {estimate}. A study "
            "like this one has an 80% chance of finding biases whose standard deviation is "
            f"{test.detectable_sd_points:.1f} points."
        )
    if test.control_failed:
        return (
            "Doubtful: the test finds that readers have biases of their own by kind of image, with "
            f"a standard deviation of {size}. But it also finds such biases too often when the "
            "images are put into clusters at random."
        )
    return (
        "Readers have blind spots of their own: their biases by kind of image have a standard "
        f"deviation of {size}. A bias is what is left after allowing for each reader's ability, "
        "their readiness to give one answer, and the difficulty of each image."
    )


def list_cautions(findings: ReaderFindings) -> list[str]:
    test = findings.idiosyncrasy
    found = []
    if len(findings.clusters) == 1:
        found.append(
            "The images are not divided into clusters. With two classes, a blind spot is a kind of "
            "image, so this report cannot test for any. Give a table of clusters with --clusters, "
            "or name a column of the diagnoses with --column cluster=NAME."
        )
    elif test is None:
        found.append(findings.why_untested)
    elif test.control_failed:
        found.append(describe_failed_control(test))
    if test and not findings.weak_flags and len(findings.clusters) > 1:
        found.append(explain_no_flags(findings))
    if test:
        found += list_circumstance_cautions(findings.circumstances)
    if findings.origin != RECORDED:
        found.append(describe_origin(findings.origin))
    return [*found, *findings.notes]


def describe_origin(origin: str) -> str:
    """Return the caution that readers are not real, or "" if they are."""
    if origin == SIMULATED:
        return (
            "These readers are simulated. The results show how the program works, and say nothing "
            "about people."
        )
    rehearsed = (
        "These sessions are rehearsals. The results show how the program works, and are not "
        "findings."
    )
    return "" if origin == RECORDED else rehearsed


def label_origin(origin: str) -> str:
    """Return what marks results from diagnoses of this origin, or "" if they are real."""
    return {RECORDED: "", SIMULATED: "Simulated readers"}.get(origin, "Rehearsals")


def choose_label(findings: ReaderFindings, gaze: GazeFindings | None) -> str:
    """Return what marks the page, and each figure and table, unless all is real."""
    if findings.origin != RECORDED:
        return label_origin(findings.origin)
    if gaze and gaze.origin != RECORDED:
        return "Simulated gaze" if gaze.origin == SIMULATED else "Rehearsed gaze"
    return ""


def describe_control(test: Idiosyncrasy) -> str:
    return (
        "As a control, the images of each true class were put into clusters at random. The test "
        f"was then significant in {test.shuffles_significant} of {test.shuffles} such shuffles, "
        "where about one in 20 is expected."
    )


def describe_failed_control(test: Idiosyncrasy | None) -> str:
    """Return the caution that all uses of the profiles need if the control failed, or else ""."""
    if not (test and test.control_failed):
        return ""
    return (
        f"The test for blind spots is doubtful in this study. {describe_control(test)} Do not "
        "trust its p value, or the weak clusters that are flagged. Look for photographs of one "
        "lesion under several names, and give them the same value in a column called lesion."
    )
