"""The view's window: its layout and its keys."""

import string

from PyQt6.QtCore import QSize, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PyQt6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QProgressBar, QSizePolicy, QWidget

from highlighter.display.base import CTRL
from highlighter.display.painting import paint
from highlighter.display.shapes import BAD, GOOD, LEFT_EYE, RIGHT_EYE, Disc, Line, Rgb, Shape
from highlighter.operator_view.base import CALIBRATE_KEY, OPERATOR_KEYS, PAUSE_KEY, STOP_KEY
from highlighter.operator_view.history import LOSS_WINDOW_MS, Eye
from highlighter.operator_view.messages import Update, ViewSetup
from highlighter.operator_view.mirror import Mirror
from highlighter.operator_view.readings import describe_alert, describe_progress, take_readings
from highlighter.tracking.base import Head

TITLE = "Operator's view"

_KEYS = {ord(char.upper()): char for char in string.ascii_lowercase + string.digits} | {
    Qt.Key.Key_Space: "space",
    Qt.Key.Key_Return: "return",
    Qt.Key.Key_Enter: "return",
    Qt.Key.Key_Left: "left",
    Qt.Key.Key_Right: "right",
    Qt.Key.Key_Up: "up",
    Qt.Key.Key_Down: "down",
    Qt.Key.Key_F2: PAUSE_KEY,
    Qt.Key.Key_F3: CALIBRATE_KEY,
    Qt.Key.Key_Escape: STOP_KEY,
}
_PANEL: Rgb = (48, 51, 57)
_GUIDE: Rgb = (84, 88, 96)
# Dark, since its light also falls on the participant's eyes.
_STYLE = f"""
View {{ background: #202226 }}
QLabel {{ color: #e8e8e8; font-size: %(letter)dpx }}
#title, #alert {{ font-size: %(large)dpx; font-weight: bold }}
#name {{ color: #a4a9b1 }}
#left {{ color: rgb{LEFT_EYE} }}
#right {{ color: rgb{RIGHT_EYE} }}
#value, #alert {{ font-weight: bold; padding: 3px 8px; border-radius: 4px }}
QLabel[poor="true"] {{ color: white; background: rgb{BAD} }}
QProgressBar {{ background: rgb{_PANEL}; border: none; max-height: 8px }}
QProgressBar::chunk {{ background: rgb{GOOD} }}
"""


