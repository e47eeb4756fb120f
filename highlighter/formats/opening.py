"""From a path to the gaze that it holds, whichever program wrote it."""

import re
from dataclasses import replace
from pathlib import Path

from highlighter.formats import hdf5
from highlighter.formats.containers import START_BYTES
from highlighter.formats.described import (
    is_described_in_full,
    open_table,
    read_known_table,
    refuse_table_options,
)
from highlighter.formats.known import list_containers
from highlighter.formats.logs import LogFormat, read_known_log
from highlighter.formats.messages import find_spans, label_spans
from highlighter.formats.model import SCREEN, NoExport, RawGaze
from highlighter.formats.options import ImportOptions, Units
from highlighter.formats.plain import read_plain_table
from highlighter.formats.recognition import PLAIN, Recogniser
from highlighter.formats.rows import make_empty_error, parse_size
from highlighter.formats.unreadable import refuse_unreadable
from highlighter.recording.seal import has_seal
from highlighter.tables.file_bytes import read_bytes

_AS_FRACTION = {Units.SCREEN_PX: Units.SCREEN_FRACTION, Units.IMAGE_PX: Units.IMAGE_FRACTION}


def read_raw_gaze(path: Path, options: ImportOptions) -> RawGaze:
    Recogniser(str(path), options.columns or {})  # Refuses a --column that is none of ours.
    if gaze := _read_container(path, options):
        refuse_table_options(gaze, options)
        return gaze
    if has_seal(path):
        raise NoExport(
            f"{path} is a highlighter recording, which needs no import. "
            "Give it to `highlighter fixations`."
        )
    refuse_unreadable(path, read_bytes(path, START_BYTES))
    sheet, options = open_table(path, options)
    recogniser = Recogniser(str(path), options.columns or {})
    recogniser.find_header_row([sheet.headings])
    form = recogniser.find_format(sheet.headings) or PLAIN[0]
    if isinstance(form, LogFormat):
        if not is_described_in_full(options) and (gaze := read_known_log(sheet, form, options)):
            refuse_table_options(gaze, options)
            return gaze
        form = PLAIN[0]
    form = form.settle(sheet) if form.settle else form
    if form in PLAIN:
        return read_plain_table(sheet, form, options)
    gaze = read_known_table(sheet, form, recogniser.find_places(form, sheet.headings), options)
    if form.message_file and not {"stimulus", "trial"} & set(gaze.runs):
        messages = form.message_file.read(path, options.encoding)
        return label_spans(gaze, find_spans(messages, options, gaze.source))
    if form.finish:
        gaze = form.finish(gaze, options, sheet.preamble).drop_own_columns()
        if gaze.rows.empty:
            raise make_empty_error(sheet.source, form)
    return _apply_preamble(gaze, sheet.preamble)


def _read_container(path: Path, options: ImportOptions) -> RawGaze | None:
    """Read a file that is no table. Return None if it may be one."""
    start = read_bytes(path, START_BYTES)
    candidates = [each for each in list_containers() if each.fits(start)]
    if is_described_in_full(options):
        candidates = [each for each in candidates if each.signature == hdf5.SIGNATURE]
    for container in candidates:
        if gaze := container.read(path, options):
            return gaze
    if start.startswith(hdf5.SIGNATURE):
        programs = " nor ".join(
            f"{each.program}'s" for each in candidates if each.signature == hdf5.SIGNATURE
        )
        raise NoExport(
            f"{path} is HDF5, but neither {programs}. Save its samples as a table. "
            "A highlighter recording needs no import: give it to `highlighter fixations`."
        )
    return None


def _apply_preamble(gaze: RawGaze, preamble: str) -> RawGaze:
    """Take the screen, the participant and the unit from lines above the header that state them."""
    lines = re.findall(r'^"?([\w ]+):[ \t,;"]*([^\t,;"\r\n]*)', preamble.replace("\r", "\n"), re.M)
    stated = {name.lower(): value.strip() for name, value in lines}
    runs, units = gaze.runs.copy(), gaze.units
    if size := parse_size(stated.get("screen resolution", stated.get("recording resolution", ""))):
        runs[SCREEN] = size
    if "observer" not in runs and (name := stated.get("participant", stated.get("subject"))):
        runs["observer"] = name
    if stated.get("coordinate unit", "").lower().startswith("normal"):
        units = _AS_FRACTION.get(units, units)
    return replace(gaze, runs=runs, units=units)
