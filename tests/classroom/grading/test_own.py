"""An instructor's own exercises, and ours in the form that the course's seed picks."""

import re
import subprocess
import sys
from textwrap import dedent

import pytest

from tests.classroom import small_lesson
from tests.classroom.derived import solved
from tests.classroom.grading.students import Copy
from tests.classroom.small_lesson import NAME, code, exercise, write_lesson
from tests.product.test_docs import ROOT, examples
from ufldl.classroom.editions.lesson import Lesson
from ufldl.classroom.grading.collecting.files import zipped
from ufldl.classroom.grading.course import Assignment, Course
from ufldl.classroom.sealed import varied

pytestmark = pytest.mark.slow

MODULE = '''
from functools import partial
import numpy as np
from private import largest
from shapes import scaled
from ufldl.classroom.exercise import Exercise
from ufldl.classroom.registry import register
from ufldl.classroom.sealed import sealed

def own_range(x):
    """The largest entry of x less the smallest."""
    return largest(x) - np.amin(x)

def faulty(f, x):
    return own_range(x)

def range_of(f, x):
    """The range of f(x)."""
    return own_range(f(x))

def power(theta, *, c=2.0):
    """sum(|theta|^{c})"""
    return np.sum(np.abs(theta) ** c)

@sealed(power, c=(2.5, 9.5))
def own_cost(theta):
    """Return the cost and its gradient: {cost}"""

register(Exercise(own_range, lambda rng, m: (rng.normal(size=m),), points=3))
inputs = lambda rng, m: (partial(scaled, 2), rng.normal(size=m))
register(Exercise(range_of, inputs, starter=faulty))
register(Exercise(own_cost, lambda rng, m: (rng.uniform(0.5, 1, size=m),)))
'''
NAMES = ["own_range", "range_of", "own_cost"]


def write_own_lesson(folder, module=MODULE, *more):
    cells = [*small_lesson.cells()[:2], *(exercise(name, "own_exercises") for name in NAMES), *more]
    lesson = write_lesson(folder / "own", cells, "ranges")
    lesson.with_name("own_exercises.py").write_text(module)
    lesson.with_name("private.py").write_text("def largest(x):\n    return x.max(axis=0)")
    lesson.with_name("shapes.py").write_text("def scaled(a, x):\n    return a * x")
    return lesson


@pytest.fixture
def ranges(instructor):
    instructor.lesson = write_own_lesson(instructor.folder)
    assert "5 points" in instructor.run("assign", instructor.lesson)
    instructor.release = instructor.course / "release/ranges"
    instructor.source = instructor.course / "source/ranges"
    return instructor


def answered(instructor, own_range="x.max() - x.min()", power=None):
    copy = Copy(instructor.release / "ranges.ipynb", solved=False)
    stated = "".join(copy.cells[copy.index("own_cost-answer")]["source"])
    c = power or stated.split("|^")[1].split(")")[0]
    copy.answer("own_cost", f"def own_cost(t):\n    return np.sum(t**{c}), {c} * t ** ({c} - 1)")
    copy.answer("range_of", "def range_of(f, x):\n    return own_range(f(x))")
    return copy.answer("own_range", f"def own_range(x):\n    return {own_range}")


def as_a_student(folder, right, wrong):
    """What the checkpoints say of each copy, in a Python that has only the handout."""
    cells = [*right.cells, code("print('NEXT COPY')"), *wrong.cells]
    sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    script = folder / "student.py"
    script.write_text("\n".join(sources), encoding="utf-8")
    run = subprocess.run([sys.executable, "-B", script], cwd=folder, capture_output=True, text=True)
    script.unlink()
    return run.stdout.split("NEXT COPY")