class View(QWidget):
    pressed = pyqtSignal(str)

    def __init__(self, setup: ViewSetup, size: QSize) -> None:
        super().__init__()
        self.setWindowTitle(TITLE)
        letter_px = max(min(size.width() // 72, size.height() // 40), 11)
        self.setStyleSheet(_STYLE % {"letter": letter_px, "large": 1.3 * letter_px})
        self._screen = setup.screen
        self._title, self._activity, self._alert = (
            _make_label("title"),
            _make_label(),
            _make_label("alert"),
        )
        self._progress, self._bar = _make_label(), QProgressBar()
        self._mirror, self._head = Mirror(setup), _HeadBox()
        self._values: dict[str, QLabel] = {}
        self._released: tuple[int, int] | None = None

        self._bar.setTextVisible(False)
        self._alert.setWordWrap(True)
        self._alert.setMinimumHeight(4 * letter_px)  # Kept free, so that nothing jumps.
        self._head.setMinimumSize(15 * letter_px, 4 * letter_px)
        self._head.setMaximumHeight(11 * letter_px)
        for label in (self._title, self._activity):  # A long text must not widen the window.
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        keys = _make_label("name", "F2  pause       F3  calibrate       Esc  stop")
        footer = QHBoxLayout()
        footer.addWidget(self._progress, stretch=1)
        footer.addWidget(keys)

        grid = QGridLayout(self)
        grid.setContentsMargins(*[letter_px] * 4)
        grid.setHorizontalSpacing(letter_px)
        grid.addWidget(self._title, 0, 0)
        grid.addWidget(self._activity, 1, 0)
        grid.addWidget(self._alert, 0, 1, 2, 2)
        grid.addWidget(self._mirror, 2, 0, 1, 2)
        grid.addLayout(self._make_panel(letter_px), 2, 2)
        grid.addWidget(self._bar, 3, 0, 1, 3)
        grid.addLayout(footer, 4, 0, 1, 3)
        grid.setRowStretch(2, 1)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 1)

    def present(self, update: Update, eyes: tuple[Eye, Eye]) -> None:
        status = update.status
        self._title.setText(status.title)
        self._activity.setText(status.activity)
        self._progress.setText(describe_progress(status))
        self._bar.setMaximum(max(status.trials_total, 1))
        self._bar.setValue(status.trials_done)
        _show(self._alert, text := describe_alert(update), is_poor=bool(text))
        for name, reading in take_readings(update, eyes, self._screen).items():
            _show(self._values[name], reading.text, is_poor=reading.is_poor)
        self._mirror.present(update, eyes)
        self._head.present(update.head)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        assert event is not None
        ctrl = Qt.KeyboardModifier.ControlModifier
        allowed = ctrl | Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.KeypadModifier
        # X11 repeats a key as a release and a press at one instant, which Qt often fails to mark.
        is_repeat = event.isAutoRepeat() or (event.key(), event.timestamp()) == self._released
        if event.key() in _KEYS and not is_repeat and not event.modifiers() & ~allowed:
            name = _KEYS[event.key()]
            has_ctrl = event.modifiers() & ctrl and name not in OPERATOR_KEYS
            self.pressed.emit(CTRL + name if has_ctrl else name)

    def keyReleaseEvent(self, event: QKeyEvent | None) -> None:
        assert event is not None
        self._released = event.key(), event.timestamp()

    def _make_panel(self, letter_px: int) -> QGridLayout:
        panel = QGridLayout()
        panel.addWidget(_make_label("name", "Eye position"), 0, 0, 1, 2)
        panel.addWidget(self._head, 1, 0, 1, 2)
        panel.setVerticalSpacing(3)
        panel.setRowStretch(1, 100)
        panel.setColumnMinimumWidth(1, 8 * letter_px)
        for name, style, caption in (
            ("distance", "name", "Distance"),
            ("", "name", f"It should be {self._screen.distance_cm:g} cm"),
            ("", "name", ""),
            ("", "name", f"Data loss in the last {LOSS_WINDOW_MS / 1000:g} s"),
            ("left", "left", "● Left eye"),
            ("right", "right", "● Right eye"),
            ("", "name", ""),
            ("accuracy", "name", "Accuracy"),
            ("drift", "name", "Drift"),
            ("cue", "name", "Cue"),
        ):
            row = panel.rowCount()
            panel.addWidget(_make_label(style, caption), row, 0, 1, 1 if name else 2)
            if name:
                self._values[name] = _make_label("value")
                panel.addWidget(self._values[name], row, 1, Qt.AlignmentFlag.AlignRight)
        panel.setRowStretch(panel.rowCount(), 1)
        return panel


class _HeadBox(QWidget):
    """The tracker's field of view, as in a mirror."""

    _head = Head()

    def present(self, head: Head) -> None:
        self._head = head
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        width, height = self.width(), self.height()
        shapes: list[Shape] = [
            Line((width / 2, 0), (width / 2, height), _GUIDE, 1),
            Line((0, height / 2), (width, height / 2), _GUIDE, 1),
        ]
        for at, rgb in ((self._head.left, LEFT_EYE), (self._head.right, RIGHT_EYE)):
            if at is not None:
                shapes.append(Disc((at[0] * width, at[1] * height), width / 26, rgb))
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(*_PANEL))
            paint(painter, shapes)


def _make_label(style: str = "", text: str = "") -> QLabel:
    label = QLabel(text)
    label.setObjectName(style)
    label.setTextFormat(Qt.TextFormat.PlainText)
    return label


def _show(label: QLabel, text: str, *, is_poor: bool) -> None:
    label.setText(text)
    if label.property("poor") != is_poor:
        label.setProperty("poor", is_poor)
        label.setStyleSheet("")  # Makes Qt match the style's rules again.
