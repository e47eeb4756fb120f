"""A file that cannot be imported is called by its name, with the way to get its gaze out."""

import gzip
import io
import pickle
import random
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from highlighter import import_gaze
from highlighter.errors import InputError
from highlighter.formats.unreadable import list_unconverted

EDF = (Path(__file__).parents[2] / "fixtures/exports/eyelink_stub.edf").read_bytes()
NOISE = random.Random(0).randbytes(3000)
TABLE = "observer,stimulus,t_ms,x,y\n" + "".join(f"P1,a,{4 * i},{i},5\n" for i in range(20))


def capture(save):
    save(file := io.BytesIO())
    return file.getvalue()


def pack(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("P01.csv", TABLE)


def draw(kind):
    return capture(lambda file: Image.new("RGB", (4, 4)).save(file, kind))


CASES = [
    ("a.edf", EDF, "EyeLink EDF.*edf2asc"),
    ("renamed.csv", EDF, "EyeLink EDF.*edf2asc"),
    ("a.edf.gz", gzip.compress(EDF), "EyeLink EDF.*edf2asc"),
    ("eeg.edf", b"0".ljust(168) + b"01.02.0304.05.06" + NOISE, "European Data Format"),
    ("a.idf", NOISE, "IDF Converter"),
    ("tobii.project", NOISE, "Tobii Pro Lab project"),
    ("gazedata.gz", gzip.compress(b'{"type":"gaze","timestamp":0.01,"data":{}}\n'), "Glasses"),
    ("gaze.dat", b"\x92\xabgaze.3d.01.\xc5" + NOISE, "Pupil Player"),
    ("a.mat", b"MATLAB 5.0 MAT-file, Platform: PCWIN64" + NOISE, "MATLAB.*writetable"),
    *[("a.dat", pickle.dumps({"x": [1]}, protocol), "pickle") for protocol in (2, 5)],
    ("a.xdf", b"XDF:\x01" + NOISE, "pyxdf"),
    ("a.edat2", b"\xd0\xcf\x11\xe0" + NOISE, "E-Prime.*gazedata"),
    ("a.npy", capture(lambda file: np.save(file, np.ones(3))), "NumPy"),
    *[("a.img", draw(kind), "an image.*--images") for kind in ("png", "jpeg", "bmp", "tiff")],
    ("a.mp4", b"\0\0\0\x18ftypmp42" + NOISE, "a video"),
    ("a.pdf", b"%PDF-1.4\n" + NOISE, "PDF"),
    ("a.zip", capture(pack), "Unpack it"),
    ("a.json", b'[\n  {"x": 1},\n  {"x": 2}\n]', "is JSON"),
    ("a.jsonl", b'{"x": 1}\n{"x": 2}\n', "is JSON"),
    ("a.csv", b"\n<!DOCTYPE html>\n<html>", "a web page"),
    ("a.bin", NOISE, "a binary file"),
]


@pytest.mark.parametrize(("name", "content", "said"), CASES, ids=[case[0] for case in CASES])
def test_a_file_is_named_with_the_way_out(tmp_path, name, content, said):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=said) as refusal:
        import_gaze(tmp_path / name)
    assert "UTF-8" not in str(refusal.value)


def test_a_database_is_named(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.execute("create table gaze (x)")
    with pytest.raises(InputError, match="SQLite"):
        import_gaze(tmp_path / "a.db")


@pytest.mark.parametrize(
    ("name", "above", "encoding"),
    [("a.idf", "", "utf-8"), ("a.csv", '{"rate": 250}\n', "utf-8"), ("a.csv", "Жук\n", "utf-16")],
)
def test_a_table_is_read_whatever_it_looks_like(tmp_path, name, above, encoding):
    (tmp_path / name).write_text(above + TABLE, encoding)
    assert import_gaze(tmp_path / name).rows == 20


def test_only_recordings_with_no_export_are_unconverted():
    exports = [Path("asc/p1.asc.gz"), Path("P3 Samples.txt")]
    files = [*exports, *map(Path, ["edf/P1.EDF", "edf/P2.EDF", "P3.idf", "P4.idf", "a.png"])]
    assert list_unconverted(files, exports) == [Path("edf/P2.EDF"), Path("P4.idf")]
