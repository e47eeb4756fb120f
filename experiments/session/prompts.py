"""The screens between trials: who sees each, and which keys answer it, while Escape still works."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from experiments.protocol.screen_texts import ENGLISH, ScreenTexts
from experiments.protocol.settings import Protocol
from experiments.session import screens
from experiments.session.frame_loop import LEAVE, SILENT_MS, FrameLoop
from experiments.session.interruptions import Interrupted, Silence, Stopped
from highlighter.display.base import CTRL
from highlighter.display.shapes import Shape
from highlighter.operator_view.base import STOP_KEY
from highlighter.tracking.base import Sample

Choices = Mapping[str, str]  # Each key's meaning, with the advised one first.

# Ctrl-Space switches the keyboard's language on many systems, and Ctrl-C would end the program.
_REPLACED_UNDER_CTRL = {"space": "g", "c": "r"}


class Prompt(NamedTuple):
    """One frame of something that the operator is told or asked."""

    shapes: Sequence[Shape]
    for_participant: Sequence[Shape]  # In their place, if the operator has a monitor of their own.
    choices: Choices
    alert: str = ""  # For the banner of the operator's view.
    can_stop: bool = True  # Whether Escape is named among the keys.


class Prompts:
    """Asks the operator and the participant, and keeps recording while it waits.

    Two keyboards on one computer cannot be told apart. So while the operator has a monitor of
    their own, they answer with Ctrl held, which no protocol can ask of a participant.
    """

    def __init__(self, loop: FrameLoop, protocol: Protocol) -> None:
        self.texts = protocol.screen_texts
        self.pause_shapes = screens.draw_text(loop.display.screen, protocol.pause_text)
        self._loop = loop

    def ask(self, word: Callable[[ScreenTexts], tuple[str, Choices]]) -> str:
        """Show the operator a problem and the choices, and return the key chosen."""
        return self.choose(lambda texts: self._draw_problem(*word(texts)))

    def wait(self, is_over: Callable[[], bool], word: Callable[[ScreenTexts], str]) -> None:
        """Show the operator a problem, as it changes, until it is over."""
        self.choose(lambda texts: None if is_over() else self._draw_problem(word(texts), {}))

    def choose(self, draw: Callable[[ScreenTexts], Prompt | None]) -> str:
        """Show what `draw` returns, frame by frame, and return the key that is chosen.

        Return "" as soon as `draw` returns None.
        """
        self._loop.take_keys()  # A key that is left over must not answer.
        while (pressed := self._show_frame(draw)) is not None:
            if not self.confirm_stop() and pressed:
                break
        self._loop.update_status(alert="")
        return pressed or ""

    def animate(
        self, shapes_at: Callable[[float], Sequence[Shape]], samples: list[Sample] | None = None
    ) -> Iterator[float]:
        """Flip without end, yielding each flip's time. Silence or Escape breaks it off.

        `shapes_at` gets the time since the first flip. What arrives is added to `samples`.
        """
        loop = self._loop
        first_ms = t_ms = loop.flip(shapes=shapes_at(0))
        while True:
            yield t_ms
            arrived = loop.poll()
            if samples is not None:
                samples += arrived
            loop.take_keys()
            if self.confirm_stop():
                raise Interrupted
            if loop.silent_ms > SILENT_MS:
                raise Silence
            t_ms = loop.flip(shapes=shapes_at(t_ms - first_ms))

    def confirm_stop(self) -> bool:
        """Return whether Escape was pressed. If so, ask first, and raise `Stopped` on a yes."""
        loop = self._loop
        if not loop.requests.pop(STOP_KEY, 0):
            return False

        def draw(texts: ScreenTexts) -> Prompt:
            choices = {"space": texts.go_on, "y": texts.confirm_stop}
            return self._draw_problem(texts.stop_question, choices)._replace(can_stop=False)

        pressed = None
        while not pressed:
            pressed = self._show_frame(draw)
            del loop.requests[STOP_KEY]
        if pressed == "y":
            loop.log("stopped")
            raise Stopped
        loop.log("stop declined")
        loop.update_status(alert="")
        return True

    def confirm_leaving(self, words: str) -> bool:
        """Ask the participant whether they mean it: unlike the operator's stop, it is final."""
        loop = self._loop
        shapes = screens.draw_text(loop.display.screen, words)
        pressed = loop.take_keys()  # A key that is left over must not answer.
        while self.confirm_stop() or not pressed:
            loop.update_status(alert="The participant is being asked whether they want to stop.")
            loop.poll()
            loop.flip(shapes=shapes)
            pressed = loop.take_keys(["space", "y"])
        loop.update_status(alert="")
        del loop.requests[LEAVE]
        return pressed[0] == "y"

    def _draw_problem(self, problem: str, choices: Choices) -> Prompt:
        shapes = [*self.pause_shapes, screens.draw_problem(self._loop.display.screen, problem)]
        return Prompt(shapes, self.pause_shapes, choices, problem)

    def _show_frame(self, draw: Callable[[ScreenTexts], Prompt | None]) -> str | None:
        """Return the choice that was made, "" if none was, or None if there is nothing to show."""
        loop = self._loop
        has_view = loop.operator.is_open  # Asked at each frame, since the view can die.
        texts = ENGLISH if has_view else self.texts
        if (prompt := draw(texts)) is None:
            return None
        with_ctrl = {CTRL + _REPLACED_UNDER_CTRL.get(key, key): key for key in prompt.choices}
        named = with_ctrl if has_view else {key: key for key in prompt.choices}
        legend = {name: prompt.choices[key] for name, key in named.items()}
        if prompt.can_stop:
            legend[STOP_KEY] = texts.stop
        shapes = [*prompt.shapes, *screens.draw_keys(loop.display.screen, texts, legend)]

        if loop.status.alert != prompt.alert:
            loop.update_status(alert=prompt.alert)
        loop.poll()
        if has_view:
            loop.flip(shapes=prompt.for_participant, operator_shapes=shapes)
        else:
            loop.flip(shapes=shapes)
        heeded = named | with_ctrl
        return next((heeded[name] for name in loop.take_keys(list(heeded))), "")
