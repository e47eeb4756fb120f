"""The synthesiser's claims, checked from its pixels by methods that it does not use itself."""

from dataclasses import dataclass

import numpy as np
import pytest
from PIL import Image
from scipy import fft, ndimage
from scipy.spatial import KDTree

from stimuli.prints import pairs, synthetic_pairs
from stimuli.prints.orientation import Pattern
from stimuli.prints.warp import random_warp

PERIOD_PX = 16  # Of the synthetic ridges, roughly.
READ_PERIOD_PX = 8  # Every print is read at this scale, so that real and synthetic compare.


@dataclass
class Reading:
    """What a conventional reader finds in one print. Points are x + iy in the original's pixels."""

    zoom: float
    grey: np.ndarray
    inside: np.ndarray
    doubled_flow: np.ndarray  # Its angle is twice the ridges', and its length their coherence.
    minutiae: np.ndarray
    clear: np.ndarray  # Where the flow is coherent. Elsewhere the reader invents minutiae.
    clear_minutiae: np.ndarray

    def flow_at(self, points):
        where = [np.imag(points) * self.zoom, np.real(points) * self.zoom]
        return ndimage.map_coordinates(self.doubled_flow, where, order=1)

    def poincare_index(self, centre, radius_px):
        flow = self.flow_at(centre + radius_px * np.exp(2j * np.pi * np.arange(90) / 90))
        return round(np.angle(np.roll(flow, -1) / flow).sum() / (2 * np.pi)) / 2


def inked_area(pixels):
    """The largest grey region. Opening it removes a real card's rules and labels."""
    blurred = ndimage.uniform_filter(pixels.astype(np.float32), 21)
    inked = blurred < np.percentile(blurred, 90) - 35
    labels, _ = ndimage.label(ndimage.grey_opening(inked, size=61))
    return labels == 1 + np.argmax(np.bincount(labels.ravel())[1:])


def frequencies(shape):
    return fft.rfftfreq(shape[1]) + 1j * fft.fftfreq(shape[0])[:, None]


def ridge_period_px(pixels, inside):
    power = np.abs(fft.rfft2((pixels - pixels[inside].mean()) * inside)) ** 2
    frequency = np.abs(frequencies(pixels.shape))
    band = (frequency > 1 / 28) & (frequency < 1 / 6)
    return 1 / np.average(frequency[band], weights=power[band] ** 2)


def doubled_flow(grey):
    gradient = sum(
        unit * ndimage.gaussian_filter(grey, 1, order=order)
        for unit, order in ((1, (0, 1)), (1j, (1, 0)))
    )
    energy = ndimage.gaussian_filter(np.abs(gradient) ** 2, 5)
    return -ndimage.gaussian_filter(gradient**2, 5) / (energy + 1e-6)


def binary_ridges(grey, flow):
    """Keep, at each pixel, only the wedge of the spectrum that lies across the ridges there."""
    spectrum, frequency = fft.rfft2(grey - grey.mean()), frequencies(grey.shape)
    spectrum *= np.exp(-0.5 * ((np.abs(frequency) * READ_PERIOD_PX - 1) / 0.3) ** 2)
    heading = np.angle(frequency)
    wedges = [
        fft.irfft2(spectrum * np.exp(-8 * np.cos(heading - angle) ** 2), grey.shape)
        for angle in np.arange(12) * np.pi / 12
    ]
    return np.choose(np.rint(np.angle(flow) / (2 * np.pi) * 12).astype(int) % 12, wedges) < 0


def neighbours(image):
    """The eight neighbours, clockwise from north, and how many separate runs they form."""
    steps = [(1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)]
    ring = np.array([np.roll(image, step, (0, 1)) for step in steps])
    return ring, (ring & ~np.roll(ring, 1, 0)).sum(0, dtype=np.uint8)


def skeleton_minutiae(ridges):
    """Thin the ridges to lines, and mark where a line stops or forks."""
    for turn in (0, 4) * 5:
        ring, runs = neighbours(ridges)
        north, east, south, west = np.roll(ring, turn, 0)[::2]
        count = ring.sum(0, dtype=np.uint8)
        spare = (runs == 1) & (count >= 2) & (count <= 6) & ~(east & south & (north | west))
        ridges = ridges & ~spare
    return ridges & np.isin(neighbours(ridges)[1], (1, 3))


def read(pixels):
    inside = inked_area(pixels)
    zoom = READ_PERIOD_PX / ridge_period_px(pixels, inside)
    size = round(pixels.shape[1] * zoom), round(pixels.shape[0] * zoom)
    grey = np.asarray(Image.fromarray(pixels).resize(size), dtype=np.float32)
    inside = np.asarray(Image.fromarray(inside).resize(size))
    flow = doubled_flow(grey)
    interior = ndimage.minimum_filter(inside, 2 * READ_PERIOD_PX + 1, mode="constant")
    y, x = np.nonzero(skeleton_minutiae(binary_ridges(grey, flow)) & interior)
    minutiae = (x + 0.5 + 1j * (y + 0.5)) / zoom - (0.5 + 0.5j)
    clear = interior & (ndimage.gaussian_filter(np.abs(flow), 2 * READ_PERIOD_PX) > 0.65)
    return Reading(zoom, grey, inside, flow, minutiae, clear, minutiae[clear[y, x]])


