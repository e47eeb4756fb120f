"""The report on readers of more than two classes."""

from analysis.readers.classes.findings import CLUSTERS, CONFUSIONS, ClassFindings
from analysis.readers.classes.flags import LEAST_ERRORS
from analysis.readers.classes.tallies import AnswerTallies
from analysis.report.blocks import Block, Report, Section, Table, Text
from analysis.report.numbers import format_count, format_p
from analysis.report.phrases import join_quoted
from analysis.report.readers.answers import describe_never_right, name_columns, present_answers
from analysis.report.readers.inputs import CLUSTER, Inputs, make_inputs_section
from analysis.report.readers.verdict import describe_origin, label_origin
from analysis.stats.inference import ALPHA
from highlighter.errors import itemise

_MEASURES = {"reads": "Reads", "errors": "Errors", "expected": "Expected"}
_MEASURES |= {"excess_points": "Excess (percentage points)"}
_PAIR = {"reader": "Reader", "truth": "True class", "response": "Wrong answer"}
_CLUSTER = {"reader": "Reader", "cluster": "Cluster"}
_FINDS = {
    CONFUSIONS: "which classes they confuse",
    CLUSTERS: "the kinds of image on which they make errors",
}
_FEWEST_READERS_MEASURED, _LEADS = 10, 10


def build_class_report(
    findings: ClassFindings, tallies: AnswerTallies, unused: str = "", inputs: Inputs | None = None
) -> Report:
    """Return the page. `unused` says why something else that was given has no section."""
    sections = {
        "Which answers were given": present_answers(tallies),
        "Readers' own confusions": _present_confusions(findings),
        "Kinds of image": _present_clusters(findings),
        "The tests": _present_tests(findings),
        "The data": _present_data(findings),
    }
    cautions = [findings.why_untested, describe_origin(findings.origin), unused, *findings.notes]
    if findings.p is not None and findings.own_confusions.empty and findings.weak_clusters.empty:
        cautions.append(
            "No reader is flagged: no single confusion or cluster is clear enough to say whose "
            "blind spot it is."
        )
    if tallies.never_right:
        cautions.append(describe_never_right(tallies))
    if 0 < (fewest := findings.tests["readers"].min()) < _FEWEST_READERS_MEASURED:
        cautions.append(
            f"Only {fewest} readers were tested. The test's error rate is established for "
            f"{_FEWEST_READERS_MEASURED} or more."
        )
    return Report(
        "Do readers have blind spots of their own?",
        _describe_verdict(findings),
        [
            make_inputs_section(inputs or {}, findings.steps, *_explain_words(findings)),
            *(Section(title, blocks) for title, blocks in sections.items() if blocks),
        ],
        label_origin(findings.origin),
        list(filter(None, cautions)),
    )


def _explain_words(findings: ClassFindings) -> list[str]:
    return [
        f"The {len(findings.classes)} true classes are {join_quoted(findings.classes)}.",
        *([CLUSTER] if findings.clusters > 1 else []),
        "There is no map of the images, because the maps need exactly two classes.",
    ]


def _describe_verdict(findings: ClassFindings) -> str:
    if findings.p is None:
        return "These data cannot test whether readers have blind spots of their own."
    size = (
        f"{format_p(findings.p)}, {findings.readers_tested:,} readers, "
        f"{len(findings.classes)} classes"
    )
    beyond = (
        "This allows for each reader's ability, their preference for an answer, and the errors "
        "that all readers share."
    )
    if findings.verdict == "inconclusive":
        return (
            "Inconclusive: the test finds no pattern of errors that is particular to individual "
            f"readers ({size}). {beyond} It does not rule out blind spots, especially if only a "
            "few readers have them."
        )
    found = findings.tests[findings.tests["adjusted_p"] < ALPHA]
    what = " and ".join(words for of, words in _FINDS.items() if of in set(found["of"]))
    where = f" under {itemise(found['condition'].unique())}" if found["condition"].any() else ""
    return f"Readers have blind spots of their own{where}: they differ in {what} ({size}). {beyond}"


