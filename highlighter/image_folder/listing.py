"""Which of a folder's files are images or tables, and finding one by the name that people type."""

import re
from difflib import get_close_matches
from pathlib import Path

from highlighter.errors import InputError, itemise
from highlighter.files.dicom import DICOM_SUFFIXES, is_dicom
from highlighter.tables import tidy_name
from highlighter.tables.names import fold_name

SUFFIXES = (".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".bmp", ".wsq")
FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WSQ")
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".txt")
_UNREAD_SUFFIX = re.compile(
    r"\.(nii|nii\.gz|nrrd|mha|svs|ndpi|czi"  # Scanners and microscopes.
    r"|heic|heif|hif|avif|webp|gif|apng|jp2|j2k|jpc|jpf|jpx|jxl|jxr|jls"
    r"|p[bgpn]m|pcx|tga|dib|exr|hdr|psd|xcf|svg|eps|emf|wmf"
    r"|raw|dng|cr2|cr3|nef|arw|orf|raf|rw2)$",  # Cameras.
    re.IGNORECASE,
)
_SIGNATURE = re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\x00|MM\x00\*")  # Of PNG, JPEG and TIFF.
_SIGNATURE_BYTES = 4
_DICOM_INDEX = "DICOMDIR"  # It lists a disc's images, and is none itself.


def _list_visible_files(folder: Path) -> list[Path]:
    try:
        return sorted(p for p in folder.iterdir() if not p.name.startswith(".") and not p.is_dir())
    except OSError as error:
        raise InputError(
            f"{folder} cannot be opened as a folder of images ({error.strerror}). Check the name."
        ) from None


def find_table(folder: Path, stem: str) -> Path | None:
    """Return the folder's table of this name, such as "stimuli", in any format that is read."""
    # Where Windows hides extensions, pairs.csv may really be pairs.csv.csv or pairs.csv.txt.
    names = {stem + typed + real for typed in ("", *TABLE_SUFFIXES) for real in TABLE_SUFFIXES}
    names.remove(f"{stem}.txt")  # As likely to be notes.
    found = [file for file in _list_visible_files(folder) if file.name.lower() in names]
    if len(found) > 1:
        raise InputError(f"There is more than one {stem} table: {itemise(found)}. Keep one.")
    return found[0] if found else None


def get_stem(file: Path) -> str:
    """Return an image's name without its extension. A DICOM file such as 1.2.840 has none."""
    return file.stem if file.suffix.lower() in (*SUFFIXES, *DICOM_SUFFIXES) else file.name


def restore_lost_zeros(name: str, file_name: str) -> str:
    """Return a stimulus's name as it was before Excel saved 001 as 1. Its file's name shows it."""
    stem = Path(file_name).stem
    return stem if name.isdigit() and stem == name.zfill(len(stem)) else name


class ImageListing:
    """The image files that lie directly in one folder."""

    def __init__(self, folder: Path) -> None:
        visible = _list_visible_files(folder)
        self.folder = folder
        pictures = {file for file in visible if file.suffix.lower() in SUFFIXES}
        # An original beside its converted copy is passed over.
        copies = {name.casefold() for file in pictures for name in _get_names(file)}
        rest = [
            file
            for file in visible
            if copies.isdisjoint(map(str.casefold, _get_names(file)))
            and file.name.upper() != _DICOM_INDEX
        ]
        self.files = sorted(pictures.union(filter(is_dicom, rest)))
        self._others = sorted(set(rest).difference(self.files))
        if not self.files:
            self.refuse_unread()
            fix = f"Put {', '.join(FORMATS)} or DICOM files directly in it"
            if (below := folder / "images").is_dir():
                fix += f", or give the folder {below}"
            raise InputError(f"{folder} has no images. {fix}.")
        self._by_key: dict[str, list[Path]] = {}
        for file in self.files:
            for name in (file.name, get_stem(file)):
                self._by_key.setdefault(fold_name(name), []).append(file)

    def find(self, typed: str, table: Path | None) -> Path:
        found = self._by_key.get(fold_name(typed), [])
        found = [f for f in found if typed.casefold() in map(str.casefold, _get_names(f))] or found
        found = [file for file in found if tidy_name(file.name) == typed] or found
        if len(found) > 1:
            raise InputError(
                f"{table} names '{typed}', which could be {itemise(f.name for f in found)}. "
                "Write the file's exact name, with its extension."
            )
        if not found:
            self._refuse(
                [f for f in self._others if fold_name(typed) in map(fold_name, _get_names(f))]
            )
            close = get_close_matches(fold_name(typed), self._by_key, n=1)
            fix = f"Did you mean '{self._by_key[close[0]][0].name}'?" if close else "Put it there."
            raise InputError(f"{table} names '{typed}', but {self.folder} has no such image. {fix}")
        return found[0]

    def refuse_unread(self) -> None:
        """Refuse images that would be left out."""
        self._refuse(self._others)

    def _refuse(self, files: list[Path]) -> None:
        if unread := [file.name for file in files if _looks_like_image(file)]:
            raise InputError(
                f"{self.folder} has images that cannot be read: {itemise(unread)}. highlighter "
                f"reads DICOM files, and files that end in {', '.join(SUFFIXES)}. Save each image "
                "as a PNG of the same name, or move it out of the folder if it is not to be "
                "shown."
            )


def _get_names(file: Path) -> tuple[str, str]:
    return tidy_name(file.name), tidy_name(file.stem)


def _looks_like_image(file: Path) -> bool:
    if _UNREAD_SUFFIX.search(file.name):
        return True
    try:
        with file.open("rb") as opened:
            return bool(_SIGNATURE.match(opened.read(_SIGNATURE_BYTES)))
    except OSError:  # Windows locks Thumbs.db, and Excel its own files.
        return False
