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
from highlighter.trackers.base import TrackerInfo

Design = dict[str, Any]

_TOLERANCE = 0.03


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


class Changes:
    """Rehearsals are compared with rehearsals, and only noted: they are for trying things out."""

    def __init__(self, study: Study, is_rehearsal: bool, is_accepted: bool) -> None:
        self._study = study
        self._is_rehearsal, self._is_accepted = is_rehearsal, is_accepted
        self._earlier = [
            r for r in outlines(study) if (r.session["source"] != REAL) == is_rehearsal
        ]
        self._earlier.sort(key=lambda each: each.launches["started_utc"].iloc[0])

    def in_the_study(self) -> Iterator[Check]:
        study = self._study
        if images := {name for r in self._earlier for name in study.changed_images(r.images)}:
            fault = (
                f"The images of {listing(sorted(images))} have changed since earlier sessions, "
                "which could not be scored beside new ones. Put the originals back, or make a new "
                "study."
            )
            yield required("Same images", fault, "", self._is_rehearsal)
        if self._earlier:
            now = {"protocol": study.protocol_text, "seed": study.manifest.seed}
            now["reference_sha256"] = study.reference_sha256
            before = recorded_design(self._earlier[-1].session)
            yield self._verdict("Same design", differences(before, recorded_design(now)))

    def in_the_rig(self, tracker: TrackerInfo) -> Iterator[Check]:
        if self._earlier and not self._is_rehearsal:
            launch = self._earlier[-1].launches.iloc[-1]
            now = {
                "tracker_rate_hz": tracker.rate_hz,
                "px_per_deg": self._study.manifest.screen.px_per_deg,
            }
            changed = [
                f"{name} (was {launch[name]:.4g}, is {value:.4g})"
                for name, value in now.items()
                if abs(value / launch[name] - 1) > _TOLERANCE
            ]
            changed += [f"tracker (was {launch['tracker']})"] * (tracker.kind != launch["tracker"])
            yield self._verdict("Same rig", changed)

    def _verdict(self, name: str, changed: list[str]) -> Check:
        last = self._earlier[-1].session["participant"]
        text = f"Changed since '{last}': {listing(changed)}." * bool(changed)
        if changed and not (self._is_rehearsal or self._is_accepted):
            fix = "Undo that, or run with --accept-changes if later participants are to differ."
            return required(name, f"{text} {fix}", "")
        return advised(name, text, "As in the last session.")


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
