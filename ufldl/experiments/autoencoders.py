"""The tutorial's exercises on sparse and stacked autoencoders."""

from ufldl import data
from ufldl.arrays import Parameters
from ufldl.data import Dataset, Split
from ufldl.data.patches import remove_brightness, sample_patches, squash, to_grey
from ufldl.experiments.outcome import Outcome
from ufldl.models import autoencoder, mlp, pca, softmax, stacked
from ufldl.models.metrics import accuracy
from ufldl.plots import history, unsupervised

STACKED_ITERATIONS = 200  # for each autoencoder, and for fine-tuning


def sparse_autoencoder(dataset: Dataset) -> Outcome:
    """196 hidden units on 10,000 images, and 25 on patches of the photographs."""
    X = dataset.train.X[:10_000]
    strokes = autoencoder.fit(X, 196, target=0.1, sparsity_weight=3, weight_decay=3e-3)

    photographs = [to_grey(image) for image in data.photographs().values()]
    patches = remove_brightness(sample_patches(photographs, 8, 10_000))
    # The tutorial's photographs come already whitened, and ours do not.
    patches = squash(pca.fit(patches).zca_whiten(patches, epsilon=0.03))
    edges = autoencoder.fit(patches, 25, target=0.01, sparsity_weight=3, weight_decay=1e-4)

    results = {
        "train_size": len(X),
        "iterations": strokes.iterations,
        "cost": float(strokes.cost),
        "mean_activation": float(autoencoder.encode(strokes.theta, X).mean()),
        "photograph_patches": len(patches),
        "photograph_cost": float(edges.cost),
        "photograph_mean_activation": float(autoencoder.encode(edges.theta, patches).mean()),
    }
    figures = {
        "strokes": lambda: unsupervised.banks(
            {f"Learned from {dataset.name}": strokes.theta["W1"].T}, dataset.image_shape, width=8
        ),
        "edges": lambda: unsupervised.banks({"Learned from photographs": edges.theta["W1"].T}),
    }
    return Outcome(results, figures)


def stacked_autoencoder(dataset: Dataset) -> Outcome:
    """Two sparse layers of 200 and a softmax, fine-tuned; and the same from a random start."""
    train, test, K = dataset.train, dataset.test, len(dataset.class_names)
    train.only(range(K))  # refuses a class that has no examples, before the long part
    autoencoders, features = stacked.pretrain(train.X, [200, 200], STACKED_ITERATIONS)
    pretrained = stacked.stack(autoencoders, softmax.fit(features, train.y).theta)
    random = mlp.initial_parameters([train.X.shape[1], 200, 200, K])
    tuned, control = (
        stacked.fine_tune(start, train.X, train.y, STACKED_ITERATIONS)
        for start in (pretrained, random)
    )
    results = {
        "train_size": len(train),
        "test_size": len(test),
        "iterations_per_stage": STACKED_ITERATIONS,
        "before_fine_tuning_accuracy": _accuracy(pretrained, test),
        "train_accuracy": _accuracy(tuned.theta, train),
        "test_accuracy": _accuracy(tuned.theta, test),
        "random_start_accuracy": _accuracy(control.theta, test),
    }
    figures = {
        "filters": lambda: unsupervised.banks(
            {"The first layer, pre-trained": pretrained["W1"].T}, dataset.image_shape, width=8
        ),
        "history": lambda: history({"pre-trained": tuned, "random start": control}, log=True),
    }
    return Outcome(results, figures)


def _accuracy(theta: Parameters, split: Split) -> float:
    return accuracy(mlp.forward(theta, split.X)[-1].argmax(axis=1), split.y)
