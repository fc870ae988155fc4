"""The tutorial's unsupervised exercises: on the sample, and against its results on full MNIST."""

import json
from dataclasses import replace

import numpy as np
import pytest

from ufldl import experiments
from ufldl.data import Split
from ufldl.experiments import unsupervised


def run(name, dataset):
    outcome = experiments.find(name)(dataset)
    for draw in outcome.figures.values():
        draw().draw_without_rendering()
    if outcome.model:  # what --save writes must read rows, as `ufldl predict` gives them
        test = dataset.test.only(outcome.model.classes.tolist())
        assert np.mean(outcome.model.predict(test.X[:200]) == test.y[:200]) > 0.7
    return json.loads(json.dumps(outcome.results, allow_nan=False))


@pytest.mark.slow
def test_pca(mnist):
    results = run("pca", mnist)
    assert results["components"] == 326  # as scikit-learn's PCA(0.99) finds
    assert 0.99 <= results["variance_kept"] < 0.9902
    assert results["largest_covariance_whitened"] < 1e-9 < results["largest_covariance_before"]


@pytest.mark.slow
def test_rica_filters_are_localised(sample):
    results = run("rica", sample)
    assert results["weight_in_strongest_9_pixels"] > 0.75
    assert results["the_same_for_random_filters"] < 0.5


@pytest.mark.slow
def test_self_taught_features_beat_pixels_on_the_sample(sample):
    results = run("self-taught", sample)
    assert results["train_accuracy"] == 1
    assert results["test_accuracy"] > results["raw_pixels_accuracy"] > 0.85


def test_self_taught_refuses_images_that_pooling_cannot_tile(sample):
    X = sample.train.X.reshape(-1, 28, 28)[:, :20, :20].reshape(-1, 400)
    cropped = replace(sample, train=Split(X, sample.train.y), image_shape=(20, 20))
    with pytest.raises(ValueError, match="do not tile"):
        run("self-taught", cropped)


@pytest.mark.parametrize("name", ["rica", "self-taught"])
def test_the_exercises_on_patches_refuse_colour(sample, name):
    colour = replace(sample, train=Split(np.zeros((12, 3 * 784)), np.arange(12) % 2))
    with pytest.raises(ValueError, match="needs grey images"):
        run(name, replace(colour, image_shape=(28, 28, 3)))


@pytest.mark.slow
def test_fine_tuning_improves_a_briefly_trained_stack(sample, monkeypatch):
    monkeypatch.setattr(unsupervised, "PRETRAINING_STEPS", 60)
    monkeypatch.setattr(unsupervised, "TUNING_STEPS", 60)
    results = run("stacked-autoencoder", replace(sample, train=sample.train[:500]))
    assert results["test_accuracy"] > max(0.75, results["before_fine_tuning_accuracy"])


@pytest.mark.long
def test_self_taught_reaches_the_tutorials_accuracy(mnist):
    results = run("self-taught", mnist)
    assert results["patches"] == 200_000
    assert results["test_accuracy"] >= 0.987
    assert results["test_accuracy"] > results["random_filters_accuracy"]


@pytest.mark.long
def test_sparse_autoencoders_meet_their_targets(mnist):
    results = run("sparse-autoencoder", mnist)
    assert results["cost"] < 12.5
    assert results["mean_activation"] == pytest.approx(0.1, abs=0.01)
    assert results["photograph_mean_activation"] == pytest.approx(0.01, abs=0.002)


@pytest.mark.long
def test_the_stack_reaches_the_tutorials_accuracy(mnist):
    results = run("stacked-autoencoder", mnist)
    assert results["test_accuracy"] >= 0.98 > results["before_fine_tuning_accuracy"]
