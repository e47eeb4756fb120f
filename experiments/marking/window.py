"""The expert's window: the image, the instructions beside it, and four buttons."""

from collections.abc import Callable
from html import escape

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QKeySequence, QShortcut
from PyQt6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from experiments.marking.canvas import OUTLINE_COLOUR, PLACE_COLOUR, Canvas
from experiments.marking.files import save_marking
from experiments.marking.model import Marking, list_outlines, list_places, list_without_places
from experiments.marking.strokes import find_outline, find_place, is_click
from experiments.marking.task import Task
from experiments.study.folder import Study
from highlighter.errors import itemise
from highlighter.geometry import Point

_PANEL_WIDTH = 340
_STYLE = """
    QWidget { background: #202020; color: #e0e0e0; font-size: 15px; }
    QPushButton { background: #454545; border: 1px solid #707070; padding: 9px; }
    QPushButton:disabled { background: #282828; border-color: #383838; color: #707070; }
    QScrollArea { border: none; }
"""
_PLACES = f"""
    <p><b style="color: {PLACE_COLOUR}">Click each place</b> that a learner should look at, in the
    order in which you would look. Learners will be led to these places, one after another. Every
    image needs places, even one with no finding.</p>
"""
_OUTLINES = f"""
    <p><b style="color: {OUTLINE_COLOUR}">Outline each finding.</b> Hold the left mouse button
    down, draw around the finding, and let go. An image with no finding gets no outline.</p>
"""
_THE_REST = """
    <p><b>Undo</b> takes back your last mark on this image. <b>Back</b> and <b>Next</b> change the
    image. Press <b>Finish</b> when all are done.</p>
    <p>Each mark is saved at once. You can close the window, and go on another day.</p>
"""


class MarkingWindow(QWidget):
    """Shows only what is saved. `is_finished` says whether Finish closed it."""

    def __init__(self, study: Study, task: Task, marking: Marking) -> None:
        super().__init__()
        self._study, self._task, self.marking = study, task, marking
        self.is_finished = False
        self.canvas = Canvas()
        self.canvas.stroked.connect(self._add_stroke)
        self.heading, self.hint = QLabel(), QLabel()
        self.hint.setTextFormat(Qt.TextFormat.PlainText)
        self.hint.setStyleSheet("color: #ff9d7a; font-weight: bold;")
        self.back = self._make_button("Back", lambda: self._turn(-1), "Left", "PgUp")
        self.next = self._make_button("Next", lambda: self._turn(1), "Right", "PgDown")
        self.undo = self._make_button("Undo", self._undo, "Ctrl+Z", "Backspace")
        self.finish = self._make_button("Finish", self._finish)
        self.setWindowTitle(f"Marks of {marking.expert}")
        self.setStyleSheet(_STYLE)
        self._lay_out()
        self.canvas.show_image(study.image_files.load(marking.shown))
        self._refresh()

    def _make_button(self, text: str, act: Callable[[], None], *keys: str) -> QPushButton:
        button = QPushButton(text)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Or Space would press the last one again.
        button.clicked.connect(lambda: act())
        for key in keys:
            shortcut = QShortcut(QKeySequence(key), self)
            shortcut.setAutoRepeat(False)
            shortcut.activated.connect(button.click)
        return button

    def _lay_out(self) -> None:
        instructions = QLabel((_PLACES if self._task.wants_places else "") + _OUTLINES + _THE_REST)
        instructions.setTextFormat(Qt.TextFormat.RichText)
        instructions.setAlignment(Qt.AlignmentFlag.AlignTop)
        for label in (self.heading, instructions, self.hint):
            label.setWordWrap(True)
        scrolling = QScrollArea()  # On a small screen, the buttons must stay in view.
        scrolling.setWidgetResizable(True)
        scrolling.setWidget(instructions)
        buttons = QGridLayout()
        for index, button in enumerate((self.back, self.next, self.undo, self.finish)):
            buttons.addWidget(button, *divmod(index, 2))
        panel = QWidget()
        panel.setFixedWidth(_PANEL_WIDTH)
        column = QVBoxLayout(panel)
        column.addWidget(self.heading)
        column.addWidget(scrolling, stretch=1)
        column.addWidget(self.hint)
        column.addLayout(buttons)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        row.addWidget(self.canvas, stretch=1)
        row.addWidget(panel)

    def _apply(self, marking: Marking, hint: str = "") -> None:
        save_marking(self._study, marking)
        if marking.shown != self.marking.shown:
            self.canvas.show_image(self._study.image_files.load(marking.shown))
        self.marking = marking
        self._refresh(hint)

    def _refresh(self, hint: str = "") -> None:
        marks, shown, stimuli = self.marking.marks, self.marking.shown, self._task.stimuli
        places, outlines = list_places(marks, shown), list_outlines(marks, shown)
        self.canvas.show_marks(places, outlines)
        truth = self._task.truths.get(shown)
        lines = [
            f"<b style='font-size: 20px'>Image {stimuli.index(shown) + 1} of {len(stimuli)}</b>",
            escape(shown) + (f", listed as <b>{escape(truth)}</b>" if truth else ""),
        ]
        most = self._study.protocol.max_cues
        if not hint and most and len(places) > most:
            hint = f"Learners are led to only the first {most} places."
        self.heading.setText("<br>".join(lines) + "<hr>")
        self.hint.setText(hint)
        self.back.setEnabled(shown != stimuli[0])
        self.next.setEnabled(shown != stimuli[-1])
        self.undo.setEnabled(shown in marks)

    def _add_stroke(self, stroke: list[Point]) -> None:
        task, placement = self._task, self.canvas.placement
        if is_click(stroke) and task.wants_places:
            if place := find_place(stroke[0], placement):
                self._apply(self.marking.add(place))
        elif task.negative and task.truths[self.marking.shown] == task.negative:
            self._refresh(
                f"This image is listed as {task.negative}, so it takes no outline. If you see a "
                "finding, tell the researcher."
            )
        elif outline := find_outline(stroke, placement):
            self._apply(self.marking.add(outline))
        else:
            self._refresh("Nothing was added. To outline, draw all the way around the finding.")

    def _undo(self) -> None:
        self._apply(self.marking.undo())

    def _turn(self, step: int) -> None:
        stimuli = self._task.stimuli
        self._apply(self.marking.go_to(stimuli[stimuli.index(self.marking.shown) + step]))

    def _finish(self) -> None:
        task, marking = self._task, self.marking
        if task.wants_places and (bare := list_without_places(marking.marks, task.stimuli)):
            hint = "This image has no place yet. Click at least one."
            self._apply(marking.go_to(bare[0]), hint)
        elif (bare := task.list_unoutlined(marking.marks)) and not self._confirm(bare):
            self._apply(marking.go_to(bare[0]), "This image has no outline yet.")
        else:
            self._apply(marking.finish())
            self.is_finished = True
            self.close()

    def _confirm(self, unoutlined: list[str]) -> bool:
        numbers = itemise(f"image {self._task.stimuli.index(name) + 1}" for name in unoutlined)
        truth = self._task.truths[unoutlined[0]]
        box = QMessageBox(self)
        box.setWindowTitle("Finish")
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(f"Nothing is outlined on {numbers}, although the true answer is {truth}.")
        box.setDefaultButton(box.addButton("Show the first", QMessageBox.ButtonRole.RejectRole))
        anyway = box.addButton("Finish anyway", QMessageBox.ButtonRole.AcceptRole)
        box.exec()
        return box.clickedButton() is anyway
