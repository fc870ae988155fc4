"""Against minFunc 2012 in GNU Octave: the minimiser, the flags and the scale of the work."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.optimize.problems import TARGET, altered, barrier, bowl, rosenbrock
from ufldl import minfunc


def quietly(fun, x0, *args, **options):
    return minfunc(fun, x0, {"Display": "off", **options}, *args)


@pytest.mark.parametrize(
    ("start", "method", "octave_evaluations"),
    [
        ([0, 0], "lbfgs", 26),
        ([-1.2, 1], "lbfgs", 43),
        ([-1.2, 1], "cg", 53),
        ([-1.2, 1], "qnewton", 57),
        ([-1.2, 1], "newton0", 90),
    ],
)
def test_rosenbrock(start, method, octave_evaluations):
    x, f, exitflag, output = quietly(rosenbrock, start, Method=method)
    assert_allclose(x, 1, atol=1e-4)
    assert f < 1e-9
    assert exitflag == (1 if output.firstorderopt <= 1e-5 else 2)
    assert output.funcCount < 3 * octave_evaluations
    assert output.trace.fval[[0, -1]].tolist() == [rosenbrock(np.array(start))[0], f]
    assert output.trace.funcCount[0] == 1
    assert len(output.trace.optCond) == output.iterations + 1


def test_steepest_descent_crawls_to_the_default_limit():
    _, f, exitflag, output = quietly(rosenbrock, [-1.2, 1], Method="sd")
    assert (exitflag, output.iterations) == (0, 500)
    assert 1e-3 < f < 0.5


def test_limits():
    _, f, exitflag, output = quietly(rosenbrock, [-1.2, 1], maxiter=5)
    assert (round(f, 1), exitflag, output.iterations, output.funcCount) == (4.1, 0, 5, 7)
    _, _, exitflag, output = quietly(rosenbrock, [-1.2, 1], MAXFUNEVALS=10)
    assert (exitflag, output.funcCount + output.checkCount) == (0, 10)
    assert quietly(rosenbrock, [0, 0], MaxIter=np.inf, MaxFunEvals=1e6, useMex=0)[2] in (1, 2)


def test_starting_at_the_minimum():
    _, f, exitflag, output = quietly(rosenbrock, [1, 1])
    assert (f, exitflag, output.iterations, output.funcCount) == (0, 1, 0, 1)


def test_an_infinite_first_step():
    x, f, _, _ = quietly(barrier, [0.3])
    assert (x[0], f) == pytest.approx((0.02, 4.912023005), rel=1e-5)


def test_progress_tolerance():
    assert quietly(rosenbrock, [0, 0], progTol=1e-3, optTol=0)[2] == 2


@pytest.mark.parametrize("fun", [lambda x: (0, 0 * x), altered(bowl, gradient=np.negative)])
def test_a_broken_function_has_a_negative_flag(fun):
    assert quietly(fun, np.zeros(3))[2] == -2


def test_output_function():
    calls = []

    def watch(x, state, i, evaluations, f, t, gtd, g, d, optCond, extra):
        assert (extra, f, optCond) == ("extra", rosenbrock(x)[0], abs(g).max())
        if state == "iter":
            assert_allclose(calls[-1][0] + t * d, x)
            assert gtd < 0
        calls.append((x, state))
        return i == 2

    _, _, exitflag, _ = quietly(lambda x, _: rosenbrock(x), [0, 0], "extra", outputFcn=watch)
    assert exitflag == -1
    assert [state for _, state in calls] == ["init", "iter", "iter", "done"]


@pytest.mark.parametrize(("level", "lines"), [("off", 0), ("final", 1), (None, 5), ("FULL", 6)])
def test_display(capsys, level, lines):
    minfunc(rosenbrock, [0, 0], {"display": level, "MaxIter": 3})
    printed = capsys.readouterr().out
    assert len(printed.splitlines()) == lines
    header = "Iteration FunEvals Step Length Function Val Opt Cond"
    assert (header in " ".join(printed.split())) == (lines > 1)


def test_numerical_differentiation_needs_only_a_cost():
    x, _, exitflag, _ = quietly(lambda x: bowl(x)[0], np.zeros(3), numDiff=1)
    assert exitflag > 0
    assert_allclose(x, TARGET, atol=1e-4)


def test_derivative_check():
    assert quietly(bowl, np.zeros(3), DerivativeCheck="on")[2] > 0
    with pytest.raises(ValueError, match="wrong sign"):
        quietly(altered(bowl, gradient=np.negative), np.zeros(3), DerivativeCheck="on")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"maxIters": 5}, "Did you mean 'MaxIter'"),
        ({"Method": "bfgs"}, "Did you mean 'lbfgs'"),
        ({"Display": "itr"}, "Did you mean 'iter'"),
        ({"MaxIter": 5, "maxiter": 6}, "twice"),
        ({"MaxIter": -1}, "at least 0"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(ValueError, match=words):
        minfunc(bowl, np.zeros(3), options)


def test_the_flag_stands_if_the_evaluations_run_out_while_the_answer_is_vetted():
    x, _, exitflag, output = quietly(bowl, np.zeros(3))
    limit = output.funcCount + output.checkCount - 1
    same_x, _, same_flag, output = quietly(bowl, np.zeros(3), MaxFunEvals=limit)
    assert (same_x.tolist(), same_flag) == (x.tolist(), exitflag)
    assert "No evaluations were left" in output.message
