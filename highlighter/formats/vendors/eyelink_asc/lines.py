"""The lines of an ASC file: long stretches of samples, and the few others that matter."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from highlighter.limits import require_at_most
from highlighter.tables.file_bytes import open_bytes, read_bytes
from highlighter.tables.text_blocks import read_text_blocks, settle_encoding

Lines = Any  # An Arrow array of text, with the line ends.

MAX_BYTES = 2 * 10**9
CHUNK_BYTES = 2**22
_WANTED = "MSG|START|END|SAMPLES|EVENTS|PRESCALER"
_SETTINGS = b"START", b"END", b"SAMPLES", b"PRESCALER"
_UTF_16_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE


def read_lines(path: Path, encoding: str | None) -> Iterator[str | Lines]:
    """Yield each line of text that matters, and the lines that begin with a digit in stretches.

    A stretch comes after the settings that apply to it, and before those of the next.
    """
    fix = "Convert it again with edf2asc -e, which keeps the fixations and leaves out the samples."
    require_at_most(MAX_BYTES, path.stat().st_size, "bytes", path, fix)
    read = 0
    for chunk in _read_chunks(path, encoding):
        read += len(chunk)
        require_at_most(MAX_BYTES, read, "bytes or more once unpacked", path, fix)
        yield from _split_chunk(chunk if b"\n" in chunk else chunk.replace(b"\r", b"\n"))


def _read_chunks(path: Path, encoding: str | None) -> Iterator[bytes]:
    start = read_bytes(path, 2)
    if encoding or start in _UTF_16_MARKS:
        encoding = settle_encoding(start, encoding or "utf-16", str(path))
        yield from read_text_blocks(path, encoding, CHUNK_BYTES)
        return
    # Messages are bytes as the experiment sent them, so no one encoding need fit the whole file.
    with open_bytes(path) as file:
        rest = b""
        while chunk := file.read(CHUNK_BYTES):
            end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1 or len(chunk)
            yield (rest + chunk[:end]).removeprefix(codecs.BOM_UTF8)
            rest = chunk[end:]
        yield rest


def _split_chunk(chunk: bytes) -> Iterator[str | Lines]:
    if not chunk:
        return
    codes = np.frombuffer(chunk, np.uint8)
    ends = np.flatnonzero(codes[:-1] == ord("\n")) + 1
    offsets = np.concatenate([[0], ends, [len(chunk)]]).astype(np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(chunk)]
    lines = pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers)
    firsts = codes[offsets[:-1]]
    is_sample = (firsts >= ord("0")) & (firsts <= ord("9"))
    samples, others = lines.filter(is_sample).view(pa.string()), np.flatnonzero(~is_sample)
    # Fixations are used only where there are no samples, and they outnumber the messages.
    keywords = _WANTED if len(samples) > len(others) else f"{_WANTED}|EFIX"
    wanted = np.flatnonzero(pc.match_substring_regex(lines.take(others), rf"^({keywords})\s"))
    samples_before, done = (others[wanted] - wanted).tolist(), 0
    for line, count in zip(lines.take(others[wanted]).to_pylist(), samples_before, strict=True):
        if count > done and line.startswith(_SETTINGS):
            yield samples[done:count]
            done = count
        yield _decode(line).rstrip("\0\x1a").strip()
    if done < len(samples):
        yield samples[done:]


def _decode(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeError:
        return line.decode("cp1252", "replace")