def halves(stimulus):
    """Each print's reading, with its stated landmarks by kind, in its own pixels."""
    for left in (0, 840):
        own = [mark for mark in stimulus.landmarks if left <= mark.x < left + 840]
        stated = {
            kind: np.array([complex(mark.x - left, mark.y) for mark in own if mark.kind == kind])
            for kind in ("core", "delta", "minutia")
        }
        yield read(stimulus.pixels[:, left : left + 840]), stated


def nearest_px(points, others):
    return np.abs(points[:, None] - others).min(axis=1)


@pytest.fixture(scope="module")
def mates():
    return {
        pattern: list(halves(pairs.synthetic_pair(np.random.default_rng(seed), "", pattern, True)))
        for seed, pattern in enumerate(Pattern)
    }


@pytest.fixture(scope="module")
def prints(mates):
    return [half for pair in mates.values() for half in pair]


@pytest.fixture(scope="module")
def small_set():
    return list(synthetic_pairs(5, matching=2, different=2))


def test_pairs_have_the_papers_format(small_set):
    assert [pair.name for pair in small_set] == ["pair_01", "pair_02", "pair_03", "pair_04"]
    assert sorted(pair.match for pair in small_set) == [False, False, True, True]
    for pair in small_set:
        assert (pair.pixels.shape, pair.pixels.dtype, pair.split_x) == ((1050, 1680), "uint8", 840)
        assert all(0 <= mark.x < 1680 and 0 <= mark.y < 1050 for mark in pair.landmarks)
        assert {mark.x < 840 for mark in pair.landmarks if mark.kind == "core"} == {True, False}
        for bare in (pair.pixels[:3], pair.pixels[-3:], pair.pixels[:, 837:843]):
            assert 235 < bare.mean() < 250


def test_the_seed_fixes_everything_whatever_the_threads(small_set, monkeypatch):
    monkeypatch.setattr(pairs, "MAX_THREADS", 1)
    for first, again in zip(small_set, synthetic_pairs(5, 2, 2), strict=True):
        assert np.array_equal(first.pixels, again.pixels)
        assert (first.landmarks, first.match) == (again.landmarks, again.match)
    (other,) = synthetic_pairs(6, matching=1, different=0)
    assert not np.array_equal(other.pixels, small_set[0].pixels)


def test_the_default_set_has_every_pattern_and_hides_the_differing_pairs(monkeypatch):
    monkeypatch.setattr(
        pairs, "synthetic_pair", lambda _, name, pattern, match, hard: (pattern, match)
    )
    monkeypatch.setattr(pairs, "MAX_THREADS", 1)
    places = set()
    for seed in range(100):
        patterns, matches = zip(*synthetic_pairs(seed), strict=True)
        assert set(patterns) == set(Pattern)
        assert (matches.count(True), matches.count(False)) == (26, 2)
        places.update(np.flatnonzero(~np.array(matches)))
    assert len(places) == 28


def test_a_negative_count_is_refused_at_the_call():
    with pytest.raises(ValueError, match="different must be 0 or more, not -1"):
        synthetic_pairs(0, different=-1)


def test_prints_fill_their_half_around_a_central_core(prints):
    for reading, stated in prints:
        assert reading.inside.mean() > 0.55
        assert np.abs(stated["core"] - (420 + 525j)).max() < 170


@pytest.mark.parametrize(
    ("pattern", "cores", "delta_sides"),
    [(Pattern.LEFT_LOOP, 1, {1}), (Pattern.RIGHT_LOOP, 1, {-1}), (Pattern.WHORL, 2, {-1, 1})],
)
def test_ridges_turn_round_the_stated_cores_and_deltas(mates, pattern, cores, delta_sides):
    sides = set()  # One impression may hide a delta.
    for reading, stated in mates[pattern]:
        assert len(stated["core"]) == cores
        sides.update(np.sign((stated["delta"] - stated["core"][0]).real))
        for kind, index in (("core", 0.5), ("delta", -0.5)):
            for point in stated[kind]:
                assert reading.poincare_index(point, 1.5 * PERIOD_PX) == index
    assert sides == delta_sides


def test_an_arch_has_no_singularity_and_bends_most_at_its_core(mates):
    for reading, stated in mates[Pattern.ARCH]:
        (core,) = stated["core"]
        assert len(stated["delta"]) == 0
        assert reading.poincare_index(core, 200) == 0
        places = core + np.array([0, -120, 120, -250j, 250j])
        bends = np.abs(np.angle(reading.flow_at(places + 50) / reading.flow_at(places - 50)))
        assert np.argmax(bends) == 0


def test_ridges_are_nearly_level_at_the_base(prints):
    for reading, _ in prints:
        flow = reading.flow_at(np.arange(250, 600, 10) + 900j).mean()
        assert abs(np.degrees(np.angle(flow)) / 2) < 15


