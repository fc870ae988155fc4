"""`minimize`: find the theta with the lowest cost, and say truly whether that worked."""

from typing import Any

from ufldl.arrays import Objective, Theta
from ufldl.optimize.bookkeeping.flat import FlatObjective
from ufldl.optimize.bookkeeping.result import Callback, Result
from ufldl.optimize.bookkeeping.run import Run, Stop
from ufldl.optimize.bookkeeping.verdict import Unfinished, judge
from ufldl.optimize.search import Search


def minimize(
    objective: Objective,
    theta0: Theta,
    *data: Any,
    max_iter: float = 500,
    max_evals: float | None = None,
    gradient_tol: float = 1e-5,
    corrections: int = 100,
    method: str = "lbfgs",
    callback: Callback | None = None,
    progress: bool = True,
) -> Result:
    """Minimise objective(theta, *data) -> (cost, gradient) with L-BFGS, starting from theta0.

    theta0 is an array of any shape or a dict of arrays, and the result's theta is like it.
    The run ends when no entry of the gradient exceeds gradient_tol, and a look around finds no
    cost that is lower by more than that fraction. L-BFGS remembers the last `corrections` steps.
    callback(step) sees the start and each iteration, and a true answer stops the run.
    Ctrl-C stops it too, and the result then holds the best point so far.
    """
    run = Run(FlatObjective(objective, theta0, data), max_iter, max_evals, callback, progress)
    search = Search(run, method, corrections, gradient_tol)

    def descend_to_the_bottom() -> Stop:
        while True:
            stop = judge(run, search.descend(), gradient_tol)
            if not isinstance(stop, Unfinished):
                return stop
            run.require_iterations_left()
            search.gradient_tol = min(search.gradient_tol, run.current.steepness / 100)
            run.best = stop.lower
            run.accept(stop.lower)

    return run.result(run.drive(descend_to_the_bottom))
