"""What must hold for every lesson, if nbval, the editions and GitHub are to make sense of it."""

import ast
import builtins
import copy
import re
from functools import cache

import nbformat
import numpy as np
import pytest

from scripts.refresh_lessons import clean
from tests.lessons.reading import (
    LESSONS,
    MATHS,
    ROOT,
    cells,
    links,
    outputs,
    printed,
    prose,
    read,
    tags,
)
from ufldl.classroom.editions.lesson import Lesson
from ufldl.classroom.registry import all_exercises

MACHINE_PATH = re.compile(
    r"(?<![\w.:/])/(home|Users|tmp|work|root|opt|var)/|site-packages|\b[A-Z]:\\"
)
# GitHub refuses these commands, or KaTeX does; and Markdown eats a backslash before punctuation.
UNPORTABLE = re.compile(
    r"\\(operatorname|newcommand|renewcommand|def|DeclareMathOperator|label|ref|eqref|tag|mbox)\b"
    r"|\\begin\{(align|equation|eqnarray|gather)\*?\}"
    r"|(?<!\\)\\[{}|,;!]"
)
TAGS = {"setup", "exercise", "solution", "question", "self-study"}


@pytest.fixture(params=LESSONS, ids=lambda path: path.stem)
def lesson(request):
    return request.param


def test_the_lessons_are_numbered_from_zero_with_no_gap():
    assert [path.name[:3] for path in LESSONS] == [f"{n:02}_" for n in range(len(LESSONS))]
    assert len(LESSONS) >= 18


def test_the_map_links_to_every_other_lesson():
    assert {path.name for path in LESSONS[1:]} <= set(links(LESSONS[0]))


def test_every_cell_was_run_once_from_top_to_bottom(lesson):
    """nbval compares nothing in a cell that has no execution count."""
    counts = [cell.execution_count for cell in cells(lesson, "code")]
    assert counts == list(range(1, len(counts) + 1))


def test_no_function_of_a_lesson_has_the_name_of_an_exercise(lesson):
    """In an assignment of several lessons, it would take the place of the student's answer."""
    code = "\n".join(cell.source for cell in cells(lesson, "code"))
    assert not set(re.findall(r"^(?:def|class) (\w+)", code, re.MULTILINE)) & set(all_exercises())


def test_no_heading_has_slipped_into_a_code_cell(lesson):
    """There it would pass as a comment, and the section would lose its title."""
    assert not [cell for cell in cells(lesson, "code") if re.search("(?m)^##+ ", cell.source)]


def test_no_cell_is_excused_from_validation(lesson):
    for cell in read(lesson).cells:
        assert tags(cell) <= TAGS
        assert not re.search("NBVAL_|PYTEST_VALIDATE", cell.source)


def test_it_is_as_the_refresh_script_leaves_it(lesson):
    nbformat.validate(read(lesson))
    cleaned = copy.deepcopy(read(lesson))
    clean(cleaned)
    assert cleaned == read(lesson), f"Run: python scripts/refresh_lessons.py {lesson}"


def test_it_is_under_a_megabyte(lesson):
    assert lesson.stat().st_size < 1_000_000


def test_its_outputs_are_from_full_mnist_and_name_no_machine(lesson):
    for output in outputs(lesson):
        assert output.output_type != "error"
        assert "mnist-sample" not in printed(output)
        assert not re.search(r" at 0x[0-9a-f]+", printed(output))
    for text in [*map(printed, outputs(lesson)), *(cell.source for cell in read(lesson).cells)]:
        assert not MACHINE_PATH.search(text)


def test_it_has_a_figure_and_checks_its_own_results(lesson):
    assert any("image/png" in output.get("data", {}) for output in outputs(lesson))
    assert any(re.search(r"\bassert", cell.source) for cell in cells(lesson, "code"))


