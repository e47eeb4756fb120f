"""The manual's reference against the settings that a protocol can have."""

import re
from typing import get_args

import pytest

from experiments.protocol.files import BUILT_IN, parse_protocol, read_whole_protocol
from experiments.protocol.settings import Protocol
from experiments.study.manifest import FORMAT_VERSION
from tests.support.paths import ROOT

WRITTEN_BY_NEW = {"max_cues", "cued_first", "remove_on_hit", "background_grey"}
HEADINGS = {
    "CalibrationSettings": ["Calibration"],
    "Click": ["Clicks"],
    "Condition": ["Conditions"],
    "Cue": [
        "Styles",
        "Timing and hits",
        "Replays",
        "Sizes from the experts' gaze",
        "Colours from a column",
    ],
    "FieldSettings": ["Forms"],
    "FormTexts": ["Forms"],
    "Instruction": ["Phases"],
    "Judgement": ["Answers"],
    "Mastery": ["Mastery"],
    "OwnTexts": ["Conditions"],
    "Phase": ["Phases"],
    "Primary": ["The primary test"],
    "Protocol": ["General settings"],
    "RampStop": ["Colours from a column"],
    "Rating": ["Ratings"],
    "RegionSettings": ["Regions"],
    "ScreenTexts": ["Screen texts"],
    "StageSettings": ["Stages"],
    "StepSettings": ["Steps"],
    "Visit": ["Visits"],
}


def read_page(name):
    return (ROOT / f"docs/reference/{name}.md").read_text(encoding="utf-8")


def read_sections(*headings):
    _, *parts = re.split(r"^#+ (.*)\n", read_page("protocol") + read_page("cues"), flags=re.M)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    return "".join(sections[heading] for heading in headings)


def find_models(annotation):
    """Return the settings classes in an annotation, at any depth."""
    if hasattr(annotation, "model_fields"):
        inner = [field.annotation for field in annotation.model_fields.values()]
        return {annotation}.union(*map(find_models, inner))
    return set().union(*map(find_models, get_args(annotation)))


def list_stated_defaults(text):
    """Return the settings in the text's tables, each with what the next cell says."""
    stated = {}
    for names, values in re.findall(r"^\| (`.*?) \|(.*?)\|", text, re.M):
        names, values = re.findall(r"\w+", names), re.sub('[`"]', "", values).strip()
        stated |= zip(names, values.split(", ", len(names) - 1), strict=False)
    return stated


MODELS = sorted(find_models(Protocol), key=lambda model: model.__name__)


@pytest.mark.parametrize("model", MODELS)
def test_each_setting_is_named_in_its_section_with_its_default(model):
    text = read_sections(*HEADINGS[model.__name__])
    stated = list_stated_defaults(text)
    for name, field in model.model_fields.items():
        is_table = model is Protocol and find_models(field.annotation)  # It has its own section.
        where = read_page("protocol") if is_table else text
        assert re.search(rf"`[\[\w.]*\b{name}\b[\]\w.]*`", where), name
        has_number = isinstance(field.default, int | float) and name not in WRITTEN_BY_NEW
        if has_number and "| Default |" in text:
            default = field.default
            assert stated[name] == (
                str(default).lower() if type(default) is bool else f"{default:g}"
            )


def test_the_stated_defaults_of_a_new_study_are_what_new_writes():
    protocol = parse_protocol(read_whole_protocol("controlled"), "")
    stated = list_stated_defaults(read_sections("General settings", "Timing and hits"))
    assert stated["max_cues"] == str(protocol.max_cues)
    assert stated["cued_first"] == str(protocol.cued_first).lower()
    assert stated["remove_on_hit"] == str(protocol.cue.remove_on_hit).lower()


def test_the_ready_made_protocols_are_listed():
    cells = re.findall(r"^\| (`.*?) \|", read_sections("Ready-made protocols"), re.M)
    assert sorted(re.findall(r"[\w-]+", " ".join(cells))) == BUILT_IN


def test_the_format_version_is_the_one_that_is_written():
    assert f"The format version is {FORMAT_VERSION}." in read_page("study-folder")
