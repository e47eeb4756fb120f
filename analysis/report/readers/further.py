"""How a report on two classes changes with ratings, undecided answers or no clusters."""

from dataclasses import replace

from analysis.judgements.reader_ratings import ReaderRatings
from analysis.readers.classes.tallies import AnswerTallies
from analysis.readers.findings import ReaderFindings
from analysis.report.blocks import Block, Report, Section, Table
from analysis.report.readers.answers import describe_never_right, present_answers
from analysis.report.readers.maps import MEASURES
from analysis.report.readers.ratings import present_ratings


def present_measures(findings: ReaderFindings) -> list[Block]:
    """Return what can be said of each reader where there are no kinds of image."""
    readers = findings.readers
    headings = {"reader": "Reader", **({"group": "Group"} if readers["group"].any() else {})}
    caption = (
        "Each reader's measures, over their scored reads. A lower criterion is a greater "
        f"readiness to say “{findings.answers[1]}”. Readers who saw different images are not "
        "strictly comparable."
    )
    headings |= {"reads": "Reads", **MEASURES}
    return [Table("readers", readers, caption, headings, is_folded=len(readers) > 50)]


def add_ratings(report: Report, ratings: ReaderRatings, answers: tuple[str, str]) -> Report:
    section = Section("Ratings and ROC curves", present_ratings(ratings, answers))
    return replace(report, sections=_insert(section, report))


def add_never_right(report: Report, tallies: AnswerTallies) -> Report:
    return replace(
        report,
        sections=_insert(Section("Which answers were given", present_answers(tallies)), report),
        cautions=[*report.cautions, describe_never_right(tallies)],
    )


def _insert(section: Section, report: Report) -> list[Section]:
    inputs, *others = report.sections
    return [inputs, section, *others]