def test_its_maths_is_portable(lesson):
    for text in prose(lesson):
        assert "$" not in MATHS.sub("", text), f"A dollar sign is not closed in: {text[:60]}"
        for maths in MATHS.finditer(text):
            assert not UNPORTABLE.search(maths[0]), maths[0]
            assert maths[0].count("{") == maths[0].count("}"), maths[0]
            assert r"\qquad" not in maths[0], f"Stack these, to fit a phone: {maths[0]}"
            if maths[0].startswith("$$"):
                before, after = "\n\n" + text[: maths.start()], text[maths.end() :] + "\n\n"
                assert before.rstrip(" ").endswith("\n\n") and after.startswith("\n\n"), maths[0]


def test_its_links_resolve(lesson):
    for link in links(lesson):
        if not link.startswith(("http://", "https://")):
            assert (lesson.parent / link.partition("#")[0]).exists(), link


def test_it_links_to_the_next_lesson(lesson):
    for following in LESSONS[LESSONS.index(lesson) + 1 :][:1]:
        assert following.name in links(lesson)


def test_it_has_three_exercises_of_its_own(lesson):
    assert len(Lesson(lesson).tasks) >= 3 or lesson == LESSONS[0]
    assert {task.exercise.lesson for task in Lesson(lesson).tasks.values()} == {lesson.stem}


def test_each_figure_says_in_words_what_it_shows(lesson):
    for cell in cells(lesson, "code"):
        if any("image/png" in output.get("data", {}) for output in cell.outputs):
            assert len(cell.metadata.get("alt", "").split()) > 3, cell.source


def test_it_opens_with_a_title_and_one_setup_cell(lesson):
    assert read(lesson).cells[0].source.startswith("# ")
    setup = cells(lesson, "code")[0]
    assert [cell for cell in read(lesson).cells if "setup" in tags(cell)] == [setup]
    assert "import numpy as np" in setup.source
    assert "data.load" not in setup.source and not setup.outputs


def test_an_exercise_imports_one_function_and_shows_it(lesson):
    code = cells(lesson, "code")
    exercises = [cell for cell in read(lesson).cells if "exercise" in tags(cell)]
    imported = [
        alias.asname or alias.name
        for cell in code
        for node in ast.walk(ast.parse(cell.source))
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    ]
    assert exercises
    for cell in exercises:
        form = re.fullmatch(r"from ufldl[\w.]* import (\w+)\s+show_source\(\1\)", cell.source)
        assert form, cell.source
        assert imported.count(form[1]) == 1, "A second import would replace the learner's work."
        assert f"def {form[1]}(" in "".join(map(printed, cell.outputs))


def test_questions_are_tagged_and_have_folded_answers(lesson):
    questions = [cell for cell in read(lesson).cells if "question" in tags(cell)]
    answered = [cell for cell in cells(lesson, "markdown") if "<summary>Answer" in cell.source]
    assert questions and questions == answered
    for cell in questions:
        folded = r"\S.*<details>\s*<summary>Answer</summary>\n\n.+\n\n</details>"
        assert re.fullmatch(folded, cell.source, re.DOTALL), cell.source


@cache
def public_names():
    """The names of Python and NumPy, and the package's public functions, classes and arguments."""
    names = {*dir(builtins), *dir(np)}
    for path in (ROOT / "ufldl").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                names.add(node.name)
            elif isinstance(node, ast.arg):
                names.add(node.arg)
    return {name for name in names if not name.startswith("_")}


def test_its_prose_explains_no_name_that_its_code_lacks(lesson):
    """A note on a listing keeps to the lesson's code. Other prose may also use a public name."""
    shown = [cell.source for cell in cells(lesson, "code")] + [*map(printed, outputs(lesson))]
    for cell in cells(lesson, "markdown"):
        shown += re.findall(r"(?s)```.*?```", cell.source)
    in_code = set(re.findall(r"\w+", "\n".join(shown)))

    missing = set()
    for cell in cells(lesson, "markdown"):
        if "question" in tags(cell):  # questions and tables bring in names of their own
            continue
        paragraphs = re.sub(r"(?m)^\|.*", "", cell.source)
        names = set(re.findall(r"`([A-Za-z_]\w+)`", paragraphs)) - in_code
        missing |= names if "solution" in tags(cell) else names - public_names()
    assert not missing
