"""The book in Chromium, served on this machine. It needs `make docs` first."""

from contextlib import contextmanager
from pathlib import Path

import nbformat

from benchmarks.uses.functions import long_answer
from tests.book.reader import LESSON_1, Exercise, download, load_answers
from tests.classroom.derived import filled_edition
from tests.lessons.reading import LESSONS


@contextmanager
def opened(path):
    from docs.book.serving import chromium, served_book

    with served_book() as address, chromium() as browser:
        page = browser.new_page()
        page.goto(address + path)
        yield page


def answered(scale, folder):
    for lesson in LESSONS[1 : 1 + 2 * scale]:
        nbformat.write(filled_edition(lesson), folder / lesson.name)
    return sorted(folder.iterdir())


def first_check(scale, folder):
    """In the book: the first Check of a wrong idea, 8 lines."""
    with opened(LESSON_1) as page:
        yield lambda: Exercise(page, "linear_cost").check(long_answer(8 * scale))


def loading_answers(scale, folder):
    """In the book: loading and checking the answers to 2 lessons."""
    files = answered(scale, folder)
    with opened("index.html") as page:
        yield lambda: load_answers(page, files)


def downloading_answers(scale, folder):
    """In the book: downloading them."""
    with opened("index.html") as page:
        load_answers(page, answered(scale, folder))
        yield lambda: download(page, ".answers .download").path()


IS_BUILT = Path(__file__).parents[2].joinpath("docs/_build/html").exists()
USES = [first_check, loading_answers, downloading_answers] if IS_BUILT else []