def test_the_handout_holds_no_solution_and_its_checkpoints_still_diagnose(ranges):
    files = {path.name: path.read_text(encoding="utf-8") for path in ranges.release.iterdir()}
    assert set(files) == {"ranges.ipynb", "own_exercises.py", "shapes.py"}
    assert not any(
        leak in "".join(files.values()) for leak in ("amin", "own_range(f(x))", "axis=0")
    )
    assert "return own_range(x)" in files["ranges.ipynb"]  # the code to debug
    mistaken = answered(ranges, "x.max() + x.min()")
    right, wrong = as_a_student(ranges.release, answered(ranges), mistaken)
    assert right.count(": correct.") == 3 and "x.max() + x.min()" in wrong


def test_the_manuals_recipe_makes_an_assignment_that_is_marked(instructor):
    module, _ = next(e for e in examples(ROOT / "docs/exercises.md") if "def ridge_cost" in e[0])
    guide = (ROOT / "docs/instructors.md").read_text(encoding="utf-8")
    (shown,) = re.findall(r"^    from my_exercises .*\n.*", guide, re.MULTILINE)
    cells = [*small_lesson.cells()[:2], code(dedent(shown), "exercise")]
    lesson = write_lesson(instructor.folder / "own", cells, "ridge")
    lesson.with_name("my_exercises.py").write_text(module)
    instructor.run("assign", lesson)

    solution = module[module.index("def ridge_cost") : module.index("def ridge_inputs")]
    answers = {"right": solution, "wrong": solution.replace(" + decay * theta\n", "\n")}
    handout = instructor.course / "release/ridge/ridge.ipynb"
    files = {
        f"{student}.ipynb": Copy(handout, solved=False).answer("ridge_cost", answer).bytes()
        for student, answer in answers.items()
    }
    instructor.run("grade", instructor.hand_in(files))
    totals = {student: row["total"] for student, row in instructor.marks("ridge").items()}
    assert totals == {"right": "2", "wrong": "0"}


def test_only_files_that_the_handout_names_leave_and_never_a_copy_of_a_solution(instructor):
    cell = code("np.loadtxt('data/x.csv')  # see table.txt, ranges.html and ranges.pdf")
    lesson = write_own_lesson(instructor.folder, MODULE, cell)
    instructor.run("assign", lesson)
    notebook = (instructor.course / "source/ranges/ranges.ipynb").read_bytes()
    files = dict.fromkeys(["ranges.ipynb.bak", "ranges.html", "data/old.txt"], notebook)
    files |= dict.fromkeys([".own_exercises.py.swp", "own_exercises.py~"], MODULE.encode())
    files |= dict.fromkeys(["answers.pdf", "notes.py", "data/x.csv", "table.txt"], b"1")
    files |= {"ranges.pdf": b"%PDF", "data/y.zip": zipped({"y.csv": b"1"})}
    files["data/backup.zip"] = zipped({"old.zip": zipped({"ranges.ipynb": notebook})})
    instructor.hand_in(files, "course/source/ranges")
    instructor.hand_in({"ranges.ipynb.bak": notebook}, "course/release/ranges")
    instructor.run("assign", lesson)
    handed_out = {path.name for path in (instructor.course / "release/ranges").rglob("*.*")}
    data = {"x.csv", "y.zip", "table.txt"}
    assert handed_out == {"ranges.ipynb", "own_exercises.py", "shapes.py", *data}


def test_marks_follow_this_years_form_and_charge_a_failure_once(ranges):
    peeks = "(_ for _ in ()).throw(ValueError(own_range.__code__.co_names))"
    files = {
        "right/a.ipynb": answered(ranges).bytes(),
        "helper/a.ipynb": answered(ranges, "x.max()").bytes(),
        "helper/own_exercises.py": MODULE.replace(" - np.amin(x)", "").encode(),
        "last year/a.ipynb": answered(ranges, power=2).bytes(),
        "nosy/a.ipynb": answered(ranges, "0")
        .answer("range_of", f"range_of = lambda f, x: {peeks}")
        .bytes(),
        "stray/a.ipynb": Copy(ranges.handout).bytes(),
    }
    assert f"{NAME}: 1 left alone" in ranges.run("grade", ranges.hand_in(files))
    rows = ranges.marks("ranges")
    assert {student: "".join(row[name] for name in NAMES) for student, row in rows.items()} == {
        "right": "311",
        "helper": "011",
        "last year": "310",
        "nosy": "001",
        "stray": "",
    }
    assert "not this assignment" in rows["stray"]["notes"]
    assert "amin" not in (ranges.course / "feedback/nosy/ranges/ranges.html").read_text()


