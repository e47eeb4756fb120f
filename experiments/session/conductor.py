"""What happens between trials: calibrations, pauses, a silent tracker, and the operator's keys."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from itertools import takewhile

from experiments.protocol.screen_texts import ENGLISH, ScreenTexts, fill
from experiments.protocol.settings import Protocol
from experiments.session import screens
from experiments.session.calibration import REDO_ALL, Calibration
from experiments.session.drift_watch import CalibrationAdvice, DriftWatch
from experiments.session.engine import Engine
from experiments.session.frame_loop import LEAVE, FrameLoop
from experiments.session.interruptions import Declined, Interrupted, Silence, Stopped
from experiments.session.progress import SessionProgress
from experiments.session.prompts import Choices, Prompts
from experiments.trials.model import Trial, make_message
from experiments.trials.practice import select_needed
from highlighter.operator_view.base import CALIBRATE_KEY, PAUSE_KEY
from highlighter.recording.calibrations import ACCEPTED, HALFWAY, OVERRULED, ValidatedPhase
from highlighter.recording.model import DECLINED, NOT_NEEDED, SKIPPED

_DECLINED_TEXT_MS = 3000.0


class Conductor:
    """Leads a participant through one visit, and hands each trial to the engine."""

    def __init__(self, loop: FrameLoop, protocol: Protocol, shift_grey: int | None) -> None:
        """Take the grey, if any, on which the shift of gaze is measured after the last image."""
        self._loop = loop
        self._shift_grey = shift_grey
        self._notice = make_message(protocol.resume_text)
        self._protocol = protocol
        self._tried: Counter[int] = Counter()
        self._watch = DriftWatch(protocol.calibration)
        stop_banner = screens.draw_banner(loop.display.screen, protocol.screen_texts.stop_pending)
        self._engine = Engine(loop, self._watch, stop_banner)
        self._prompts = Prompts(loop, protocol)
        self._calibration: Calibration | None = None
        if device := loop.tracker.calibrator:
            self._calibration = Calibration(loop, self._prompts, device, protocol.calibration)
        # The reason why a calibration or a validation is due, or empty if it is not. A reason is
        # cleared only when the work is done, so that work which was interrupted is repeated.
        self._calibrate_for = self._validate_for = ""
        self._was_silent = self._needs_notice = False

    def run(
        self,
        plan: list[Trial],
        settled: set[int],
        attempts: Mapping[int, int],
        answers: Mapping[int, str],
    ) -> None:
        """Run one visit's trials that are not settled. The last two are of earlier launches."""
        self._engine.first_answers.update(answers)
        self._loop.set_background(self._protocol.background_grey)
        self._tried = Counter(attempts)
        remaining = [trial for trial in plan if trial.number not in settled]
        progress = SessionProgress(plan, remaining)
        self._needs_notice = any(self._tried[trial.number] for trial in plan)
        if progress.viewings_left:
            self._calibrate_for = "resume" if self._needs_notice else "start"
        else:  # Only forms are left, and this launch has no calibration to measure from.
            self._shift_grey = None
        previous = last_viewing = None
        needs = select_needed(plan, self._engine.first_answers, self._protocol.true_answers)
        for trial, is_needed in (each for each in needs if each[0].number not in settled):
            if previous and trial.before == "calibration":
                self._calibrate_for = HALFWAY
                if self._is_free_viewing(previous):
                    self._validate_for = ValidatedPhase(previous.labels.phase, is_over=False).reason
            elif previous and trial.before == "validation":
                self._validate_for = ValidatedPhase(previous.labels.phase, is_over=True).reason
            previous = trial
            if not is_needed:  # What was due before it stays due.
                self._pass_over(trial, NOT_NEEDED)
                progress.count_done(trial, None)
                continue
            if not self._complete_trial(trial, progress):
                self._end_early(plan[trial.number - plan[0].number :], last_viewing, progress)
                return
            last_viewing = trial if trial.has_picture else last_viewing

    def _is_free_viewing(self, trial: Trial) -> bool:
        """Say whether the trial shows a picture and none of its steps is a cued one.

        The protocol's steps are asked, and not the scenes: a control without cues sees none in a
        cued step, and must still be validated at the same times as everyone else.
        """
        return trial.has_picture and not self._protocol.phases[trial.labels.phase].is_cued

    def _complete_trial(self, trial: Trial, progress: SessionProgress) -> bool:
        """Try the trial until it is completed. Return False if the participant leaves instead."""
        loop = self._loop
        loop.records_gaze |= not trial.is_of_form
        while True:
            try:
                is_asked = loop.requests.pop(LEAVE, 0) and progress.viewings_left
                if is_asked and self._prompts.confirm_leaving(self._protocol.stop_text):
                    return False
                loop.update_status(
                    trials_done=progress.viewings - progress.viewings_left,
                    trials_total=progress.viewings,
                    left_ms=progress.left_ms,
                    drift_deg=self._watch.drift_deg,
                )
                self._prepare_for(trial, has_viewings=progress.viewings_left > 0)
                self._tried[trial.number] += 1
                self._run_trial(trial, self._tried[trial.number], progress)
                return True
            except Interrupted as cause:
                self._was_silent |= isinstance(cause, Silence)
            except Declined:
                self._take_leave()
                raise

    def _take_leave(self) -> None:
        """Thank someone who refused consent."""
        loop = self._loop
        loop.log(DECLINED)
        loop.records_gaze = False
        loop.update_status(alert="The participant did not give consent, so the session ends.")
        shapes = screens.draw_text(loop.display.screen, self._protocol.form_texts.declined)
        end_ms = loop.clock() + _DECLINED_TEXT_MS
        while loop.flip(shapes=shapes) < end_ms:
            loop.poll()

    def _end_early(self, rest: list[Trial], last: Trial | None, progress: SessionProgress) -> None:
        """Skip to the closing screen, after validating the phase of `last`, the last viewing."""
        *skipped, closing = rest
        if any(map(_asks_consent, takewhile(lambda each: each.is_of_form, skipped))):
            self._take_leave()  # Or a later visit would go on without it.
            raise Declined
        self._loop.log("left")
        for trial in skipped:
            self._pass_over(trial, SKIPPED)
            progress.count_done(trial, None)
        self._calibrate_for = self._validate_for = ""
        if last and last.labels.kind == "stimulus" and self._is_free_viewing(last):
            self._validate_for = ValidatedPhase(last.labels.phase, is_over=True).reason
        else:
            self._shift_grey = None
        self._complete_trial(closing, progress)

    def _pass_over(self, trial: Trial, status: str) -> None:
        row = {"trial": trial.number, "attempt": 0, "status": status}
        self._loop.journal.add("trials", row | trial.labels.to_columns())

    def _run_trial(self, trial: Trial, attempt: int, progress: SessionProgress) -> None:
        loop, labels = self._loop, trial.labels
        block = f", block {labels.block}" if labels.block else ""
        if trial.mastery:
            block = ", a missed case" if trial.is_return else ""
        loop.update_status(activity=f"{labels.phase}{block}", alert=loop.last_notice)
        loop.last_notice = ""  # The operator sees it during this trial, and no longer.
        notice = self._notice if self._needs_notice and trial.has_picture else None
        self._needs_notice = False
        start_ms = loop.clock()
        self._engine.run_trial(trial, attempt, notice)
        progress.count_done(trial, None if notice else loop.clock() - start_ms)

    def _prepare_for(self, trial: Trial, *, has_viewings: bool) -> None:
        """Do all that is due before this trial: pauses, validations and calibrations."""
        loop, prompts, calibration = self._loop, self._prompts, self._calibration
        if calibration is not None:
            calibration.log.before_trial = trial.number
        while True:
            if prompts.confirm_stop():
                continue
            if loop.requests[PAUSE_KEY]:
                self._pause()
            elif loop.requests.pop(CALIBRATE_KEY, 0):
                self._calibrate_for = "operator"
            elif self._was_silent:
                self._wait_for_tracker(has_viewings=has_viewings)
            elif calibration is None:
                return
            elif self._validate_for:
                decision = calibration.validate(self._validate_for, can_recalibrate=has_viewings)
                self._validate_for, self._needs_notice = "", True
                if decision == REDO_ALL:
                    self._calibrate_for = self._calibrate_for or "validation"
                elif decision in (ACCEPTED, OVERRULED):
                    self._watch.reset(is_mended=decision == ACCEPTED)
            elif trial.is_of_form and has_viewings:
                return  # It needs no gaze, so a calibration is better made after it.
            elif self._calibrate_for:
                self._watch.reset(is_mended=calibration.calibrate(self._calibrate_for))
                self._calibrate_for, self._needs_notice = "", self._calibrate_for != "start"
                del loop.requests[CALIBRATE_KEY]
            elif self._watch.advice and has_viewings:
                self._ask_to_calibrate(self._watch.advice)
            elif self._shift_grey is not None and not has_viewings:
                # The trials are done, so this is not worth a wait for the tracker, or a resumption.
                with suppress(Silence, Stopped):
                    calibration.measure_shift(self._shift_grey)
                self._shift_grey = None
            else:
                return

    def _pause(self) -> None:
        def word(texts: ScreenTexts) -> tuple[str, Choices]:
            offer = {"c": texts.calibrate_first} if self._calibration else {}
            return texts.paused, {"space": texts.go_on} | offer

        self._loop.log("paused")
        if self._prompts.ask(word) == "c":
            self._calibrate_for = "operator"
        del self._loop.requests[PAUSE_KEY]
        self._loop.log("pause over")

    def _wait_for_tracker(self, *, has_viewings: bool) -> None:
        loop = self._loop
        loop.log("tracker silent")
        self._prompts.wait(
            lambda: loop.silent_ms <= 0,
            lambda texts: fill(texts.tracker_silent, cause=loop.last_notice),
        )
        loop.last_notice = ""
        loop.log("tracker back")
        self._prompts.ask(lambda texts: (texts.tracker_back, {"space": texts.go_on}))
        self._was_silent = False
        # A device that lost power may have lost its calibration too.
        if has_viewings and not self._calibrate_for:
            self._validate_for = self._validate_for or "silence"

    def _ask_to_calibrate(self, advice: CalibrationAdvice) -> None:
        def word(texts: ScreenTexts) -> tuple[str, Choices]:
            return advice.describe(texts), {"space": texts.calibrate, "a": texts.go_on_anyway}

        problem = advice.describe(ENGLISH)
        self._loop.log("calibration advised", problem)
        if self._prompts.ask(word) == "space":
            self._calibrate_for = advice.reason
        else:
            self._loop.log("calibration declined", problem)
            self._watch.reset(is_mended=False)


def _asks_consent(trial: Trial) -> bool:
    return any(step.scene.field and step.scene.field.declines for step in trial.steps)
