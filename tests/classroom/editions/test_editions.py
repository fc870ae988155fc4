"""The exercise edition: how it is made, and that every lesson's is fit to use."""

import ast
import json
import re
from contextlib import closing

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from tests.classroom import small_lesson
from tests.classroom.small_lesson import code, write_lesson
from ufldl.classroom.editions.assignment import source_notebook
from ufldl.classroom.editions.exercise_edition import exercise_edition, write_edition
from ufldl.classroom.editions.lesson import ANSWER, Lesson
from ufldl.classroom.grading.marking import Marking
from ufldl.classroom.grading.programs import Code
from ufldl.classroom.grading.sandbox import Limits, Sandbox
from ufldl.classroom.grading.uploads import Cell
from ufldl.classroom.syllabus import all_lessons, match_name

every_lesson = pytest.mark.parametrize("lesson", all_lessons(), ids=lambda path: path.stem)


def committed(lesson):
    return nbformat.read(lesson.parent / "exercises" / lesson.name, as_version=4)


def test_an_edited_edition_is_never_overwritten(tmp_path):
    lesson = write_lesson(tmp_path)
    target = tmp_path / "exercises" / lesson.name
    assert [write_edition(lesson), write_edition(lesson)] == ["written", "unchanged"]
    write_lesson(tmp_path, [*small_lesson.cells(), code("added = 1")])
    assert write_edition(lesson) == "written" and "added" in target.read_text()
    write_lesson(tmp_path)
    for edited in (target.read_text().replace("YOUR CODE HERE", "mine"), "not JSON"):
        target.write_text(edited)
        assert write_edition(lesson) == "edited" and target.read_text() == edited


def test_links_hints_and_the_names_that_a_stub_needs(tmp_path):
    cells = exercise_edition(write_lesson(tmp_path)).cells
    text = "\n".join(cell.source for cell in cells)
    assert f"(../{small_lesson.NAME}.ipynb)" in text and "(02_logistic_regression.ipynb)" in text
    assert "(../../docs/exercises.md#the-mistakes)" in text
    assert text.count("<summary>Hint 3") == 4 and "giveaway" not in text
    for cell in cells:
        if "YOUR CODE HERE\n" in cell.source:
            exec(cell.source, {})


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (code("from ufldl.models.softmax import softmax_cost"), "would replace the learner's"),
        (code("from math import sin, cos", "exercise"), "must only import one function"),
        (code("from math import sin", "exercise"), "None of the exercises"),
        (code("1 +"), "not Python"),
    ],
)
def test_a_lesson_that_breaks_the_conventions_is_refused(tmp_path, cell, cause):
    with pytest.raises(ValueError, match=cause):
        Lesson(write_lesson(tmp_path, [*small_lesson.cells(), cell]))


def test_lessons_are_found_by_number_stem_or_word():
    names = ["01_linear_regression", "05_softmax_regression", "15_sparse_coding"]
    for query in ("5", "05", "softmax", "Softmax-Regression", "05_softmax_regression.ipynb"):
        assert match_name(query, names, "lesson") == names[1]
    with pytest.raises(ValueError, match="more than one"):
        match_name("regression", names, "lesson")
    with pytest.raises(ValueError, match="Choose from"):
        match_name("soft", names, "lesson")


@every_lesson
def test_the_committed_edition_is_up_to_date(lesson):
    assert committed(lesson) == exercise_edition(lesson), "run python scripts/make_exercises.py"


def test_every_edition_has_a_lesson():
    editions = (all_lessons()[0].parent / "exercises").glob("*.ipynb")
    assert {path.name for path in editions} <= {path.name for path in all_lessons()}


@every_lesson
def test_the_edition_gives_nothing_away(lesson):
    worked, edition = Lesson(lesson), committed(lesson)
    text = re.sub(r"\s", "", "".join(cell.source for cell in edition.cells))
    for task in worked.tasks.values():
        name, body = task.exercise.name, ast.parse(f"if 1:\n{task.stub.body}").body[0].body
        steps = [ast.unparse(s) for s in body if not isinstance(s, ast.Import | ast.ImportFrom)]
        steps = [re.sub(r"\s|^return", "", step) for step in steps]
        shown = sum(len(step) for step in steps if step in text)
        assert shown < sum(map(len, steps)) / 2, f"half of {name}, or more, is in the edition"
        assert f"show_source({name})" not in text
    for answer in ANSWER.findall("\n".join(cell.source for cell in worked.notebook.cells)):
        assert re.sub(r"\s", "", answer) not in text
    assert not re.search("<summary>(?!Hint)", text)
    assert not any(cell.get("outputs") for cell in edition.cells)
    assert not re.search(r"\]\([^):]*\.ipynb", json.dumps(source_notebook(worked)))


@pytest.mark.slow
def test_the_references_earn_full_marks_in_every_lesson():
    with closing(Sandbox({}, [], Limits())) as sandbox:
        for lesson in all_lessons():
            filled = exercise_edition(lesson, filled=True).cells
            blank = [c.source for c in exercise_edition(lesson).cells if c.cell_type == "code"]
            names = [task.exercise.name for task in Lesson(lesson).tasks.values()]
            submitted = Code([Cell(c.cell_type, c.source) for c in filled], blank, names)
            verdicts = Marking(submitted, sandbox).run("a secret")
            assert [verdicts[name] for name in names if not verdicts[name].passed] == []


@pytest.mark.slow
@every_lesson
def test_untouched_it_says_your_turn_and_filled_in_it_runs_to_the_end(
    lesson, tmp_path, monkeypatch
):
    monkeypatch.setenv("UFLDL_DATA", str(tmp_path))  # empty, so the lesson uses the sample
    blank, filled = committed(lesson), exercise_edition(lesson, filled=True)
    names = [task.exercise.name for task in Lesson(lesson).tasks.values()]
    own = f"assert all(globals()[name].__module__ == '__main__' for name in {names})"
    filled.cells.append(code(own))
    client = NotebookClient(blank, timeout=600, resources={"metadata": {"path": tmp_path}})

    # As a learner would, in one kernel: run until it stops, fill in the blanks, and go on.
    with client.setup_kernel():
        with pytest.raises(CellExecutionError, match="Your turn"):
            for stop, cell in enumerate(blank.cells):
                client.execute_cell(cell, stop)
        report, halt = blank.cells[stop].outputs
        assert "Your turn" in report.data["text/html"]
        assert len(halt.traceback) == 1 and f"Your turn: write {names[0]}" in halt.traceback[0]

        client.nb = filled
        first = next(n for n, cell in enumerate(filled.cells) if "BEGIN SOLUTION" in cell.source)
        for number in range(first, len(filled.cells)):
            client.execute_cell(filled.cells[number], number)