def test_an_edit_to_a_solution_is_refused_until_it_can_take_effect(ranges):
    ranges.run("grade", ranges.hand_in({"s1.ipynb": answered(ranges).bytes()}))
    late = ranges.hand_in({"s2.ipynb": answered(ranges, "x.max() + x.min()").bytes()}, "late")

    def edit(name):
        text = (ranges.source / name).read_text(encoding="utf-8")
        (ranges.source / name).write_text(text.replace("- np.amin", "+ np.amin"), encoding="utf-8")

    edit("ranges.ipynb")
    for command in (("grade", late), ("assign", ranges.lesson)):
        assert "own_exercises.py: make the two agree" in ranges.run(*command, fails=True)
    edit("own_exercises.py")
    assert "is the one that counts" in ranges.run("assign", ranges.lesson)
    ranges.run("grade", late)
    assert [row["own_range"] for row in ranges.marks("ranges").values()] == ["0", "3"]

    module = ranges.source / "own_exercises.py"
    module.write_text(module.read_text().replace("(2.5, 9.5)", "(10, 12)"))
    assert "states another cost" in ranges.run("grade", late, fails=True)


@pytest.mark.parametrize(
    ("grade_id", "source", "cause"),
    [
        ("log_softmax-answer", "def log_softmax(z):\n    return z", "Undo the edit"),
        ("log_softmax", "checkpoint(log_softmax)\nassert log_softmax(1)", "test cells are not run"),
    ],
)
def test_an_edit_that_marking_would_not_follow_is_refused(instructor, grade_id, source, cause):
    path = instructor.course / "source" / NAME / f"{NAME}.ipynb"
    path.write_bytes(Copy(path, solved=False).write(grade_id, source).bytes())
    assert cause in instructor.run("grade", instructor.handout, fails=True)


@pytest.mark.parametrize(
    ("module", "cells"),
    [
        (MODULE, [code("from own_exercises import faulty")]),
        (MODULE.replace("partial(scaled, 2)", "own_range").replace("own_range(f(x))", "f(x)"), []),
        (MODULE.replace("partial(scaled, 2)", "lambda x: x"), []),
    ],
    ids=["a cell imports from it", "an argument is in it", "an argument is a lambda"],
)
def test_a_handout_that_would_need_the_solutions_module_is_refused(instructor, module, cells):
    lesson = write_own_lesson(instructor.folder, module, *cells)
    assert "a module of its own" in instructor.run("assign", lesson, fails=True)
    assert not list(instructor.course.glob("*/ranges"))


def test_the_seed_picks_the_form_of_one_of_our_derive_exercises(instructor):
    cell = exercise("softened_cost", "ufldl.classroom.exercises.softmax_regression")
    lesson = write_lesson(instructor.folder, [*small_lesson.cells()[:2], cell], "derive")
    instructor.run("assign", lesson)
    handout = instructor.course / "release/derive/derive.ipynb"
    seed = Assignment(Course(instructor.course), "derive").form_seed

    def copy(vary):
        (task,) = Lesson(lesson, vary).tasks.values()
        return Copy(handout, solved=False).answer("softened_cost", solved(task).filled)

    this_year, lessons_own = copy(lambda e: varied(e, seed)), copy(lambda e: e)
    right, wrong = as_a_student(instructor.folder, this_year, lessons_own)
    assert "correct" in right and "softened_cost: correct" not in wrong
    files = {"new.ipynb": this_year.bytes(), "old.ipynb": lessons_own.bytes()}
    instructor.run("grade", instructor.hand_in(files))
    assert [row["total"] == "0" for row in instructor.marks("derive").values()] == [False, True]
