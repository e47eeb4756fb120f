"""One inked impression of a finger on paper."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stimuli.prints.fields import Field, noise, pixel_grid, ramp, value_at
from stimuli.prints.finger import CENTRE_PX, Finger
from stimuli.prints.warp import Warp, random_warp
from stimuli.stimulus import PAIR_SIZE_PX, Landmark

SHAPE_PX = (PAIR_SIZE_PX[1], PAIR_SIZE_PX[0] // 2)
PAPER_GREY = 245.0
MIN_VISIBLE_CONTACT = 0.8


@dataclass(frozen=True, eq=False)
class Impression:
    pixels: NDArray[np.uint8]
    landmarks: tuple[Landmark, ...]


def random_impression(rng: np.random.Generator, finger: Finger) -> Impression:
    warp = random_warp(rng, SHAPE_PX, CENTRE_PX)
    outline = _outline(rng) * _off_joint(rng, warp, finger.joint_px)
    contact = outline * _inked(rng)
    darkness = _darkness(rng, warp.image(finger.relief), contact)
    landmarks = []
    for kind, on_finger_px in finger.landmarks_px.items():
        points_px = warp.points_px(on_finger_px)
        # The flow around a core or delta still shows it when the point itself took no ink.
        visible = value_at(contact if kind == "minutia" else outline, points_px)
        for point in points_px[visible > MIN_VISIBLE_CONTACT]:
            landmarks.append(Landmark(kind, float(point.real), float(point.imag)))
    pixels = np.clip(np.rint(_paper(rng) * (1 - darkness)), 0, 255).astype(np.uint8)
    return Impression(pixels, tuple(landmarks))


def _outline(rng: np.random.Generator) -> Field:
    """Return 1 where the finger met the paper, fading to 0 at a ragged edge."""
    x, y = pixel_grid(SHAPE_PX)
    x, y = x - SHAPE_PX[1] / 2, y - SHAPE_PX[0] / 2
    down = y / rng.uniform(480, 515)
    half_width_px = rng.uniform(375, 405) * (1 + rng.uniform(0, 0.12) * np.minimum(down, 0.2))
    across = (x + rng.uniform(-30, 30) * down) / half_width_px
    # A pressed finger leaves an oval and a rolled one nearly a box; each corner is its own.
    tip, base = rng.uniform(2.1, 3.0, 2), rng.uniform(2.6, 4.5, 2)
    left, right = (np.where(y < 0, tip[i], base[i]).astype(np.float32) for i in (0, 1))
    power = np.where(x < 0, left, right)
    radius = (np.abs(across) ** power + np.abs(down) ** power) ** (1 / power)
    radius += 0.028 * noise(rng, SHAPE_PX, 190) + 0.012 * noise(rng, SHAPE_PX, 30)
    fade = 0.1 + 0.16 * ramp(noise(rng, SHAPE_PX, 350), -1, 1.5)
    margin_px = np.minimum(SHAPE_PX[1] / 2 - np.abs(x), SHAPE_PX[0] / 2 - np.abs(y))
    return ramp((1.05 - radius) / fade, 0, 1) * ramp(margin_px, 2, 36)


def _off_joint(rng: np.random.Generator, warp: Warp, joint_px: float) -> Field:
    """Return 0 in the fold of the joint, which does not reach the paper, and 1 away from it."""
    distance_px = np.abs(warp.y_px - joint_px + 7 * noise(rng, SHAPE_PX, 110))
    return ramp(distance_px + 9 * noise(rng, SHAPE_PX, 220), -12, rng.uniform(20, 45))


def _inked(rng: np.random.Generator) -> Field:
    """Return 0 on the small patches of skin that took no ink, and 1 elsewhere."""
    dryness = noise(rng, SHAPE_PX, 22) + 0.5 * noise(rng, SHAPE_PX, 130)
    return 1 - 0.85 * ramp(dryness - rng.uniform(0, 0.7), 1.9, 3.3)


def _darkness(rng: np.random.Generator, relief: Field, contact: Field) -> Field:
    """Return the share of the light that the ink absorbs."""
    pressure = rng.uniform(-0.6, 0.6) + 0.6 * noise(rng, SHAPE_PX, 240)
    pressure += 0.25 * noise(rng, SHAPE_PX, 60)
    grain = noise(rng, SHAPE_PX, 2.2)
    clumps = noise(rng, SHAPE_PX, 4.5)
    # Pressure squashes a ridge wider; at the edge only the highest points of a ridge touch.
    touch = relief + 0.2 * pressure + 0.18 * grain + 0.16 * clumps - 1.9 * (1 - contact) ** 1.5
    ridge_density = (0.95 + 0.25 * pressure) * (0.6 + 0.4 * contact) * ramp(touch, -0.85, 0.9)
    # Too much ink, or a slip, also greys the furrows.
    smudge = ramp(pressure + 0.6 * noise(rng, SHAPE_PX, 170), -1.6, 2.6)
    furrow_density = (0.1 + 0.5 * smudge) * contact**2 * ramp(relief, -2.2, -0.9)
    density = (ridge_density * ramp(contact, 0, 0.1) + furrow_density) * np.exp(
        0.2 * grain + 0.1 * clumps
    )
    return np.asarray(1 - np.exp(-density), dtype=np.float32)


def _paper(rng: np.random.Generator) -> Field:
    """Return the grey of bare card, with its fibres and a little stray ink."""
    fibres = noise(rng, SHAPE_PX, 2.6)
    specks = ramp(fibres + 0.45 * noise(rng, SHAPE_PX, 120), 2.2, 4.5)
    return PAPER_GREY - 1.6 * fibres - 70 * specks