def _present_confusions(findings: ClassFindings) -> list[Block]:
    if (table := findings.confusions).empty:
        return []
    own = findings.own_confusions
    blocks: list[Block] = [
        Text(
            "A confusion is giving one class as the answer when another is true. It is a reader's "
            "own if they do it more often than expected from their ability, their preference for "
            "that answer, and the other readers' answers to the same images. "
            f"{_count_flags(findings)} A reader who is not flagged may still have a confusion. "
            "Many small ones can make the test significant, though none of them stands out alone."
        )
    ]
    if len(own):
        caption = (
            "Each reader's own confusions. “Reads” counts their reads of the true class, and "
            "“Errors” counts those that got the wrong answer shown. The excess is the errors minus "
            "the expected errors, as a percentage of those reads."
        )
        blocks.append(Table("own_confusions", own, caption, name_columns(own, _PAIR | _MEASURES)))
    elif findings.verdict == "idiosyncratic":
        leads = table[table["errors"] >= LEAST_ERRORS].nsmallest(_LEADS, "p")
        caption = (
            "The confusions that came nearest to being flagged. Many of them are due to chance, so "
            "use them only to choose what to test on new images. “Reads” counts a reader's reads "
            "of the true class, and “Errors” counts those that got the wrong answer shown."
        )
        blocks.append(Table("leads", leads, caption, name_columns(leads, _PAIR | _MEASURES)))
    headings = name_columns(table, _PAIR | _MEASURES | {"p": "p", "flag": "Flag"})
    caption = (
        "Every reader and pair of classes, with the smallest p first. These p values are not "
        "corrected for multiple comparisons."
    )
    return [*blocks, Table("confusions", table.sort_values("p"), caption, headings, is_folded=True)]


def _count_flags(findings: ClassFindings) -> str:
    if (own := findings.own_confusions).empty:
        return "No reader is flagged, because no single confusion is clear enough."
    return (
        f"The analysis flags {format_count(len(own), 'confusion')}, in {own['reader'].nunique()} "
        f"of {findings.readers_tested} readers. Up to one flag in ten may be false."
    )


def _present_clusters(findings: ClassFindings) -> list[Block]:
    if findings.clusters == 1:
        return [
            Text(
                "The images have no clusters, so nothing can be said of kinds of image within a "
                "class. Give a table of them with --clusters, or name a column of the diagnoses "
                "with --column cluster=NAME."
            )
        ]
    if (table := findings.profiles).empty:
        return []
    weak = findings.weak_clusters
    flagged = "No reader is flagged as weak in any cluster."
    if len(weak):
        flagged = f"The analysis flags {format_count(len(weak), 'weak cluster')}."
    blocks: list[Block] = [
        Text(
            f"The images are in {findings.clusters:,} clusters. A cluster is weak for a reader who "
            f"makes more errors there, of any kind, than expected. {flagged}"
        )
    ]
    if len(weak):
        headings = name_columns(weak, _CLUSTER | _MEASURES)
        blocks.append(Table("weak_clusters", weak, "Each reader's weak clusters.", headings))
    headings = name_columns(table, _CLUSTER | _MEASURES | {"p": "p", "flag": "Flag"})
    caption = (
        "Every reader and cluster, with the smallest p first. These p values are not corrected for "
        "multiple comparisons."
    )
    return [*blocks, Table("profiles", table.sort_values("p"), caption, headings, is_folded=True)]


def _present_tests(findings: ClassFindings) -> list[Block]:
    if (tests := findings.tests).empty:
        return []
    headings = {"of": "Test of", "readers": "Readers", "p": "p", "adjusted_p": "Adjusted p"}
    return [
        Text(
            "The lesions were divided at random into two halves. Each test asks whether a reader's "
            "unexplained errors in one half occur again in the other, by more than a slight "
            "amount. The conclusion uses the smallest p, multiplied by the number of tests (the "
            "Bonferroni correction)."
        ),
        Table("tests", tests, "One-sided t-tests across readers.", name_columns(tests, headings)),
    ]


def _present_data(findings: ClassFindings) -> list[Block]:
    headings = {name: name.capitalize() for name in findings.steps.columns}
    return [
        Table(
            "preprocessing",
            findings.steps,
            "How many reads, readers and images are left after each step of preparing the data.",
            headings,
        ),
        Text(
            "Some results need two classes, and are not given here: sensitivity, specificity, ROC "
            "curves, maps, predicted risks, gaze, second readers and the experiments of Vignoud "
            "(2023). To get them for one class, recode the columns response and truth as that "
            "class against all the others."
        ),
        Text("This is a research tool, and not a diagnostic device."),
    ]
