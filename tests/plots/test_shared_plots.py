"""Figures are never compared as pictures, so these tests read the numbers back out of them."""

import base64
from types import SimpleNamespace

import numpy as np
import pytest

from ufldl import plots
from ufldl.plots import matrices, networks, probabilities
from ufldl.plots.boundaries import Plane

PLANE = Plane(np.array([[0.0, 0], [4, 1], [1, 10]]), np.array([0, 1, 1]), "ab", ["wide", "tall"])


def texts(axes):
    return [text.get_text() for text in axes.texts]


def test_a_figure_gives_jupyter_a_png():
    png = base64.b64decode(plots.curves([1, 2], {"a": [3, 4]})._repr_png_())
    assert png.startswith(b"\x89PNG")


def test_images_are_unflattened_row_by_row_and_laid_out_in_reading_order():
    figure = plots.image_grid(np.arange(18).reshape(3, 6), "abc", shape=(2, 3), columns=2)
    a, b, c = figure.axes
    assert b.get_title() == "b"
    assert b.images[0].get_array().tolist() == [[6, 7, 8], [9, 10, 11]]
    assert b.get_position().x0 > a.get_position().x1 and c.get_position().y1 < a.get_position().y0


def test_signed_images_are_white_at_zero_even_when_blank():
    for axes in plots.image_grid([[-1, 0, 2, 8], [0, 0, 0, 0]], signed=True).axes:
        assert axes.images[0].norm(0) == 0.5


@pytest.mark.parametrize(
    ("images", "titles", "cause"),
    [
        (np.zeros((2, 785)), None, "intercept"),
        (np.zeros((2, 12)), None, "Give their shape"),
        (np.zeros(784), None, "one a row"),
        (np.zeros((0, 784)), None, "one or more"),
        (np.zeros((2, 4)), ["a"], "2 images, but 1 titles"),
    ],
)
def test_images_that_cannot_be_drawn_are_refused_with_the_cause(images, titles, cause):
    with pytest.raises(ValueError, match=cause):
        plots.image_grid(images, titles)


def test_confusion_has_the_true_class_down_the_side_and_shades_only_errors():
    (axes,) = plots.confusion(np.array([[50, 2], [7, 40]]), ["cat", "dog"]).axes
    assert {text.get_text(): text.get_position() for text in axes.texts}["7"] == (0, 1)
    assert axes.get_ylabel() == "true class"
    assert axes.images[0].get_array().tolist() == [[0, 2], [7, 0]]


def test_mistakes_are_the_wrong_ones_with_the_surest_first():
    X, y = np.arange(12).reshape(3, 4), np.array([0, 0, 1])
    P = np.array([[0.4, 0.6], [0.99, 0.01], [0.9, 0.1]])
    first, second = plots.mistakes(X, y, P, ["cat", "dog"]).axes
    assert first.get_title() == "is dog\ncalled cat\np = 0.900"
    assert second.images[0].get_array().ravel().tolist() == [0, 1, 2, 3]
    assert "No mistakes" in plots.mistakes(X, P.argmax(axis=1), P, "ab").get_suptitle()


def test_history_takes_results_or_costs():
    result = SimpleNamespace(history=[3, 2], seconds=[0, 0.5])
    (axes,) = plots.history({"result": result, "costs": [5, 4]}, log=True).axes
    assert [line.get_xydata().tolist() for line in axes.lines] == [
        [[0, 3], [1, 2]],
        [[0, 5], [1, 4]],
    ]
    assert axes.get_yscale() == "log"
    (axes,) = plots.history({"result": result}, against="seconds").axes
    assert list(axes.lines[0].get_xdata()) == [0, 0.5]


def test_curves_differ_in_colour_and_marker():
    (axes,) = plots.curves([1, 10], {"a": [1, 2], "b": [3, 4]}, "m", "cost", logx=True).axes
    a, b = axes.lines
    assert a.get_color() != b.get_color() and a.get_marker() != b.get_marker()
    assert (axes.get_xlabel(), axes.get_xscale(), axes.get_yscale()) == ("m", "log", "linear")


def test_the_boundary_is_where_the_model_is_undecided():
    def model(points):
        return 1 / (1 + np.exp(-(points[:, 0] - 0.1 * points[:, 1] - 2)))

    (axes,) = PLANE.regions({"title": model}).axes
    on_the_line = axes.collections[0].get_paths()[0].vertices
    assert len(on_the_line) and np.allclose(model(on_the_line), 0.5, atol=1e-3)
    red, _, blue = np.transpose(axes.images[0].get_array()[0, [0, -1]])
    assert blue[0] > red[0] and red[1] > blue[1]  # class 0 is on the left, in blue


def test_a_model_that_always_gives_one_answer_has_no_boundary():
    (axes,) = PLANE.regions({"": lambda points: np.full(len(points), 0.9)}).axes
    assert not axes.collections


def test_each_class_is_scattered_under_its_own_name():
    (axes,) = PLANE.scatter().axes
    assert axes.lines[1].get_label() == "1: b"
    assert axes.lines[1].get_xydata().tolist() == [[4, 1], [1, 10]]


def test_a_product_spells_out_the_chosen_entry():
    A, B = np.array([[1, 2], [3, 4], [5, 6]]), np.array([[1, 0], [2, -1]])
    figure = matrices.product(A, B, ("A", "B"), row=2, column=1)
    assert figure.get_supxlabel() == "(5)(0) + (6)(-1) = -6"
    assert texts(figure.axes[2]) == ["5", "-2", "11", "-4", "17", "-6"]
    assert np.flatnonzero(figure.axes[2].collections[0].get_array()).tolist() == [5]


def test_only_inked_pixels_show_their_values():
    assert texts(matrices.pixel_values(np.array([[0, 0.52], [1, 0]])).axes[0]) == [".5", "1"]


def test_bars_have_the_heights_given():
    def heights(axes):
        return [bar.get_height() for bar in axes.patches]

    left, right = probabilities.from_scores(np.array([-1, 2]), np.array([0.25, 0.75])).axes
    assert (heights(left), heights(right)) == ([-1, 2], [0.25, 0.75])
    (axes,) = probabilities.class_counts(np.array([0, 0, 0]), np.array([0, 1, 1]), 3).axes
    assert heights(axes) == [1, 2, 0, 3, 0, 0]
    (axes,) = probabilities.totals(np.array([[0.5, 0.5], [0.2, 0.8], [0, 0], [2, 1]]), "").axes
    assert [height for height in heights(axes) if height] == [1, 2, 1]


def test_the_import_that_the_docstring_recommends_works():
    namespace = {}
    exec(plots.__doc__.split("`")[1], namespace)
    assert callable(namespace["descent"].line_fit)


def test_predicted_labels_shade_the_plane_as_certain_probabilities_do():
    def right_half(points):
        return (points[:, 0] > 2).astype(int)

    by_label = networks.decisions({"": right_half}, PLANE.points, PLANE.y)
    by_probability = PLANE.regions({"": lambda points: 1.0 * right_half(points)})
    shading, expected = (f.axes[0].images[0].get_array() for f in (by_label, by_probability))
    assert np.array_equal(shading, expected) and not np.array_equal(shading[0, 0], shading[0, -1])
