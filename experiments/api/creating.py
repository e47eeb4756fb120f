"""`new_study` and `make_prints`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from experiments.create.creation import create_study
from experiments.create.materials import Materials
from experiments.create.sources import Sources
from experiments.protocol import DEFAULT_PROTOCOL
from experiments.protocol.files import parse_protocol, read_whole_protocol, remove_novice_trainers
from experiments.study.folder import Study
from experiments.study.manifest import Manifest
from highlighter.arguments import (
    as_column_names,
    as_optional_path,
    as_path,
    as_seed,
    parse_screen_size,
    require_flags,
    require_optional_texts,
    require_texts,
    require_whole_number,
)
from highlighter.errors import InputError
from highlighter.expertise.reference import EXPERT, NOVICE, find_reference_origin
from highlighter.files.writing import require_new_folder
from highlighter.geometry import Screen, Size
from highlighter.image_folder.scale import ASSUMED_PX_PER_DEG
from highlighter.notes import Result, carries_notes, notes_for
from highlighter.progress import make_progress_bar, show_progress
from highlighter.tables.column_option import require_gaze_columns
from highlighter.tables.schema import CLUSTERS, REFERENCE, TRUTH
from stimuli.dicom import parse_window
from stimuli.prints import make_synthetic_pairs
from stimuli.saving import mark_synthetic, write_folder

add_note = notes_for(__name__)

_MOST_PAIRS = 1000


@dataclass(frozen=True)
class NewStudy(Result):
    """The study that `new_study` made.

    Attributes
    ----------
    study : Path
        Its folder.
    protocol : str
        The protocol's name.
    conditions : list of str
    stimuli : int
        How many images it has.
    synthetic_images : bool
    reference : str or None
        Where the reference's gaze came from, such as "recorded" or "simulated". It is None in a
        study that records a reference.
    observers : dict of str to int
        How many observers each group of the reference has.
    px_per_deg : float
        The screen's pixels in one degree.
    needs_group : bool
        Whether each session must be given a `group`.
    predicted : int
        How many images have predicted scanpaths.
    predicted_gain_bits : float or None
        By how much the model beat a centre map on held-out images, if one was learnt.
    """

    study: Path
    protocol: str
    conditions: list[str]
    stimuli: int
    synthetic_images: bool
    reference: str | None
    observers: dict[str, int]
    px_per_deg: float
    needs_group: bool
    predicted: int
    predicted_gain_bits: float | None


@carries_notes
def new_study(
    study: str | Path,
    *,
    protocol: str | Path | None = None,
    images: str | Path | None = None,
    pairs: str | Path | None = None,
    truth: str | Path | None = None,
    clusters: str | Path | None = None,
    regions: str | Path | None = None,
    reference: str | Path | None = None,
    predicted: str | Path | None = None,
    screen: str | Size | None = None,
    screen_width_cm: float | None = None,
    distance_cm: float | None = None,
    fit: bool = False,
    window: str | tuple[float, float] | None = None,
    expert: str = EXPERT,
    novice: str | None = None,
    column: Mapping[str, str] | None = None,
    encoding: str | None = None,
    seed: int = 0,
) -> NewStudy:
    """Make a study folder, as `highlighter new` does. If it fails, nothing is made.

    Parameters
    ----------
    study : str or Path
        A new or empty folder.
    protocol : str or Path, optional
        A shipped protocol's name, or a TOML file. Without it, "roads2016".
    images : str or Path, optional
        A folder of images. Without it, synthetic ones are made.
    pairs : str or Path, optional
        A table that says which single prints make each pair.
    truth : str or Path, optional
        A table of `image` and `truth`, if the protocol asks for answers.
    clusters : str or Path, optional
        A table of `image` and `cluster`.
    regions : str or Path, optional
        A table of shapes or a folder of masks. Without it, regions.csv or masks/ beside the images.
    reference : str or Path, optional
        A study that recorded a reference, or a table of fixations. Without it, one is simulated.
    predicted : str or Path, optional
        A table from `expertise predict`. Without it, a protocol's predicted scanpaths are made now.
    screen : str or (int, int), optional
        The screen in pixels, as "1920x1080" or (1920, 1080). Without it, that of the reference's
        study, or else 1920x1200.
    screen_width_cm, distance_cm : float, optional
        The width of the screen's picture, and its distance from the eyes. Give both, and `screen`.
    fit : bool
        Shrink images that are larger than the screen.
    window : str or (float, float), optional
        The centre and width for all DICOM images, as "40,400" or (40, 400). Without it, each
        file's own.
    expert, novice : str
        What the reference calls its groups. `novice` is needed only if it is not obvious.
    column : dict of str to str, optional
        From our names of columns to those in your tables, such as ``{"x": "GazeX"}``.
    encoding : str, optional
        The tables' text encoding, if it is misjudged.
    seed : int
        It fixes the assignments, and all that is synthetic or simulated.

    Returns
    -------
    NewStudy
    """
    folder, seed = as_path("study", study), as_seed(seed)
    require_flags(fit=fit)
    require_texts(expert=expert)
    require_optional_texts(novice=novice, encoding=encoding)
    sources = Sources(
        images=as_optional_path("images", images),
        pairs=as_optional_path("pairs", pairs),
        window=None if window is None else parse_window(window),
        truth=as_optional_path("truth", truth),
        clusters=as_optional_path("clusters", clusters),
        regions=as_optional_path("regions", regions),
        reference=as_optional_path("reference", reference),
        predicted=as_optional_path("predicted", predicted),
        expert=expert,
        novice=novice,
        columns=as_column_names(column),
        encoding=encoding,
    )
    require_gaze_columns(sources.columns, {**REFERENCE.kinds, **TRUTH.kinds, **CLUSTERS.kinds})
    stated_screen = _build_screen(screen, screen_width_cm, distance_cm)
    protocol_text = read_whole_protocol(str(protocol or DEFAULT_PROTOCOL))
    materials = sources.gather(
        parse_protocol(protocol_text, "The protocol"), seed, make_progress_bar("Reference")
    )
    if protocol is None and _lacks_novices(materials):
        add_note("The reference has no novices, so the protocol's novice condition is left out.")
        protocol_text = remove_novice_trainers(protocol_text)
    manifest = Manifest(
        seed=seed,
        synthetic_images=materials.is_synthetic,
        screen_measured=distance_cm is not None,
        screen=stated_screen or _assume_screen(materials),
    )
    materials = replace(materials, stimuli=show_progress(materials.stimuli, "Images"))
    beside = Path(protocol or "").parent
    return _summarise(
        create_study(
            folder, manifest, protocol_text, materials, fit_to_screen=fit, protocol_folder=beside
        )
    )


def _build_screen(
    size: str | Size | None, width_cm: float | None, distance_cm: float | None
) -> Screen | None:
    """Return the screen that the user described, if they did."""
    screen = None if size is None else Screen().resize(parse_screen_size(size))
    if width_cm is None and distance_cm is None:
        return screen
    if screen is None or width_cm is None or distance_cm is None:
        raise InputError(
            "To work out degrees, highlighter needs --screen, --screen-width-cm and "
            "--distance-cm together. Give all three, or leave out the last two."
        )
    measured = {"width_cm": width_cm, "distance_cm": distance_cm}
    return Screen.parse(screen.model_dump() | measured, "The screen")


def _assume_screen(materials: Materials) -> Screen:
    """Return the paper's screen, with as many pixels as the reference's observers had."""
    source = materials.recorded_in
    return Screen().resize(source.manifest.screen.size_px) if source else Screen()


def _lacks_novices(materials: Materials) -> bool:
    return materials.reference is not None and NOVICE not in set(materials.reference["group"])


def _summarise(study: Study) -> NewStudy:
    protocol = study.protocol
    counts = study.reference.groupby("group")["observer"].nunique()
    quality = study.manifest.prediction and study.manifest.prediction.quality
    return NewStudy(
        study=study.folder,
        protocol=protocol.name,
        conditions=[condition.name for condition in protocol.conditions],
        stimuli=len(study.stimuli),
        synthetic_images=study.manifest.synthetic_images,
        reference=None if protocol.records_reference else find_reference_origin(study.reference),
        observers={str(group): count for group, count in counts.items()},
        px_per_deg=study.manifest.screen.px_per_deg,
        needs_group=protocol.records_reference and not protocol.default_group,
        predicted=0 if study.predicted is None else study.predicted["stimulus"].nunique(),
        predicted_gain_bits=quality.model_bits - quality.centre_bits if quality else None,
    )


@dataclass(frozen=True)
class SyntheticPrints(Result):
    """The folder that `make_prints` made.

    Attributes
    ----------
    folder : Path
        It can be given to `new_study` as `images`.
    matching, different : int
        How many of its pairs show one finger, and how many show two.
    """

    folder: Path
    matching: int
    different: int

    @property
    def pairs(self) -> int:
        return self.matching + self.different


@carries_notes
def make_prints(
    folder: str | Path, *, matching: int = 26, different: int = 2, hard: bool = False, seed: int = 0
) -> SyntheticPrints:
    """Make synthetic pairs of prints with their landmarks, as `highlighter prints` does.

    Parameters
    ----------
    folder : str or Path
        A new or empty folder.
    matching : int
        How many pairs show one finger, from 1 to 1000.
    different : int
        How many pairs show two fingers, from 0 to 1000.
    hard : bool
        Make the two fingers of a pair differ only in minutiae.
    seed : int
        The same seed gives the same prints.

    Returns
    -------
    SyntheticPrints
    """
    require_whole_number("matching", matching, 1, _MOST_PAIRS)
    require_whole_number("different", different, 0, _MOST_PAIRS)
    require_flags(hard=hard)
    made = SyntheticPrints(as_path("folder", folder), matching, different)
    require_new_folder(made.folder)
    pairs = make_synthetic_pairs(as_seed(seed), matching, different, hard=hard)
    write_folder(show_progress(pairs, "Prints", made.pairs), made.folder, ASSUMED_PX_PER_DEG)
    mark_synthetic(made.folder)
    return made
