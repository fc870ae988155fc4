"""A course over time: marking by hand, new uploads, kills, and an instructor's own material."""

import json
import subprocess
import sys
import time

import nbformat
import psutil
import pytest
from click.testing import CliRunner
from nbgrader.api import Gradebook

from tests.classroom import small_lesson
from tests.classroom.grading.students import HEAD, WRONG_SIGN, Copy
from tests.classroom.small_lesson import NAME, code, exercise, write_lesson
from ufldl.cli import main

pytestmark = pytest.mark.slow

OWN_MODULE = '''
import numpy as np
from ufldl.classroom.exercise import Exercise
from ufldl.classroom.registry import register

def own_range(x):
    """The largest entry of x less the smallest."""
    return np.ptp(x)

register(Exercise(own_range, lambda rng, m: (rng.normal(size=m),), points=3))
'''


def gradebook(instructor):
    return Gradebook(f"sqlite:///{instructor.course / 'gradebook.db'}")


def test_manual_marks_survive_and_only_changed_work_is_redone(instructor):
    wrong = Copy(instructor.handout).answer("softmax_cost", WRONG_SIGN)
    inbox = instructor.hand_in({"s1.ipynb": wrong.bytes(), "s2.ipynb": wrong.bytes()})
    instructor.run("grade", inbox)
    with gradebook(instructor) as book:
        for name, score in {"question_1": 1, "question_2": 0.5, "softmax_cost": 0.25}.items():
            grade = book.find_grade(name, NAME, NAME, "s1")
            grade.manual_score, grade.needs_manual_grade = score, False
        book.find_comment("question_1", NAME, NAME, "s1").manual_comment = "Well <put>."
        book.db.commit()
    assert "graded 0 new" in instructor.run("grade", inbox)
    row = instructor.marks()["s1"]
    assert (row["question_2"], row["softmax_cost"], row["status"]) == ("0.5", "0.25", "done")
    assert "Well &lt;put&gt;." in instructor.read("feedback", "s1")

    instructor.hand_in({"s1.ipynb": wrong.write("question_2", "Another answer.").bytes()})
    assert "graded 1 new" in instructor.run("grade", inbox)
    changed = instructor.marks()["s1"]
    assert changed["total"] == row["total"] and changed["status"] == "review"
    assert "question_2 changed" in changed["notes"] and "question_1" not in changed["notes"]
    assert len(list((instructor.course / "submitted/s1" / NAME).iterdir())) == 2

    # A later batch of one broken file loses nobody's marks, nor notes typed into the CSV.
    table = instructor.course / "grades" / f"{NAME}.csv"
    table.write_bytes(table.read_bytes() + b"a note")
    instructor.run("grade", instructor.hand_in({"s1.ipynb": b"{"}, into="late"))
    assert instructor.marks()["s1"]["total"] == row["total"] and "s2" in instructor.marks()
    assert "earlier upload" in instructor.marks()["s1"]["notes"]
    assert table.with_suffix(".edited-1.csv").read_bytes().endswith(b"a note")


def test_a_kill_leaves_no_process_and_the_next_run_finishes(instructor):
    pid_file, go = instructor.folder / "pid", instructor.folder / "go"
    waits = Copy(instructor.handout).answer(
        "softmax_cost",
        f"import os\n{HEAD}open({str(pid_file)!r}, 'w').write(str(os.getpid()))\n"
        f"    while not os.path.exists({str(go)!r}): pass",
    )
    inbox = instructor.hand_in({"s1.ipynb": Copy(instructor.handout).bytes()})
    instructor.hand_in({"s2.ipynb": waits.bytes()})
    arguments = ["grade", str(inbox), "--seconds", "60"]
    command = [sys.executable, "-c", "from ufldl.cli import main; main()", *arguments]
    with subprocess.Popen([*command, "--course", str(instructor.course)]) as grader:
        record = instructor.course / "grades/records" / NAME / "s1.json"
        while grader.poll() is None and not (record.exists() and pid_file.exists()):
            time.sleep(0.05)
        (worker,) = psutil.Process(grader.pid).children()
        grader.kill()
    try:
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert sum(worker.cpu_times()[:2]) < 20, "the worker outlived the grader"
            time.sleep(0.05)
    except psutil.NoSuchProcess:
        pass
    go.touch()
    assert "graded 1 new or changed, of 2" in instructor.run(*arguments)
    assert [row["softmax_cost"] == "0" for row in instructor.marks().values()] == [False, True]


def test_student_code_runs_in_scratch_without_the_instructors_secrets(instructor, monkeypatch):
    monkeypatch.setenv("PLATFORM_TOKEN", "not for students")
    nosy = "open('litter', 'w').close(); raise ValueError(os.environ.get('PLATFORM_TOKEN'))"
    copy = Copy(instructor.handout).answer("softmax_cost", f"import os\n{HEAD}{nosy}")
    copy.answer("cross_entropy", "def cross_entropy(scores, y):\n    return 0 / m, scores")
    inbox = instructor.hand_in({"s1/work.ipynb": copy.bytes()})
    monkeypatch.chdir(inbox)
    instructor.run("grade", ".")
    page = instructor.read("feedback", "s1")
    assert "ValueError: None" in page and "It uses m from a cell that is not run" in page
    assert not list(instructor.folder.rglob("litter"))
    assert [path.read_bytes() for path in inbox.rglob("*.*")] == [copy.bytes()]


