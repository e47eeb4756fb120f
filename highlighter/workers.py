"""Sharing jobs between this process and others, which are started alike on every system.

`multiprocessing` would run a user's script again, and could import their `analysis.py` in place of
ours. Only JSON passes between the processes. This module loads at once, so that the workers can
start while their parent is still importing.
"""

import json
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from importlib import import_module
from queue import Empty, SimpleQueue
from subprocess import PIPE, Popen
from threading import Thread
from typing import Any, Generic, NamedTuple, TypeVar

from highlighter.errors import InputError
from highlighter.files.writing import describe_os_error
from highlighter.notes import collect_notes, mute_notes, notes_for
from highlighter.processes import make_python_command, tune_memory

add_note = notes_for(__name__)

Job = TypeVar("Job")

_MOST_PROCESSES = 8  # Each takes about 200 MB, and more would wait for the disk.
_ENDED_EARLY = (
    "A process that did a part of this work ended early. The computer may have too little memory. "
    "Close other programs, and try again."
)
_MARK = "\x1e"  # It begins an answer, since a library may print as it loads.


class Outcome(NamedTuple):
    """What a job came to. Its notes and its fault wait until it is this job's turn."""

    value: Any = None
    notes: Sequence[str] = ()
    fault: str = ""


def count_cores() -> int:
    """Return the number of cores that this process may use. joblib takes long to import."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def count_workers(jobs: int, least_jobs_each: int) -> int:
    """Return how many processes to start beside this one. Too few jobs do not repay a start."""
    return max(min(count_cores(), _MOST_PROCESSES, jobs // least_jobs_each) - 1, 0)


class Workers(Generic[Job]):
    """Processes that take jobs from one queue. Leaving the `with` block kills them.

    Each calls `run_worker(*arguments)` in `module`, which must call `serve`. A job and its result
    must be plain JSON values, and the arguments arrive as text.
    """

    def __init__(self, count: int, module: str, *arguments: object) -> None:
        code = f"from {__name__} import start_worker; start_worker()"
        self.count, self._command = count, make_python_command(code, module, *arguments)
        self._queue: SimpleQueue[tuple[Job, Future[Outcome]] | None] = SimpleQueue()
        self._submitted: list[Future[Outcome]] = []
        self._started: list[tuple[Popen[str], Thread]] = []

    def __enter__(self) -> "Workers[Job]":
        # The processes fill the cores, so the threads of NumPy would only wait for each other.
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        for _ in range(self.count):
            try:
                process = Popen(
                    self._command, stdin=PIPE, stdout=PIPE, encoding="latin-1", env=environment
                )
            except OSError:  # The system allows no more, so those that run do all the jobs.
                break
            feeder = Thread(target=self._feed, args=[process], daemon=True)
            feeder.start()
            self._started.append((process, feeder))
        return self

    def __exit__(self, *_: object) -> None:
        for process, _feeder in self._started:
            process.kill()
            self._queue.put(None)
        while self._started:
            process, feeder = self._started.pop()
            feeder.join()
            with suppress(OSError):  # It may have ended before it had read its job.
                process.communicate()

    @property
    def unfinished(self) -> int:
        """How many results `finish` will yield."""
        return len(self._submitted)

    def submit(self, *jobs: Job) -> None:
        """Queue jobs. The workers begin on them while this process does something else."""
        for job in jobs:
            self._submitted.append(Future())
            self._queue.put((job, self._submitted[-1]))

    def finish(self, work: Callable[[Job], Any]) -> Iterator[Any]:
        """Do here the jobs that no worker has taken, and yield all results in their order."""
        submitted, self._submitted = self._submitted, []
        for future in submitted:
            with suppress(Empty):
                while not future.done() and (waiting := self._queue.get_nowait()):
                    waiting[1].set_result(_attempt(work, waiting[0]))
            while not future.done():  # On Windows, Ctrl-C does not end a wait that has no limit.
                wait([future], timeout=0.1)
            outcome = future.result()
            for note in outcome.notes:
                add_note(note)
            if outcome.fault:
                raise InputError(outcome.fault)
            yield outcome.value

    def _feed(self, process: "Popen[str]") -> None:
        if _await_answer(process) is None:  # It could not start, so the others do its share.
            return
        while waiting := self._queue.get():
            answer = None
            with suppress(OSError, MemoryError):  # A job with no outcome would be awaited for ever.
                print(json.dumps(waiting[0]), file=process.stdin, flush=True)
                answer = _await_answer(process)
            waiting[1].set_result(answer or Outcome(fault=_ENDED_EARLY))
            if answer is None:
                return


def _await_answer(process: "Popen[str]") -> Outcome | None:
    assert process.stdout is not None
    for line in process.stdout:
        if _MARK in line and line.endswith("\n"):
            return Outcome(*json.loads(line.rpartition(_MARK)[2]))
    return None


def _attempt(work: Callable[[Job], Any], job: Job) -> Outcome:
    with mute_notes(), collect_notes() as notes:
        try:
            return Outcome(work(job), notes)
        except InputError as error:
            return Outcome(None, notes, str(error))


def start_worker() -> None:
    """Run in the worker, before its slow imports."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C, its parent ends it.
    tune_memory()
    module, *arguments = sys.argv[1:]
    # What is worth saying of the study, or is wrong with it, its parent says.
    with mute_notes(), suppress(InputError, OSError, MemoryError):
        import_module(module).run_worker(*arguments)


def serve(work: Callable[[Any], object]) -> None:
    """Answer each job on standard input, until the parent ends."""
    with suppress(BrokenPipeError):
        _answer(Outcome())  # It is ready.
        for line in sys.stdin:
            try:
                outcome = _attempt(work, json.loads(line))
            except OSError as error:
                outcome = Outcome(fault=describe_os_error(error))
            _answer(outcome)


def _answer(outcome: Outcome) -> None:
    # Not through sys.stdout, which would complain at the exit if the parent has gone.
    with open(sys.stdout.fileno(), "wb", closefd=False) as pipe:
        pipe.write(f"{_MARK}{json.dumps(outcome, default=str)}\n".encode())
