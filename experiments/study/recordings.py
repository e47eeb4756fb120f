"""Finding a study's recordings. It needs no slow import, so `status` can count them at once."""

from pathlib import Path

SESSIONS = "sessions"


def list_recordings(study: Path) -> list[Path]:
    """Return each participant's finished recording, or else their journal."""
    found = {
        path.stem: path
        for pattern in ("[!.]*.journal", "[!.]*.h5")  # Not the ._ twins that macOS leaves.
        for path in (study / SESSIONS).glob(pattern)
    }
    return [found[participant] for participant in sorted(found)]
