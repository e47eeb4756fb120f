"""Files that cannot be imported: what each one is, and how to get its gaze out."""

import re
import zipfile
from collections.abc import Collection
from pathlib import Path

from highlighter.formats.model import NoExport
from highlighter.formats.names import get_file_stem, strip_gzip_suffix
from highlighter.tables.file_bytes import OLD_EXCEL, PARQUET, ZIP

_SAVE = "save the samples as a CSV table of time, x and y, and import that."
_EXPORT = "Export the gaze as a table from the program that recorded it, and import that."
_IN_TOBII = "Open it in Tobii Pro Lab, save a Data Export as TSV, and import that."
_GLASSES = (
    "part of a recording by Tobii Pro Glasses. Open the recording in Tobii Pro Lab, map the gaze "
    "onto your images, save a Data Export as TSV, and import that."
)
_PUPIL = (
    "part of a Pupil Labs recording. Open its folder in Pupil Player or Neon Player, export it, "
    "and import the table of gaze on your screen's surface."
)
_ARCHIVE = "an archive of other files. Unpack it, and import the files or their folder."
_PICKLE = (
    "a Python pickle, which is never opened here because it could run code. Import the CSV or HDF5 "
    f"file that the experiment wrote beside it. Or, if you trust it, load it in Python, {_SAVE}"
)

# What a file is, by how it begins. The first that fits is taken.
_BY_START = {
    rb"SR_RESEARCH": (
        "an EyeLink EDF file, which only SR Research's programs can read. Convert it with their "
        "edf2asc (or EDF Converter), and import the .asc file. Or import a sample report or a "
        "fixation report from Data Viewer."
    ),
    rb"(0 {7}|\xffBIOSEMI).{160}(\d\d\.){2}\d{4}": (
        "in the European Data Format, which holds signals such as EEG. It is not EyeLink's EDF. "
        f"If it has channels of gaze, read it with a program such as MNE-Python, {_SAVE}"
    ),
    rb"MATLAB \d\.\d MAT-file": f"a MATLAB file. In MATLAB, use writetable to {_SAVE}",
    rb"\x80[\x02-\x05][\x95(\]}cX]|ccopy_reg\r?\n": _PICKLE,
    rb"\x92[\xa0-\xbf](gaze|pupil|fixation|blink|notify|annotation|surface)": _PUPIL,
    rb"XDF:": f"an XDF recording of Lab Streaming Layer. Read its gaze with pyxdf, {_SAVE}",
    rb"\x93NUMPY": f"a NumPy array, whose columns have no names. Load it in Python, {_SAVE}",
    rb"ARROW1": f"an Arrow (Feather) file. Load it in Python or R, {_SAVE}",
    rb"RD[XA][23]\n|X\n\0\0\0[\x02\x03]": f"a data file of R. Load it in R, {_SAVE}",
    rb"\$FL[23]@": f"a data file of SPSS. Open it in SPSS, {_SAVE}",
    rb"SQLite format 3\0": f"an SQLite database. {_EXPORT}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM.{4}\0{4}|RIFF.{4}WEBP|.{128}DICM.\0": (
        "an image, and holds no gaze. Name the tracker's export, and give the folder of the "
        "images with --images DIR."
    ),
    rb"\0\0..ftyp|RIFF.{4}(AVI |WAVE)|\x1aE\xdf\xa3|0&\xb2u|OggS\0|ID3[\x02-\x04]": (
        f"a video or a sound, and holds no table of gaze. {_EXPORT}"
    ),
    rb"%PDF-": f"a PDF document, and holds no table of gaze. {_EXPORT}",
    rb"7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\(\xb5/\xfd|.{257}ustar[\0 ]": _ARCHIVE,
    rb"version https://git-lfs": (
        "only Git LFS's pointer to the real file. Fetch the file with `git lfs pull`."
    ),
    rb'\{"ts": ?\d+, ?"s":|\{"type": ?"(gaze|event|syncport)", ?"timestamp":': _GLASSES,
    # One line of JSON may also stand above a table.
    rb'(?![^\n]*\}\r?\n\s*[^\s{\],])\s*(\[\s*)?\{\s*"[^"\n]*"\s*:': (
        f"JSON, and not a table. If it holds gaze, load it in Python or R, {_SAVE}"
    ),
    rb"(?i:\s*<(!doctype html|html))": (
        "a web page, and not a table. If you downloaded it, download the file itself. If a "
        "spreadsheet opens it, save it from there as xlsx."
    ),
    rb"\s*<\?xml": f"XML, and not a table. {_EXPORT}",
}
# Their makers publish no signature, so a file that is not text is told by its extension.
_BY_SUFFIX = {
    ".idf": (
        "SMI's binary IDF file. Convert it to text with SMI's IDF Converter, or export its raw "
        "data from BeGaze, and import that."
    ),
    ".project .plof": f"part of a Tobii Pro Lab project. {_IN_TOBII}",
    ".ttgp .g3": _GLASSES,
    ".nas": "a Tobii Studio project. Open it in Tobii Studio, and import its Data Export.",
    ".pldata": _PUPIL,
    ".psydat .pkl .pickle": _PICKLE,
    ".edat .edat2 .edat3 .emrg .emrg2 .emrg3": (
        "E-Prime's file of responses, which holds no samples. Import the .gazedata file, or the "
        "tracker's own file, that the experiment wrote beside it."
    ),
    ".doc .docx .ppt .pptx .odt": f"a document, and holds no table of gaze. {_EXPORT}",
}
_RAW_RECORDINGS = ".edf", ".idf"
_CONTROLS = bytes([*range(1, 9), *range(14, 26), *range(28, 32)])


def refuse_unreadable(path: Path, start: bytes) -> None:
    """Refuse a file that is no table, saying what it is. `start` is its first bytes, unpacked."""
    if description := _describe(path, start.removeprefix(b"\xef\xbb\xbf")):
        raise NoExport(f"{path} is {description}")


def list_unconverted(files: Collection[Path], exports: Collection[Path]) -> list[Path]:
    """Return the trackers' binary recordings among `files` that no export is named after."""
    # SMI's converter adds a word to the name, as in "P01 Samples.txt".
    stems = {get_file_stem(export).casefold().removesuffix(" samples") for export in exports}
    raw = (file for file in files if strip_gzip_suffix(file).suffix.lower() in _RAW_RECORDINGS)
    return [file for file in raw if get_file_stem(file).casefold() not in stems]


def _describe(path: Path, start: bytes) -> str:
    suffix = strip_gzip_suffix(path).suffix.lower()
    by_suffix = next((what for names, what in _BY_SUFFIX.items() if suffix in names.split()), "")
    if start.startswith((PARQUET, OLD_EXCEL)):
        return by_suffix
    if start.startswith(ZIP):
        return by_suffix or (_ARCHIVE if _is_plain_archive(path) else "")
    by_start = next((what for mark, what in _BY_START.items() if re.match(mark, start, re.S)), "")
    if by_start or _is_binary(start):
        return by_suffix or by_start or f"a binary file of a kind that is not known here. {_EXPORT}"
    return ""


def _is_plain_archive(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return not any(name.startswith(("xl/", "content.xml")) for name in archive.namelist())
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return False  # The reader of workbooks says that it is damaged.


def _is_binary(start: bytes) -> bool:
    """Say whether it has more control codes than text has."""
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):  # UTF-16 spells many letters with them.
        return False
    filled = start.replace(b"\0", b"")
    return len(filled.translate(None, _CONTROLS)) < 0.98 * len(filled)