def test_an_instructors_own_exercise_and_one_students_wrong_upload(instructor, monkeypatch):
    monkeypatch.setattr("ufldl.classroom.registry._registered", {})
    cells = [*small_lesson.cells()[:2], exercise("own_range", "own_exercises")]
    lesson = write_lesson(instructor.folder / "own", cells, "ranges")
    lesson.with_name("own_exercises.py").write_text(OWN_MODULE)
    assert "3 points" in instructor.run("assign", lesson)

    def answered(body):
        copy = Copy(instructor.course / "release/ranges/ranges.ipynb", solved=False)
        return copy.answer("own_range", f"def own_range(x):\n    return {body}").bytes()

    files = {
        "s1/a.ipynb": answered("x.max() - x.min()"),
        "s2/a.ipynb": answered("x.max()"),
        "s2/own_exercises.py": OWN_MODULE.replace("np.ptp(x)", "x.max()").encode(),
        "s3/a.ipynb": answered("np.ptp(x)"),
        "s4/a.ipynb": Copy(instructor.handout).bytes(),
    }
    assert f"{NAME}: 1 left alone" in instructor.run("grade", instructor.hand_in(files))
    assert [row["own_range"] for row in instructor.marks("ranges").values()] == ["3", "0", "3", ""]
    assert "not this assignment" in instructor.marks("ranges")["s4"]["notes"]


def test_points_changed_in_the_source_reach_marks_already_given(instructor):
    inbox = instructor.hand_in({"s1.ipynb": Copy(instructor.handout).bytes()})
    instructor.run("grade", inbox)
    lesson = instructor.folder / "lessons" / f"{NAME}.ipynb"
    source = instructor.course / "source" / NAME / f"{NAME}.ipynb"
    edited = Copy(source, solved=False)
    edited.cells[edited.index("softmax_cost")]["metadata"]["nbgrader"]["points"] = 10
    source.write_bytes(edited.bytes())
    assert "was kept" in instructor.run("assign", lesson)
    instructor.run("grade", inbox)
    assert instructor.marks()["s1"]["softmax_cost"] == "10"

    handout = instructor.handout.read_bytes()
    source.write_bytes(edited.delete("question_2").bytes())
    assert "there are submissions" in instructor.run("assign", lesson, fails=True)
    assert instructor.handout.read_bytes() == handout


def test_plain_nbgrader_agrees_on_collected_work(instructor, monkeypatch):
    monkeypatch.delenv("PYTHONWARNINGS", raising=False)  # nbgrader causes a RuntimeWarning
    copy = Copy(instructor.handout).answer("softmax_cost", WRONG_SIGN)
    files = {f"s1/{NAME}/{NAME}.ipynb": copy.bytes(), f"s1/{NAME}/timestamp.txt": b"2030-01-02"}
    submitted = instructor.hand_in(files, into="course/submitted")
    command = [sys.executable, "-m", "nbgrader", "autograde", NAME]
    subprocess.run(command, cwd=instructor.course, check=True)
    with gradebook(instructor) as book:
        theirs = book.find_submission(NAME, "s1").score
    (instructor.course / "source/other").mkdir()
    instructor.hand_in({"s2/other/other.ipynb": b"{}"}, into="course/submitted")
    instructor.run("grade", submitted)
    (row,) = instructor.marks().values()
    assert float(row["total"]) == theirs > 0 and row["softmax_cost"] == "0"
    assert (instructor.course / "feedback/s1" / NAME / "timestamp.txt").exists()


def test_the_handout_has_no_solution_answer_or_link(shared_instructor):
    handout = nbformat.read(shared_instructor.handout, as_version=4)
    text = "\n".join(cell.source for cell in handout.cells)
    for leak in (
        "logaddexp",
        "shifted",
        "giveaway",
        small_lesson.MODEL_ANSWER,
        "hidden_test",
        "](",
    ):
        assert leak not in text
    assert text.count("raise NotImplementedError") == 4 and text.count("YOUR ANSWER HERE") == 2


def test_refusals_name_their_cause(instructor):
    (instructor.folder / "nothing").mkdir()
    bare = write_lesson(instructor.folder, [code("1")], "bare")
    assert "no submissions" in instructor.run("grade", instructor.folder / "nothing", fails=True)
    assert "holds the course" in instructor.run("grade", instructor.folder, fails=True)
    assert "no cell tagged `exercise`" in instructor.run("assign", bare, fails=True)
    settings = instructor.course / "ufldl.json"
    settings.write_text(json.dumps({"format": 2}))
    assert "format 2" in instructor.run("grade", bare, fails=True)
    settings.unlink()
    assert "is not a course" in instructor.run("grade", bare, fails=True)


@pytest.mark.slow
def test_assigning_works_in_an_environment_that_is_not_activated(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    arguments = ["assign", "linear_regression", "--course", str(tmp_path / "course")]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0, result.output