def test_ridges_end_or_fork_at_the_stated_minutiae(prints):
    def share_near(points, others):
        return np.mean(nearest_px(points, others) < PERIOD_PX)

    confirmed = np.mean([share_near(s["minutia"], r.minutiae) for r, s in prints])
    listed = np.mean([share_near(r.clear_minutiae, s["minutia"]) for r, s in prints])
    by_chance = np.mean([share_near(s["minutia"] + 40, r.minutiae) for r, s in prints])
    assert confirmed > 0.85
    assert listed > 0.7
    assert by_chance < 0.25


def test_points_move_with_the_image():
    y, x = np.indices((1152, 936))
    points = np.array([200 + 200j, 470 + 580j, 720 + 930j])
    spots = np.exp(-(nearest_px((x + 1j * y).ravel(), points) ** 2) / 18).reshape(x.shape)
    warp = random_warp(np.random.default_rng(0), (1050, 840), 468 + 576j)
    image = warp.image(spots.astype(np.float32))
    labels, _ = ndimage.label(image > 0.02)
    seen = np.array(ndimage.center_of_mass(image, labels, [1, 2, 3])) @ [1j, 1]
    assert np.abs(warp.points_px(points) - seen).max() < 0.3


def align(left, ours, right, theirs):
    """Return `ours` moved on to `theirs` by a turn and shift, and then by a smooth bend too."""

    flow_change = right.flow_at(theirs) / left.flow_at(ours)[:, None]

    def votes(turn):
        parallel = np.abs(np.angle(flow_change / turn**2)) < 0.6
        shifts = (theirs - turn * ours[:, None])[parallel]
        tree = KDTree(np.c_[shifts.real, shifts.imag])
        counts = tree.query_ball_point(tree.data, 12, return_length=True)
        return counts.max(), turn * ours + shifts[counts.argmax()]

    turns = np.exp(1j * np.radians(np.arange(-22, 23, 2)))
    rigid = bent = max(map(votes, turns), key=lambda vote: vote[0])[1]
    x, y = ours.real / 500 - 1, ours.imag / 500 - 1
    terms = np.array([x**i * y**j for i in range(4) for j in range(4 - i)]).T
    for reach_px in (16, 16, 14, 12, 10, 8):
        close = nearest_px(bent, theirs) < reach_px
        targets = theirs[np.abs(bent[close, None] - theirs).argmin(axis=1)]
        bent = terms @ np.linalg.lstsq(terms[close], targets, rcond=None)[0]
    return rigid, bent


def share_matched(left, right):
    _, bent = align(left, left.clear_minutiae, right, right.minutiae)
    return np.mean(nearest_px(bent, right.minutiae) < PERIOD_PX / 2)


def test_mates_agree_and_others_do_not(small_set):
    for pair in small_set:
        (left, _), (right, _) = halves(pair)
        assert (share_matched(left, right) > 0.5) == pair.match


def test_mates_differ_in_stretch_crop_and_ink(mates):
    for (left, left_stated), (right, right_stated) in mates.values():
        ours, theirs = left_stated["minutia"], right_stated["minutia"]
        rigid_px, bent_px = (
            nearest_px(moved, theirs) for moved in align(left, ours, right, theirs)
        )
        assert np.median(rigid_px) > 1.5 * np.median(bent_px) > 1
        assert bent_px.max() > 2 * PERIOD_PX
        tones = [np.array(Image.fromarray(side.grey).resize((8, 10))) for side in (left, right)]
        assert np.abs(tones[0] - tones[1])[2:-2, 2:-2].mean() > 5


def likeness(reading):
    grey = reading.grey[reading.inside]
    detail = reading.grey - ndimage.gaussian_filter(reading.grey, READ_PERIOD_PX)
    clear_periods2 = reading.clear.sum() / READ_PERIOD_PX**2
    return {
        "ridges across": reading.inside.sum(axis=1).max() / READ_PERIOD_PX,
        "minutiae read": len(reading.minutiae),
        "minutiae per 100 clear periods²": 100 * len(reading.clear_minutiae) / clear_periods2,
        "dark grey": np.percentile(grey, 5),
        "median grey": np.median(grey),
        "light grey": np.percentile(grey, 95),
        "paper grey": np.median(reading.grey[~reading.inside]),
        "ridge contrast": detail[reading.inside].std(),
        "unevenness": (reading.grey - detail)[reading.inside].std(),
        "coherence": np.abs(reading.doubled_flow[reading.inside]).mean(),
    }


def test_likeness_to_real_prints(shared, prints):
    files = [file for file in (shared / "data/prints").glob("*.png") if "latent" not in file.name]
    real = [likeness(read(np.asarray(Image.open(file)))) for file in files]
    ours = [likeness(reading) for reading, _ in prints]
    unlike = []
    for name in real[0]:
        spreads = [
            np.percentile([row[name] for row in rows], [10, 50, 90]) for rows in (real, ours)
        ]
        print(name, *("{1:.3g} ({0:.3g} to {2:.3g})".format(*s) for s in spreads), sep=" | ")
        if not spreads[0][0] <= spreads[1][1] <= spreads[0][2]:
            unlike.append(name)
    assert unlike == []
