"""Noticing that a study is no longer the one that its earlier participants took."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from experiments.cohort import outlines
from experiments.participants import REAL
from experiments.protocol_files import parse_protocol
from experiments.readiness import Check, advised, required
from experiments.study import Study
from highlighter.errors import listing

Design = dict[str, Any]


def recorded_design(session: Mapping[str, Any]) -> Design:
    """Return what must be equal in all of a study's sessions. Comments and layout are not in it."""
    protocol = parse_protocol(session["protocol"], "A recorded protocol")
    design = _flat(protocol.model_dump(), "protocol") | {"seed": session["seed"]}
    design["the order of phases"] = list(protocol.phases)
    if "reference_sha256" in session:
        design["reference"] = session["reference_sha256"]
    return design


def differences(before: Design, now: Design) -> list[str]:
    """Format 1 did not record the reference, so a change in it cannot be told."""
    names = [
        name for name in before | now if name != "reference" or (name in before and name in now)
    ]
    return [
        f"{name} (was {json.dumps(before[name])})" if _is_short(before.get(name)) else name
        for name in names
        if before.get(name) != now.get(name)
    ]


def since_earlier_sessions(study: Study, is_rehearsal: bool, is_accepted: bool) -> Iterator[Check]:
    """Rehearsals are compared with rehearsals, and only noted: they are for trying things out."""
    earlier = [r for r in outlines(study) if (r.session["source"] != REAL) == is_rehearsal]
    if not earlier:
        return
    images = sorted({name for each in earlier for name in study.changed_images(each.images)})
    fault = (
        f"The images of {listing(images)} have changed since earlier sessions, which could not be "
        "scored beside new ones. Put the originals back, or make a new study."
    )
    if images:
        yield required("Same images", fault, "", is_rehearsal)

    last = max(earlier, key=lambda each: each.launches["started_utc"].iloc[0])
    now = {"protocol": study.protocol_text, "seed": study.manifest.seed}
    now["reference_sha256"] = study.reference_sha256
    changed = differences(recorded_design(last.session), recorded_design(now))
    text = f"Changed since '{last.session['participant']}': {listing(changed)}." * bool(changed)
    if changed and not (is_rehearsal or is_accepted):
        fix = "Undo that, or add --accept-changes if later participants are meant to differ."
        yield required("Same design", f"{text} {fix}", "")
    else:
        yield advised("Same design", text, "As in the last session.")


def _flat(value: Any, name: str) -> Design:
    if isinstance(value, tuple) and any(isinstance(each, dict) for each in value):
        parts = {f"{name}[{number}]": each for number, each in enumerate(value, start=1)}
    elif isinstance(value, dict):
        parts = {f"{name}.{key}": each for key, each in value.items()}
    else:
        return {name: value}
    return {key: leaf for part, each in parts.items() for key, leaf in _flat(each, part).items()}


def _is_short(value: Any) -> bool:
    return value is not None and len(json.dumps(value)) <= 20
