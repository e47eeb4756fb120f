"""The ASC text that SR Research's edf2asc makes of an EyeLink recording."""

import re
from pathlib import Path

from highlighter.formats.containers import Container
from highlighter.formats.model import RawGaze
from highlighter.formats.options import ImportOptions
from highlighter.formats.trial_variables import refuse_other_columns
from highlighter.formats.vendors.eyelink_asc.gaze import gather_gaze
from highlighter.formats.vendors.eyelink_asc.log import read_log
from highlighter.formats.vendors.eyelink_asc.trials import label_trials

_PROGRAM = "EyeLink"
_MARKS = (
    r"\*\* (CONVERTED FROM .* using edfapi|TYPE: EDF_FILE)",
    r"START[ \t]+[\d.,]+[ \t]+(LEFT|RIGHT)\s",
    r"MSG\t[\d.,]+ (DISPLAY_COORDS|GAZE_COORDS|RECCFG|!CAL)\s",
)
_BARE_SAMPLE = r"\d[\d.,]*(\t *[-\d.,]+){3,16}[\t ][.I][.C][.R]([.C][.R])?\s"  # Of edf2asc -s.
# An EDF file begins with a like header.
_SIGNATURE = re.compile(
    rf"\A(\s*{_BARE_SAMPLE}|(?!SR_RESEARCH)(?s:.*?)^({'|'.join(_MARKS)}))", re.MULTILINE
)


def read_file(path: Path, options: ImportOptions) -> RawGaze:
    refuse_other_columns(options, str(path), _PROGRAM)
    log = read_log(path, options)
    return label_trials(gather_gaze(log), log, options)


FORMATS = (Container(_PROGRAM, _SIGNATURE, read_file, (".asc",)),)
