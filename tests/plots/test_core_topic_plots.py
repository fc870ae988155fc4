"""The figures of the lessons on descent, gradient checking, generalisation and tables."""

import io

import numpy as np
import pytest

from ufldl.models.linear import linear_cost
from ufldl.plots import descent, differences, generalisation, optimisers, tables

X = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]])
Y = np.array([1.0, 3.0, 4.0])
BEST = [7 / 6, 3 / 2]
PATH = np.array([[0.0, 0.0], [1.0, 1.0], [1.2, 1.3]])


def line(axes, label):
    (found,) = (line for line in axes.lines if line.get_label() == label)
    return found.get_xydata()


def test_residuals_join_each_example_to_its_prediction():
    (axes,) = descent.line_fit(X, Y, np.array([1.0, 1.0]), "x", "y").axes
    strokes = [[[0, 1], [0, 1]], [[1, 3], [1, 2]], [[2, 4], [2, 3]]]
    np.testing.assert_allclose(axes.collections[0].get_segments(), strokes)
    np.testing.assert_allclose(line(axes, "predictions"), [[0, 1], [2, 3]])


def test_contours_are_level_sets_of_the_cost_around_its_minimum():
    (axes,) = descent.paths({"run": (X, PATH)}, Y).axes
    rings = [ring.get_xydata() for ring in axes.lines if len(ring.get_xdata()) > 100]
    costs = np.array([[linear_cost(theta, X, Y)[0] for theta in ring[::20]] for ring in rings])
    assert len(rings) > 5
    np.testing.assert_allclose(costs.min(axis=1), costs.max(axis=1))
    assert (np.diff(costs[:, 0]) > 0).all()
    np.testing.assert_allclose(line(axes, "minimum"), [BEST])


def test_a_path_may_be_a_list_of_thetas():
    (axes,) = descent.paths({"run": (X, list(PATH))}, Y).axes
    (path,) = (drawn for drawn in axes.lines if drawn.get_marker() == "o")
    np.testing.assert_allclose(path.get_xydata(), PATH)


def test_a_diverging_path_does_not_move_the_window():
    calm = descent.lines_and_path(X, Y, PATH, "x", "y")
    wild = descent.lines_and_path(X, Y, PATH * 1e9, "x", "y")
    assert [axes.axis() for axes in calm.axes] == [axes.axis() for axes in wild.axes]


def test_the_chord_has_the_slope_of_the_central_difference():
    (axes,) = differences.chord(lambda theta: theta**3, 1.0, 3.0, 0.1).axes
    np.testing.assert_allclose(line(axes, "chord: slope 3.01"), [[-0.1, -0.271], [0.1, 0.331]])


def test_the_best_step_is_ringed():
    (axes,) = differences.error_against_step(np.array([1e-3, 0.1, 1]), {"a": [5, 2, 3]}).axes
    np.testing.assert_allclose(axes.lines[-1].get_xydata(), [[0.1, 2]])


def test_a_path_is_drawn_on_the_parabola():
    (axes,) = optimisers.on_a_parabola({"run": np.array([[1.0], [-0.8]])}).axes
    np.testing.assert_allclose(axes.lines[1].get_xydata(), [[1, 0.5], [-0.8, 0.32]])


def test_a_race_shows_the_excess_as_a_fraction_of_the_minimum():
    (axes,) = optimisers.race({"run": [6, 3, 2.2]}, minimum=2).axes
    np.testing.assert_allclose(line(axes, "run (2 iterations)"), [[0, 2], [1, 0.5], [2, 0.1]])


def test_the_average_fit_counts_the_fits_that_are_not_drawn():
    grid, curves = np.array([0.0, 1.0]), np.tile(np.arange(101.0), (2, 1))
    (axes,) = generalisation.many_fits(grid, grid, {"model": curves}, (grid, grid)).axes
    np.testing.assert_allclose(line(axes, "average fit"), [[0, 50], [1, 50]])


def test_error_rates_become_percentages_on_the_right_curves():
    errors = {"model": [(0.0, 0.3), (0.05, 0.08)]}
    (axes,) = generalisation.training_and_validation([10, 100], errors, "m").axes
    np.testing.assert_allclose(line(axes, "training"), [[10, 0], [100, 5]])
    np.testing.assert_allclose(line(axes, "validation"), [[10, 30], [100, 8]])
    assert [text.get_text() for text in axes.texts] == ["30.0", "8.0"]


def test_histograms_count_each_class_in_each_column():
    values = np.random.default_rng(0).normal(size=(7, 5))
    figure = tables.histograms(values, np.array([0, 1, 1, 0, 1, 1, 1]), "abcde", ["no", "yes"])
    counts = [[bars.datavalues.sum() for bars in axes.containers] for axes in figure.axes]
    assert counts == [[2, 5]] * 5
    assert [axes.get_xlabel() for axes in figure.axes] == list("abcde")


def test_names_from_a_file_are_not_read_as_maths():
    names = ["$5_$10", "_other"]
    figure = tables.histograms(X[:, 1:], np.array([0, 1, 1]), ["cost_$_in_$"], names)
    figure.savefig(io.BytesIO())  # as maths, both names with dollars are syntax errors
    assert [text.get_text() for text in figure.legends[0].get_texts()] == names


def test_histograms_need_a_name_for_each_column():
    with pytest.raises(ValueError, match="2 columns, but there are 1 feature names"):
        tables.histograms(X, np.array([0, 1, 1]), ["a"], ["no", "yes"])


def test_a_run_is_drawn_as_lines_in_the_data_and_as_points_on_the_contours():
    left, right = descent.lines_and_path(X, Y, PATH, "x", "y").axes
    np.testing.assert_allclose(left.collections[0].get_offsets(), [[0, 1], [1, 3], [2, 4]])
    np.testing.assert_allclose(
        [fit.get_ydata() for fit in left.lines], [[0, 0], [1, 3], [1.2, 3.8]]
    )
    (path,) = (drawn for drawn in right.lines if drawn.get_marker() == "o")
    np.testing.assert_allclose(path.get_xydata(), PATH)
    np.testing.assert_allclose(line(right, "start"), PATH[:1])


def test_each_panel_has_its_own_title_and_data_over_one_legend():
    grid = np.array([0.0, 1.0])
    fits = {"low": np.full((2, 40), 1.0), "high": np.full((2, 3), 5.0)}
    figure = generalisation.many_fits(grid, grid + 2, fits, (grid, grid + 3))
    drawn = {axes.get_title(): line(axes, "average fit")[0, 1] for axes in figure.axes}
    assert drawn == {"low": 1, "high": 5}
    np.testing.assert_allclose(line(figure.axes[1], "truth"), [[0, 2], [1, 3]])
    np.testing.assert_allclose(line(figure.axes[1], "one training set"), [[0, 3], [1, 4]])
    named = [text.get_text() for text in figure.legends[0].get_texts()]
    assert named == ["single fits", "average fit", "truth", "one training set"]


def test_the_tangent_has_the_true_slope_and_the_curve_is_the_cost():
    (axes,) = differences.chord(lambda theta: theta**3, 1.0, 3.0, 0.1).axes
    offsets, rises = line(axes, "$J$, as computed").T
    np.testing.assert_allclose(rises, (1 + offsets) ** 3 - 1)
    np.testing.assert_allclose(line(axes, "tangent: slope 3")[:, 1], 3 * offsets)
