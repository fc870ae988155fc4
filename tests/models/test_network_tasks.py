"""What `network.fit` makes of its data: losses, validation, a trained start, ids and sequences."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from ufldl import check_gradient
from ufldl.models import network
from ufldl.models.activations import RELU, SIGMOID, TANH
from ufldl.models.layers import BatchNorm, Dense, Dropout, Embedding, Flatten, Layer
from ufldl.models.linear import linear_cost, squared_error
from ufldl.optimize import adam, with_weight_decay

fit = partial(network.fit, progress=False)
rng = np.random.default_rng(0)
X = rng.normal(size=(400, 3))
LABELS = np.where(X[:, 0] + X[:, 1] > 0, "yes", "no")
SMALL = [Dense(8), RELU, Dense(2)]
QUICK = {"epochs": 10, "batch_size": 32, "learning_rate": 0.05}


def log_loss(model, X, y):
    return -np.log(model.predict_proba(X)[model.classes == y[:, None]]).mean()


def test_squared_error_is_the_linear_models_cost():
    theta, y = np.array([1.0, -2.0, 0.5]), X[:, 0] ** 2
    cost, delta = squared_error((X @ theta)[:, None], y)
    assert cost == pytest.approx(linear_cost(theta, X, y)[0])
    np.testing.assert_allclose(X.T @ delta[:, 0], linear_cost(theta, X, y)[1])
    assert squared_error(np.array([[1.0, 2.0], [0.0, 0.0]]), np.zeros((2, 2)))[0] == 5 / 4
    with pytest.raises(ValueError, match=r"\(4, 2\).*\(4,\)"):
        squared_error(np.zeros((4, 2)), np.zeros(4))


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e6, 1e9), (1e-12, 0), (1e20, 0)])
def test_regression_is_in_the_targets_own_units(unit, offset):
    y = unit * (2 * X[:, 0] - X[:, 2]) + offset
    model = fit([Dense(1)], X, y, loss=squared_error, **QUICK)
    far = np.array([[10.0, 0, 0]])
    assert model.predict(X).shape == y.shape
    assert (model.predict(far)[0] - offset) / unit == pytest.approx(20, rel=0.01)
    assert model.result.cost == pytest.approx(np.mean((model.predict(X) - y) ** 2) / 2, 1e-3, 0)


def test_targets_of_very_different_sizes_are_both_learned():
    Y = np.column_stack([1e3 * X[:, 0], X[:, 1] / 10])
    model = fit([Dense(2)], X, Y, loss=squared_error, **QUICK)
    assert np.all((model.predict(X) - Y).std(axis=0) < 0.05 * Y.std(axis=0))


def test_a_last_activation_keeps_its_range():
    y = 1 / (1 + np.exp(-3 * X[:, 0]))
    model = fit([Dense(1), SIGMOID], X, y, 30, loss=squared_error, learning_rate=0.05)
    assert np.abs(model.predict(X) - y).mean() < 0.05


def test_a_loss_of_ones_own_is_minimised():
    def absolute_error(scores, y):
        return np.abs(scores - y).mean(), np.sign(scores - y) / len(y)

    y = X[:, :1] + 100 * (np.arange(400) % 10 == 0)[:, None]  # which the median ignores
    model = fit([Dense(1)], X, y, loss=absolute_error, **QUICK)
    assert np.abs(model.predict(X) - X[:, :1]).max() < 0.1
    with pytest.raises(ValueError, match=r"gradient has shape \((\d+), \1\)"):
        fit([Dense(1)], X, y[:, 0], loss=absolute_error)
    with pytest.raises(ValueError, match="predict"):
        model.predict_proba(X)


@pytest.mark.parametrize("y", [X[:, 0], (100 * X[:, 0]).astype(int), np.arange(400) % 7])
def test_regression_without_its_loss_is_told_of_it(y):
    with pytest.raises(ValueError, match="loss=squared_error"):
        fit([Dense(1)], X, y)


def test_validation_is_recorded_each_epoch_and_the_best_weights_are_kept():
    noisy = np.where(np.arange(400) % 4 == 0, LABELS[::-1], LABELS)
    table, held, seen = 1000 * X + 5, slice(40, None), []

    def measure(step):
        if step.iteration and step.iteration % 2 == 0:
            seen.append(log_loss(step.model, table[held], noisy[held]))

    layers = [Dense(64), BatchNorm(), RELU, Dropout(0.1), Dense(2)]
    options = {"batch_size": 20, "learning_rate": 0.05, "callback": measure}
    model = fit(
        layers, table[:40], noisy[:40], 40, validation=(table[held], noisy[held]), **options
    )
    history = model.validation_history
    np.testing.assert_allclose(history, seen, rtol=1e-4)
    assert len(history) == 40 and history.min() < 0.9 * history[-1]
    assert log_loss(model, table[held], noisy[held]) == pytest.approx(history.min(), rel=1e-4)
    assert log_loss(model, table[:40], noisy[:40]) == pytest.approx(model.result.cost, rel=1e-4)


@pytest.mark.parametrize(
    ("validation", "cause"),
    [
        (X, "pair"),
        ((X[:, :2], LABELS), "2 columns"),
        ((X, LABELS[:9]), r"\(9,\)"),
        ((X[:1], ["maybe"]), "'maybe'"),
    ],
)
def test_bad_validation_data_is_named(validation, cause):
    with pytest.raises((ValueError, TypeError), match=f"validation.*{cause}"):
        fit(SMALL, X, LABELS, validation=validation)


def test_training_goes_on_from_a_model_with_its_units_and_classes():
    first = fit(SMALL, X, LABELS, **QUICK)
    before = first.predict_proba(X)
    some = LABELS == "yes"
    second = fit(SMALL, X[some] + 3, LABELS[some], 1, start=first, learning_rate=1e-9)
    np.testing.assert_allclose(second.predict_proba(X), before, atol=1e-5)
    assert fit(SMALL, X, LABELS, start=first, **QUICK).result.cost < first.result.cost
    assert np.array_equal(first.predict_proba(X), before)
    with pytest.raises(ValueError, match="W_1"):
        fit([Dense(9), RELU, Dense(2)], X, LABELS, start=first)
    with pytest.raises(ValueError, match="loss="):
        fit(SMALL, X, X[:, :2], start=first, loss=squared_error)


@pytest.mark.parametrize("middle", [[], [BatchNorm()]], ids=["plain", "BatchNorm"])
@pytest.mark.parametrize("wild", [9999, 1e9])
def test_one_wild_value_does_no_harm(middle, wild):
    spoiled = X.copy()
    spoiled[7, 0] = wild
    model = fit([Dense(8), *middle, RELU, Dense(2)], spoiled, LABELS, **QUICK)
    assert np.mean(model.predict(X) == LABELS) > 0.93


def test_batch_norm_predicts_on_skewed_columns():
    model = fit([Dense(16), BatchNorm(), RELU, Dense(2)], np.exp(2 * X), LABELS, **QUICK)
    assert np.mean(model.predict(np.exp(2 * X)) == LABELS) > 0.8


def test_a_dict_of_columns_in_another_order_than_y_is_refused():
    with pytest.raises(ValueError, match="index"):
        fit(SMALL, {"a": pd.Series(X[:, 0])}, pd.Series(LABELS)[::-1])


IDS = rng.integers(10, size=(200, 3))


class Lookup(Layer):
    def initial_parameters(self, shape, rng):
        return {"W": rng.normal(size=(10, 8))}

    def forward(self, X, W):
        return Embedding(10, 8).forward(X, W)


@pytest.mark.parametrize("ids", [IDS, IDS.astype(float), pd.DataFrame(IDS)], ids=type)
def test_ids_are_left_alone(ids):
    model = fit([Embedding(10, 8), Flatten(), Dense(2)], ids, IDS[:, 1] % 2, **QUICK)
    assert np.array_equal(model.predict(ids), IDS[:, 1] % 2)


def test_each_position_may_have_a_label():
    layers = [Embedding(10, 8), Dense(11)]  # class 0 never occurs
    assert np.array_equal(fit(layers, IDS, IDS + 1, **QUICK).predict(IDS), IDS + 1)
    theta = network.initial_parameters(layers, (3,))
    assert check_gradient(partial(network.network_cost, layers=layers), theta, IDS, IDS).ok


@pytest.mark.parametrize("ids", [IDS, IDS.astype(float)], ids=["int", "float"])
def test_it_asks_whether_a_layer_of_ones_own_takes_ids(ids):
    layers, y = [Lookup(), Flatten(), Dense(2)], IDS[:, 1] % 2
    with pytest.raises(ValueError, match="standardize=False"):
        fit(layers, ids, y)
    assert np.array_equal(fit(layers, ids, y, standardize=False, **QUICK).predict(ids), y)


SEQUENCES = rng.normal(size=(200, 4, 2)) * [1e4, 1e-2]


@pytest.mark.parametrize("first", [[], [Dense(4), TANH]], ids=["flattened", "Dense"])
def test_each_feature_of_a_sequence_has_its_own_scale(first):
    y = SEQUENCES[:, 2, 1] > 0
    model = fit([*first, Flatten(), Dense(2)], SEQUENCES, y, **QUICK)
    assert np.mean(model.predict(SEQUENCES) == y) > 0.95


def test_it_asks_whether_a_layer_of_ones_own_takes_images_if_that_matters():
    class Reversed(Layer):
        def forward(self, X):
            return X[:, ::-1], {"X": lambda delta: delta[:, ::-1]}

    class Brightness(Layer):
        def forward(self, X):
            return X.sum(axis=(2, 3)), {"X": lambda delta: delta[..., None, None] + 0 * X}

    y = np.arange(200) % 2
    assert fit([Brightness(), Dense(2)], SEQUENCES, y, 1).inputs.kind == "images"
    with pytest.raises(ValueError, match="takes = "):
        fit([Reversed(), Flatten(), Dense(2)], SEQUENCES, y)
    Reversed.takes = "vectors"
    assert fit([Reversed(), Flatten(), Dense(2)], SEQUENCES, y, 1).inputs.kind == "vectors"


def test_train_takes_the_steps_of_adam_with_weight_decay():
    layers, y = [Dense(5), TANH, Dense(2)], (LABELS == "yes").astype(int)
    theta = network.initial_parameters(layers, (3,))
    objective = with_weight_decay(partial(network.network_cost, layers=layers), 0.1)
    expected = adam(objective, theta, X, y, learning_rate=0.01, epochs=9, batch_size=400)
    options = {"learning_rate": lambda t: 0.01, "weight_decay": 0.1}
    result = network.train(layers, theta, lambda rng: (np.float32(X), y), 9, **options)
    assert result.iterations == 9
    for name in theta:
        np.testing.assert_allclose(result.theta[name], expected.theta[name], atol=1e-5)


@pytest.mark.parametrize("units", [64, 400])  # a batch is one block, or two
def test_train_draws_afresh_from_its_seed_and_is_the_same_on_any_number_of_threads(units):
    layers = [Dense(units), Dropout(0.1), RELU, Dense(784)]
    theta, firsts = network.initial_parameters(layers, (784,)), []

    def draw(rng):
        batch = rng.random((101, 784), np.float32)
        firsts.append(batch[0, 0])
        return batch, batch

    def weights(seed, threads):
        with threadpool_limits(threads):
            return network.train(layers, theta, draw, 2, seed, loss=squared_error).theta["W_1"]

    assert np.array_equal(weights(0, 1), weights(0, 2))
    assert len(set(firsts)) == len(firsts) / 2
    assert not np.array_equal(weights(0, 1), weights(1, 1))


def test_a_run_that_overflows_stops_with_finite_weights():
    model = fit([Dense(4), Dense(4), Dense(1)], X, X[:, 0], loss=squared_error, learning_rate=1e30)
    assert model.result.iterations < 10 and "learning rate" in model.result.message
    assert all(np.isfinite(array).all() for array in model.theta.values())
