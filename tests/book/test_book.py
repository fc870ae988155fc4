import zipfile

import nbformat
import pytest

from tests.lessons.reading import LESSONS

pytestmark = pytest.mark.book
each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)


def saved(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value


@each_lesson
def test_a_lesson_on_a_phone(phone, lesson):
    page = phone(f"notebooks/{lesson.stem}.html")

    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    cut_off = page.locator(".katex-display .katex-html").evaluate_all(
        """all => all.filter(f => f.scrollWidth > f.clientWidth + 3)
                     .map(f => f.parentNode.querySelector("annotation").textContent)"""
    )
    assert cut_off == []
    alts = page.locator("article img").evaluate_all("all => all.map(image => image.alt)")
    assert alts and all(len(alt.split()) >= 5 for alt in alts), alts
    assert "Run this cell" not in page.locator("article").inner_text()

    links = page.locator(f"article a[download][href$='{lesson.name}']")
    assert links.count() == 2
    exercises = nbformat.read(saved(page, links.first).path(), as_version=4)
    assert any("YOUR CODE HERE" in cell.source for cell in exercises.cells)


def test_a_formula_that_is_cut_off_says_so_until_its_end_is_in_view(phone):
    page = phone("notebooks/05_softmax_regression.html")
    page.set_viewport_size({"width": 200, "height": 844})
    formula = page.wait_for_selector(".cut-off")
    cue = "f => getComputedStyle(f.closest('.katex-display'), '::after').content"
    assert "scroll" in formula.evaluate(cue)
    formula.evaluate("f => f.scrollTo(f.scrollWidth, 0)")
    page.wait_for_function(f"f => ({cue})(f) == 'none'", arg=formula)


def test_a_tap_enlarges_a_figure_and_another_puts_it_away(phone):
    page = phone("notebooks/05_softmax_regression.html")
    figure = page.locator("article img").first
    figure.tap()
    page.wait_for_function("document.querySelector('dialog img').width > 390")
    page.locator("dialog").tap()
    page.wait_for_selector("dialog", state="detached")


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("regularization", "07_bias_variance"),
        ("regularisation", "07_bias_variance"),
        ("optimizer", "06_optimisers"),
        ("neural network", "09_multilayer_networks"),
        ("池化", "glossary"),
        ("正则", "glossary"),
        ("衰减", "glossary"),
    ],
)
def test_search_finds_the_usual_words(phone, words, found):
    phone(f"search.html?q={words}").wait_for_selector(f".search a[href*='{found}']", timeout=10000)


def test_search_excerpts_hold_no_tex(phone):
    page = phone("search.html?q=likelihood")
    page.wait_for_selector(".search li:has(a[href*='02_logistic']) .context")
    text = page.evaluate(
        "async path => Search.htmlToText(await (await fetch(path)).text())",
        "notebooks/02_logistic_regression.html",
    )
    assert "likelihood" in text and "\\theta" not in text


def test_the_install_page_offers_a_wheel_with_the_course_in_it(phone):
    page = phone("docs/install.html")
    download = saved(page, page.locator("article a[download][href$='.whl']"))
    assert f"./{download.suggested_filename}[notebooks]" in page.locator("article").inner_text()
    with zipfile.ZipFile(download.path()) as wheel:
        assert f"ufldl/course/{LESSONS[-1].name}" in wheel.namelist()


def test_each_entry_of_the_reference_stands_under_its_modules_heading(phone):
    page = phone("docs/api.html")
    groups = page.locator(".toc-tree ul").evaluate_all(
        "all => all.map(list => [...list.children].map(item => item.firstChild.textContent))"
    )
    assert any("fit()" in names for names in groups)
    assert all(len(set(names)) == len(names) for names in groups)
