"""Regenerate notebooks/exercises/ from the lessons. An edition that has been edited is kept.

python scripts/make_exercises.py [LESSON...]
"""

import sys

from ufldl.classroom.editions.exercise_edition import write_edition
from ufldl.classroom.syllabus import all_lessons, find_lesson

REPORTS = {
    "written": "written",
    "unchanged": "up to date",
    "edited": "KEPT, because it has been edited. Move it away to get a fresh one",
}


def main(queries: list[str]) -> int:
    outcomes = []
    for lesson in [find_lesson(query) for query in queries] or all_lessons():
        outcomes.append(write_edition(lesson))
        print(f"exercises/{lesson.name}: {REPORTS[outcomes[-1]]}")
    return int("edited" in outcomes)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except ValueError as error:
        sys.exit(str(error))
