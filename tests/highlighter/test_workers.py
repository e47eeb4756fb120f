"""This file is also the module that the workers run."""

import _thread
import errno
import json
import os
import sys
import time
from pathlib import Path
from threading import Timer
from unittest.mock import Mock

import pytest

from highlighter.errors import InputError
from highlighter.notes import collect_notes, notes_for
from highlighter.workers import Workers, count_workers, serve


def work(job):
    notes_for(__name__)(f"about {job}")
    print("a library's chatter")
    if job == "refuse":
        raise InputError("That is wrong.")
    if job == "full":
        raise OSError(errno.ENOSPC, "No space left on device", "out.tsv")
    if job == "die":
        os._exit(1)
    if job == "hang":
        time.sleep(60)
    return [job, os.getpid()]


def run_worker(taken):
    def mark_and_work(job):
        Path(taken).touch()
        return work(job)

    serve(mark_and_work)


@pytest.fixture
def hand_over(tmp_path, monkeypatch):
    """Give a job to a worker, in a folder where a user's script has the name of a library."""
    (tmp_path / "json.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [*filter(None, sys.path), str(Path(__file__).parent)])

    def submit(workers, job):
        workers.submit(job)
        deadline_s = time.monotonic() + 60
        while not (tmp_path / "taken").exists():
            assert time.monotonic() < deadline_s
            time.sleep(0.01)

    with Workers(1, "test_workers", tmp_path / "taken") as workers:
        yield workers, submit


def test_results_and_notes_keep_the_order_of_the_jobs(hand_over):
    workers, submit = hand_over
    submit(workers, "é")
    workers.submit(*"bcd")
    with collect_notes() as notes:
        jobs, processes = zip(*workers.finish(work), strict=True)
    assert jobs == tuple("ébcd")
    assert processes[0] != os.getpid()
    assert notes == [f"about {job}" for job in "ébcd"]


@pytest.mark.parametrize(
    ("job", "message"),
    [("refuse", "That is wrong"), ("full", "out.tsv cannot be used"), ("die", "ended early")],
)
def test_a_workers_fault_is_one_message(hand_over, job, message):
    workers, submit = hand_over
    submit(workers, job)
    with pytest.raises(InputError, match=message):
        list(workers.finish(work))


def test_an_answer_too_large_for_the_memory_is_not_awaited(hand_over, monkeypatch):
    workers, submit = hand_over

    def read(line):
        if "about large" in line:
            raise MemoryError
        return json.loads(line)

    monkeypatch.setattr("highlighter.workers.json", Mock(loads=read, dumps=json.dumps))
    submit(workers, "large")
    with pytest.raises(InputError, match="too little memory"):
        list(workers.finish(work))


def test_leaving_does_not_wait_for_a_busy_worker(hand_over):
    workers, submit = hand_over
    submit(workers, "hang")
    start_s = time.monotonic()
    workers.__exit__()
    assert time.monotonic() - start_s < 30


def test_ctrl_c_ends_the_wait_for_a_busy_worker(hand_over):
    workers, submit = hand_over
    submit(workers, "hang")
    start_s = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        Timer(0.1, _thread.interrupt_main).start()  # As on Windows, it wakes no waiting thread.
        list(workers.finish(work))
    assert time.monotonic() - start_s < 30


def test_the_parent_does_the_share_of_a_worker_that_cannot_start():
    with Workers(1, "no_such_module") as workers:
        workers.submit("a", "b")
        assert list(workers.finish(work)) == [["a", os.getpid()], ["b", os.getpid()]]


def test_few_jobs_start_no_process(monkeypatch):
    monkeypatch.setattr("highlighter.workers.count_cores", lambda: 4)
    assert [count_workers(jobs, 2) for jobs in (0, 3, 4, 7, 100)] == [0, 0, 1, 2, 3]
