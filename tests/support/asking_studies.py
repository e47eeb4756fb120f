"""A tiny study with forms, ratings and clicks, and a participant who follows a script."""

from dataclasses import replace

from PIL import Image

import experiments
from experiments.study.folder import Study
from highlighter.display.headless import HeadlessDisplay
from highlighter.trackers.none import NoTracker
from tests.support.studies import Assistant, run_with

PROTOCOL = """
name = "asking"
records_reference = true
default_group = "novice"
stop_key = "q"
conditions = [{ name = "all" }]
fixed_sets = { first = ["a"], second = ["b"] }
calibration.halfway = false
judgement.answers = ["normal", "abnormal", "inconclusive"]
judgement.keys = ["n", "a", "i"]
judgement.never_right = ["inconclusive"]
rating.levels = 5
click.after = ["abnormal"]

[phases.consent]
instructions = [{ text = "Like this.", picture = "example.jpg" }]
form = [
    { name = "consent", text = "Do you agree?", choices = ["no", "yes"], declines = ["no"] },
    { name = "years", text = "How many years?", kind = "number", most = 60 },
]

[phases.first]
sets = ["first"]
steps = [
    { show = "image", judged = true },
    { show = "image", clicked = true },
    { show = "image", rated = true },
    { show = "feedback", duration_ms = 100 },
]

[phases.second]
sets = ["second"]
steps = [{ show = "image", duration_ms = 100 }, { show = "text", rated = true }]

[phases.end]
form = [{ name = "comment", text = "Any comment?", kind = "text", optional = true }]
"""


def make_asking_study(folder, protocol=PROTOCOL):
    """The images are 200x100 on an 800x600 screen, so their top left is at (300, 250)."""
    (images := folder / "images").mkdir()
    for name, grey in (("a", 90), ("b", 100)):
        Image.new("L", (200, 100), grey).save(images / f"{name}.png")
    Image.new("RGB", (1000, 500), "red").save(folder / "example.jpg", comment=b"a patient")
    (folder / "truth.csv").write_text("image,truth\na,abnormal\nb,normal\n")
    (folder / "own.toml").write_text(protocol, encoding="utf-8")
    given = {"protocol": folder / "own.toml", "images": images, "truth": folder / "truth.csv"}
    return Study.open(experiments.new_study(folder / "study", screen="800x600", **given).study)


class Hands(HeadlessDisplay):
    """A display with a keyboard and a mouse, on which typing also presses keys."""

    def __init__(self, screen, clock):
        super().__init__(screen, clock, 60)
        self.pressed, self.clicked, self.letters, self.pointer_px = [], [], "", None

    def keys(self, wanted):
        pressed, self.pressed = self.pressed, []
        return [key for key in pressed if key in wanted]

    def clicks(self):
        clicked, self.clicked = self.clicked, []
        return clicked

    def typed(self):
        letters, self.letters = self.letters, ""
        return letters

    def show_pointer(self, at_px):
        self.pointer_px = at_px

    def hide_pointer(self):
        self.pointer_px = None


class Person(Assistant):
    def frame(self, scene, lit, shapes, samples):
        assert self.devices.clock() < 60_000, f"The session is stuck at: {self.text}"
        super().frame(scene, lit, shapes, samples)

    def types(self, words, letters):
        """Wait for these words, and then type."""
        yield from self.sees(words)
        yield from self.waits(50)
        self.devices.display.letters += letters
        self.devices.display.pressed += ["space" if each == " " else each for each in letters]
        yield from self.waits(50)

    def clicks(self, *places_px):
        self.devices.display.clicked += places_px
        yield from self.waits(50)

    def consents(self):
        yield from self.types("Like this.", " ")
        yield from self.types("Do you agree?", "2\r")
        yield from self.types("How many years?", "2,5\r")

    def finishes(self, comment=""):
        yield from self.until(lambda: self.scene.scale and not self.scene.picture)
        yield from self.types("How likely", "1")
        yield from self.types("Any comment?", f"{comment}\r")


def run_by_hand(study, script, participant="p", has_tracker=False):
    def change(devices):
        tracker = devices.tracker if has_tracker else NoTracker()
        display = Hands(devices.display.screen, devices.clock)
        devices = replace(devices, display=display, tracker=tracker)
        return replace(devices, operator=Person(script, devices))

    return run_with(study, change, participant, source="real")
