"""A course that ufldl 0.1 made and graded, with marks by hand, a late notebook and an own exercise.

format_1.tar.xz holds the course, and the two Canvas downloads that were graded into it.
"""

import json
import tarfile
from pathlib import Path

import pytest

from tests.classroom.conftest import Instructor
from tests.classroom.grading.students import Copy
from tests.classroom.small_lesson import EXERCISES, write_lesson

pytestmark = pytest.mark.slow


def test_it_opens_whole_and_its_handouts_still_grade(tmp_path):
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    instructor = Instructor(tmp_path)
    seed = json.loads((instructor.course / "ufldl.json").read_bytes())["seed"]

    def marks(*columns, **which):
        rows = instructor.marks(**which).values()
        return {
            row["student"]: [row[c] for c in ("status", "late", "total", *columns)] for row in rows
        }

    columns = (*EXERCISES, "question_1", "question_2")
    before, own = marks(*columns), marks(assignment="ranges")
    assert before["leeamy_1001"] == ["done", "", "9.75", "2", "3", "3", "0.25", "1", "0.5"]
    instructor.run(
        "grade", instructor.hand_in({"new_1009_1_a.ipynb": instructor.handout.read_bytes()})
    )
    assert before.items() <= marks(*columns).items()
    assert "still counts for fuchen_1003" in instructor.run("grade", tmp_path / "canvas.zip")
    assert before.items() <= marks(*columns).items() and len(marks()) == 6
    assert "Well put." in instructor.read("feedback", "leeamy_1001")
    assert "graded 2 new" in instructor.run("grade", tmp_path / "ranges.zip")
    assert marks(assignment="ranges") == own

    assert json.loads((instructor.course / "ufldl.json").read_bytes()) == {
        "format": 2,
        "seed": seed,
    }
    assert (instructor.course / "nbgrader_config.py").read_text().count("GradingExporter") == 1
    instructor.run("assign", write_lesson(tmp_path, name="next"))
    copy = Copy(instructor.course / "release/next/next.ipynb", solved=False)
    instructor.run("grade", instructor.hand_in({"kimamy_1001_9_a.ipynb": copy.bytes()}, "next"))
    assert list(marks(assignment="next")) == ["leeamy_1001"]
