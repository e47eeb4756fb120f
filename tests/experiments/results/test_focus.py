"""A window without the keyboard focus is recorded, shown to the operator, and in the verdict."""

from dataclasses import replace

import pandas as pd

from experiments.results.focus import describe_lost_focus
from experiments.results.verdict import judge
from highlighter.display.base import BLANK
from highlighter.operator_view.messages import Update
from highlighter.operator_view.readings import describe_alert
from highlighter.tracking.base import Head
from tests.support.studies import assisted, run_with


def test_each_loss_is_recorded_and_the_verdict_counts_the_trials_that_it_touched(study_with):
    alerts = []

    def click_elsewhere_twice(me):
        window = me.devices.display._display
        for is_due in (lambda: True, lambda: me.scene.picture):
            yield from me.until(is_due)
            for has_focus in (False, True):
                window.has_focus = has_focus
                yield from me.waits(200)
                alerts.append(
                    describe_alert(Update(BLANK, None, False, (), 0, [], Head(), me.status))
                )

    recording = run_with(study_with(), assisted(click_elsewhere_twice))
    assert ["Click the participant's screen" in alert for alert in alerts] == [True, False] * 2
    log = recording.log[recording.log["event"].str.startswith("focus")]
    assert log["event"].tolist() == ["focus_lost", "focus_back"] * 2
    verdict = judge(recording)
    assert verdict.usable
    (remark,) = (each for each in verdict.remarks if "focus" in each)
    assert f"2 times. In 1 of the {verdict.trials} trials" in remark

    def describe(*parts):
        return describe_lost_focus(replace(recording, log=pd.concat(parts)))

    assert describe(log[:0]) == ""
    assert describe(log[:2]).endswith("once, but no trial that counts was affected.")
    never_back = f"once. In {verdict.trials} of the {verdict.trials} trials"
    assert never_back in describe(log[:1])
    assert never_back in describe(log[:1], log[1:2].assign(launch=2))
    assert "no trial that counts" in describe(log[:1].assign(launch=2))
