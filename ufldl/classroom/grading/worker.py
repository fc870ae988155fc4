"""The process in which student code runs. It reads one job a line, and answers with a verdict."""

import __future__

import faulthandler
import gc
import importlib
import json
import linecache
import os
import queue
import sys
import threading
from pathlib import Path
from typing import IO, Any

from ufldl.classroom.checker.checking import check
from ufldl.classroom.registry import all_exercises, find_exercise

MAX_MESSAGE = 4000


def examine(
    name: str, statements: list[str], supplied: list[str], secret: str | None
) -> tuple[str | None, str]:
    """Run the statements afresh, with the references of `supplied`, and check the function."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    faults = []
    for number, source in enumerate(statements):
        namespace.update({helper: find_exercise(helper).reference for helper in supplied})
        filename = f"<{name} {number}>"
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        try:
            # A name that only an annotation uses must not cost a mark.
            exec(compile(source, filename, "exec", __future__.annotations.compiler_flag), namespace)
        except BaseException as error:
            faults.append(f"`{source.splitlines()[0]}` raised {type(error).__name__}: {error}")
    if not callable(namespace.get(name)):
        return "raises", "\n".join([f"{name} could not be defined as a function.", *faults])
    try:
        report = check(namespace[name], name, secret=secret)
    except BaseException as error:  # such as KeyboardInterrupt, which check lets through
        return "raises", f"Checking {name} ended in {type(error).__name__}."
    return report.mistake, "\n\n".join([report.message, *(() if report.passed else faults)])


def serve(deadline: float, modules: list[str]) -> None:
    sys.path.append(str(Path.cwd()))
    for module in modules:
        importlib.import_module(module)

    # Student code may print and read as it likes, so the grader's pipes are moved out of its way.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard_stream in (0, 1, 2):
        os.dup2(nowhere, standard_stream)

    jobs: queue.Queue[str] = queue.Queue()
    threading.Thread(target=_receive, args=[requests, jobs], daemon=True).start()
    all_exercises()  # loaded now, so that no student's time is charged for it
    gc.freeze()
    print("ready", file=replies, flush=True)
    while job := jobs.get():
        # Ends the process even from inside C code, should the grader be killed meanwhile.
        faulthandler.dump_traceback_later(deadline, file=nowhere, exit=True)
        mistake, message = examine(**json.loads(job))
        gc.collect()  # what one exercise leaves behind must not count against the next
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps([mistake, message[:MAX_MESSAGE]]), file=replies, flush=True)


def _receive(requests: IO[str], jobs: queue.Queue[str]) -> None:
    for line in requests:
        jobs.put(line)
    os._exit(0)  # the grader has gone


if __name__ == "__main__":
    serve(float(sys.argv[1]), sys.argv[2:])
