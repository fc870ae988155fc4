"""The exercise edition: how it is made, and that every lesson's is fit to use."""

import ast
import json
import re

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from scripts import make_exercises
from tests.classroom import small_lesson
from tests.classroom.derived import filled_edition, solved
from tests.classroom.small_lesson import code, write_lesson
from ufldl.classroom.editions.assignment import source_notebook
from ufldl.classroom.editions.exercise_edition import exercise_edition
from ufldl.classroom.editions.lesson import ANSWER, Lesson, read_notebook
from ufldl.classroom.editions.lesson_files import all_lessons, find_lesson, match_name
from ufldl.classroom.editions.worked_edition import worked_edition

every_lesson = pytest.mark.parametrize("lesson", all_lessons(), ids=lambda path: path.stem)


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


def test_the_script_writes_an_edition_beside_a_lesson_and_keeps_an_edited_one(tmp_path):
    lesson = write_lesson(tmp_path)
    edition = lesson.parent / "exercises" / lesson.name
    assert make_exercises.main([str(lesson)]) == 0
    assert read_notebook(edition).cells == exercise_edition(lesson).cells
    edition.write_text("my work")
    assert make_exercises.main([str(lesson)]) == 1
    assert edition.read_text() == "my work"


def test_lessons_are_found_by_number_stem_or_word():
    names = ["01_linear_regression", "05_softmax_regression", "15_sparse_coding"]
    for query in ("5", "05", "softmax", "Softmax-Regression", "05_softmax_regression.ipynb"):
        assert match_name(query, names, "lesson") == names[1]
    with pytest.raises(ValueError, match="more than one"):
        match_name("regression", names, "lesson")
    with pytest.raises(ValueError, match="Choose from"):
        match_name("soft", names, "lesson")


@pytest.mark.parametrize("lesson", all_lessons(), ids=lambda lesson: lesson.stem)
def test_a_missing_notebook_is_not_taken_for_one_of_our_lessons(lesson, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert find_lesson(lesson.name) == find_lesson(lesson.stem) == lesson
    for word in lesson.stem.split("_"):
        with pytest.raises(ValueError, match=f"no notebook at {word}.ipynb"):
            find_lesson(f"{word}.ipynb")


@every_lesson
def test_the_worked_edition_is_the_lesson_with_a_link_to_its_exercises_at_each_end(lesson):
    notebook = nbformat.from_dict(worked_edition(lesson))
    nbformat.validate(notebook)
    title, top, *rest, bottom = notebook.cells
    assert all(f"](exercises/{lesson.name})" in cell.source for cell in (top, bottom))
    assert [title, *rest] == read_notebook(lesson).cells


@every_lesson
def test_the_edition_gives_nothing_away(lesson):
    worked, edition = Lesson(lesson), exercise_edition(lesson)
    text = re.sub(r"\s", "", "".join(cell.source for cell in edition.cells))
    for task in worked.tasks.values():
        name, body = task.exercise.name, ast.parse(f"if 1:\n{solved(task).body}").body[0].body
        steps = [ast.unparse(s) for s in body if not isinstance(s, ast.Import | ast.ImportFrom)]
        steps = [re.sub(r"\s|^return", "", step) for step in steps]
        shown = sum(len(step) for step in steps if step in text)
        limit = 1 if task.exercise.starter else 1 / 2  # faulty code is mostly right
        assert shown < limit * sum(map(len, steps)), f"too much of {name} is in the edition"
        assert f"show_source({name})" not in text
    for answer in ANSWER.findall("\n".join(cell.source for cell in worked.notebook.cells)):
        assert re.sub(r"\s", "", answer) not in text
    assert not re.search("<summary>(?!Hint)", text)
    assert not any(cell.get("outputs") for cell in edition.cells)
    assert not re.search(r"\]\([^):]*\.ipynb", json.dumps(source_notebook([worked], worked.name)))


@pytest.fixture(scope="module")
def finished_course(tmp_path_factory):
    """A learner's folder with every exercise done, so that each lesson runs on their code."""
    folder = tmp_path_factory.mktemp("exercises")
    for lesson in all_lessons():
        nbformat.write(filled_edition(lesson), folder / lesson.name)
    return folder


@pytest.mark.slow
@every_lesson
def test_untouched_it_says_your_turn_and_filled_in_it_runs_to_the_end(
    lesson, finished_course, tmp_path, monkeypatch
):
    monkeypatch.setenv("UFLDL_DATA", str(tmp_path))  # empty, so the lesson uses the sample
    blank, filled = exercise_edition(lesson), filled_edition(lesson)
    names = [task.exercise.name for task in Lesson(lesson).tasks.values()]
    own = f"assert all(globals()[name].__module__ == '__main__' for name in {names})"
    filled.cells.append(code(own))
    client = NotebookClient(blank, timeout=600, resources={"metadata": {"path": finished_course}})
    client.shutdown_kernel = "immediate"  # a polite end takes a second

    # As a learner would, in one kernel: run until it stops, fill in the blanks, and go on.
    with client.setup_kernel():
        with pytest.raises(CellExecutionError, match="Your turn"):
            for stop, cell in enumerate(blank.cells):
                client.execute_cell(cell, stop)
        report, halt = blank.cells[stop].outputs
        assert re.search("Your turn|Not yet", report.data["text/html"])
        assert len(halt.traceback) == 1
        assert re.match(f"Your turn: (write|correct) {names[0]} ", halt.traceback[0])

        client.nb = filled
        first = next(n for n, cell in enumerate(filled.cells) if "BEGIN SOLUTION" in cell.source)
        for number in range(first, len(filled.cells)):
            client.execute_cell(filled.cells[number], number)
    assert "Using our" not in json.dumps([blank, filled])
