"""Sealed and faulty exercises: the mechanisms, and that each in the course can be passed."""

import inspect
import itertools

import numpy as np
import pytest

from tests.classroom.checker.solutions import written
from tests.classroom.derived import derived_source
from ufldl import check
from ufldl.classroom.checker.cases import AnswerKey
from ufldl.classroom.checker.diagnosis import diagnose
from ufldl.classroom.editions.stubs import make_stub
from ufldl.classroom.exercise import Exercise
from ufldl.classroom.registry import all_exercises
from ufldl.classroom.sealed import sealed, varied

SEALED = [e for e in all_exercises().values() if hasattr(e.reference, "seal")]
FAULTY = [e for e in all_exercises().values() if e.starter]
X = np.array([1.0, -2.0])


def over(exercises):
    return pytest.mark.parametrize("exercise", exercises, ids=lambda exercise: exercise.name)


def cubes(theta, x, *, c=2.0):
    """The sum of {c} x theta^3."""
    return c * np.sum(x * theta**3)


def waves(theta, x, *, c=2.0):
    """The sum of x sin({c} theta)."""
    return np.sum(x * np.sin(c * theta))


@sealed(cubes, waves, c=(1.99, 2.05))
def toy(theta, x):
    """A cost and its gradient.

    {cost}
    """


TOY = Exercise(toy, lambda rng, m: (rng.normal(size=2), X))


def test_it_gives_the_stated_cost_and_its_slope_even_in_single_precision():
    for dtype in float, np.float32:
        cost, gradient = toy(np.array([1, 2], dtype), x=X.astype(dtype))
        assert cost == 2 * (1 - 16)
        np.testing.assert_allclose(gradient, [6, -48], rtol=1e-8)


def test_the_slope_can_be_in_a_later_argument_that_is_a_dict():
    @sealed(lambda x, net, scale: scale * x @ net["W"] @ net["b"], of="net", with_cost=False)
    def slopes(x, net, scale=2):
        """The gradient."""

    gradient = slopes(X, {"W": np.ones((2, 1)), "b": np.array([3.0])})
    np.testing.assert_allclose(gradient["W"], [[6], [-12]])
    np.testing.assert_allclose(gradient["b"], [-2])


def test_the_seed_picks_a_form_and_constants_that_the_stub_states_and_the_reference_uses():
    seen = set()
    for seed in map(str, range(40)):
        exercise = varied(TOY, seed)
        form, c = exercise.reference.seal.form, exercise.reference.seal.constants["c"]
        blank = make_stub(exercise, [], []).blank
        assert form.__doc__.format(c=c) in blank and "sealed" not in blank
        assert exercise.reference(X, X)[0] == form(X, X, c=c)
        assert varied(TOY, seed).reference.__doc__ == exercise.reference.__doc__
        seen.add((form, c))
    assert {form for form, _ in seen} == {cubes, waves}
    assert {c for _, c in seen} == {1.99, 2.01, 2.02, 2.03, 2.04, 2.05}  # never the lesson's


@pytest.mark.parametrize(
    ("forms", "ranges", "docstring", "cause"),
    [
        ([cubes, waves], {}, "Nothing.", "where the form is stated"),
        ([cubes], {"d": (1, 2)}, "{cost}", "keyword-only d"),
        ([cubes], {"c": (1, 1.001)}, "{cost}", "wider range"),
        ([lambda theta: 0], {}, "{cost}", "states its cost"),
    ],
)
def test_a_task_that_a_student_could_not_read_in_full_is_refused(forms, ranges, docstring, cause):
    def task(theta, x): ...

    task.__doc__ = docstring
    with pytest.raises(ValueError, match=cause):
        sealed(*forms, **ranges)(task)


def total(x):
    """The sum of x."""
    return x.sum()


def faulty_total(x):
    """Not for the learner's eyes."""
    # all of them
    return np.sum(x[1:])


def test_a_starter_is_handed_out_under_the_references_name_and_docstring():
    blank = make_stub(Exercise(total, lambda rng, m: (X,), starter=faulty_total), [], []).blank
    exec(blank, namespace := {})
    assert namespace["total"](X) == -2 and namespace["total"].__doc__ == "The sum of x."
    assert "# all of them" in blank and "eyes" not in blank


def one_of_each_form(exercise):
    versions = (varied(exercise, str(seed)) for seed in itertools.count())
    for form in exercise.reference.seal.forms:
        yield next(version for version in versions if version.reference.seal.form is form)


@over(SEALED)
def test_every_form_is_passed_by_its_own_solution_and_by_no_other(exercise):
    versions = [exercise, *one_of_each_form(exercise)]
    for answered, set_ in itertools.product(versions, versions):
        solution = written(derived_source(answered.reference), globals_of(set_))
        finding = diagnose(solution, AnswerKey(set_))
        is_the_same = answered.reference.__doc__ == set_.reference.__doc__
        assert (not finding.mistake) == is_the_same, (answered.reference.__doc__, finding)


def globals_of(exercise):
    return inspect.unwrap(exercise.reference).__globals__


@over(SEALED)
def test_a_sealed_reference_has_nothing_but_its_docstring(exercise):
    assert inspect.getsource(exercise.reference).rstrip().endswith('"""')


@over(FAULTY)
def test_the_faulty_code_runs_and_fails(exercise):
    blank = make_stub(exercise, [], []).blank
    report = check(written(blank), exercise, search=False)
    assert report.mistake not in (None, "not-implemented", "uses-reference")
    assert "NameError" not in report.message
