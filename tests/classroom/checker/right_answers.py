"""Right answers in the many styles that learners use. Each is listed under its exercise."""

import math

import numpy as np
import scipy

from ufldl import data
from ufldl.models import logistic, softmax

RIGHT = []


def answers(*exercises):
    def collect(function):
        RIGHT.extend((exercise, function) for exercise in exercises)
        return function

    return collect


@answers("add_intercept")
def with_c_(X):
    return np.c_[np.ones(X.shape[0]), X]


@answers("add_intercept")
def as_nested_lists(X):
    return [[1, *row] for row in X]


@answers("accuracy")
def by_counting(predicted, y):
    correct = 0
    for guess, label in zip(predicted, y, strict=True):
        if guess == label:
            correct += 1
    return correct / len(y)


@answers("accuracy")
def as_a_0d_array(predicted, y):
    return np.array(1 - np.count_nonzero(predicted - y) / y.size)


@answers("rms_error")
def with_norm(predicted, y):
    return np.linalg.norm(y - predicted) / math.sqrt(len(y))


@answers("rms_error")
def with_builtin_sum(predicted, y):
    return (sum((predicted - y) ** 2) / len(y)) ** 0.5


@answers("confusion_matrix")
def by_tallying(predicted, y, K):
    counts = np.zeros((K, K))
    for i in range(len(y)):
        counts[y[i], predicted[i]] += 1
    return counts


@answers("confusion_matrix")
def with_indicators(predicted, y, K):
    return data.one_hot(y, K).T @ data.one_hot(predicted, K)


@answers("one_hot")
def with_eye(y, K):
    return np.eye(K, dtype=int)[y]


@answers("one_hot")
def as_booleans(y, K):
    return y[:, None] == np.arange(K)


@answers("one_hot")
def class_by_class(y, K):
    Y = np.zeros((y.size, K), dtype=np.float32)
    for k in range(K):
        Y[y == k, k] = 1
    return Y


@answers("standardize")
def column_by_column(X, X_train, epsilon):
    result = X.copy()
    for j in range(X.shape[1]):
        column = X_train[:, j]
        variance = np.sum((column - column.mean()) ** 2) / (len(column) - 1)
        result[:, j] = (X[:, j] - column.mean()) / (np.sqrt(variance) + epsilon)
    return result


@answers("descent_step")
def on_a_copy(theta, gradient, learning_rate):
    theta = theta.copy()
    theta -= gradient * learning_rate
    return theta


@answers("descent_step")
def with_other_names(w, g, alpha):
    return w + alpha * -g


@answers("l2_penalty")
def with_slices(theta, decay):
    gradient = np.zeros(theta.shape)
    gradient[1:] = decay * theta[1:]
    return 0.5 * decay * np.linalg.norm(theta[1:]) ** 2, gradient


@answers("l2_penalty")
def subtracting_the_intercept(theta, decay):
    gradient = decay * theta
    gradient[0] *= 0
    return [decay * (np.sum(theta**2) - np.sum(theta[0] ** 2)) / 2, gradient]


@answers("numerical_gradient")
def nudging_in_place_and_back(objective, theta, *data, step=1e-5):
    gradient = np.empty_like(theta)
    for index in np.ndindex(*theta.shape):
        theta[index] += step
        ahead = objective(theta, *data)[0]
        theta[index] -= 2 * step
        behind = objective(theta, *data)[0]
        theta[index] += step
        gradient[index] = (ahead - behind) / (2 * step)
    return gradient


@answers("numerical_gradient")
def in_column_order(objective, theta, *data, step=1e-5):
    def cost(flat):
        return objective(flat.reshape(theta.shape, order="F"), *data)[0]

    flat = theta.flatten(order="F")
    slopes = [(cost(flat + e) - cost(flat - e)) / 2 / step for e in step * np.eye(flat.size)]
    return np.reshape(slopes, theta.shape, order="F")


@answers("relative_error")
def with_a_floor(a, b):
    def length(v):
        return np.sqrt(np.sum(v**2))

    return length(a - b) / max(length(a) + length(b), 1e-12)


@answers("sigmoid")
def textbook(z):
    return 1 / (1 + np.exp(-z))  # overflows, but to the right answer


@answers("sigmoid")
def with_tanh(z):
    return (1 + np.tanh(z / 2)) / 2


@answers("sigmoid")
def with_where(z):
    return np.where(z >= 0, 1 / (1 + np.exp(-z)), np.exp(z) / (1 + np.exp(z)))


@answers("sigmoid")
def with_masks(z):
    h = np.empty_like(z)
    h[z >= 0] = 1 / (1 + np.exp(-z[z >= 0]))
    h[z < 0] = np.exp(z[z < 0]) / (1 + np.exp(z[z < 0]))
    return h


@answers("sigmoid")
def clipped(z):
    return 1 / (1 + np.exp(-np.clip(z, -30, 30)))


RIGHT.append(("sigmoid", scipy.special.expit))


@answers("linear_cost_loop")
def with_python_numbers(theta, X, y):
    m, n = X.shape
    cost, gradient = 0, [0] * n
    for i in range(m):
        error = sum(theta[j] * X[i][j] for j in range(n)) - y[i]
        cost += error * error / (2 * m)
        for j in range(n):
            gradient[j] += error * X[i][j] / m
    return cost, gradient


@answers("linear_cost", "linear_cost_loop")
def with_an_m_by_m_matrix(theta, X, y):
    errors = np.diag(X.dot(theta) - y)
    return np.trace(errors @ errors) / 2 / len(y), (errors @ X).mean(axis=0)


@answers("linear_cost")
def in_columns_throughout(theta, X, y):
    theta, y = theta.reshape(-1, 1), y.reshape(-1, 1)
    errors = X @ theta - y
    return (errors.T @ errors).item() / (2 * len(y)), (X.T @ errors).ravel() / len(y)


@answers("linear_cost")
def feature_by_feature(theta, X, y):
    errors = theta[0] + X[:, 1:] @ theta[1:] - y
    gradient = np.zeros(len(theta), dtype=np.float32)
    for j in range(len(theta)):
        gradient[j] = np.mean(errors * X[:, j])
    return np.mean(errors**2) / 2, gradient


@answers("logistic_cost_loop")
def with_math(theta, X, y):
    cost, gradient = 0.0, np.zeros(len(theta))
    for x, label in zip(X, y, strict=True):
        z = float(x @ theta)
        cost += max(z, 0) + math.log1p(math.exp(-abs(z))) - label * z
        gradient = gradient + x * (textbook(z) - label)
    return cost / len(y), gradient / len(y)


@answers("logistic_cost", "logistic_cost_loop")
def with_the_packages_sigmoid(theta, X, y):
    z = X @ theta
    return np.mean(np.logaddexp(0, z) - y * z), (logistic.sigmoid(z) - y) @ X / len(y)


@answers("logistic_cost")
def with_log_expit(theta, X, y):
    z = np.einsum("ij,j->i", X, theta)
    likelihood = y * scipy.special.log_expit(z) + (1 - y) * scipy.special.log_expit(-z)
    return -likelihood.mean(), np.mean(X * (scipy.special.expit(z) - y)[:, None], axis=0)


@answers("log_softmax")
def with_logsumexp(scores):
    return scores - scipy.special.logsumexp(scores, axis=-1, keepdims=True)


@answers("log_softmax")
def transposed_twice(scores):
    return (scores.T - np.logaddexp.reduce(scores.T)).T


@answers("softmax_probabilities")
def shifted_first(scores):
    powers = np.exp(scores - np.max(scores, axis=-1, keepdims=True))
    powers /= powers.sum(axis=-1, keepdims=True)
    return powers


@answers("softmax_probabilities")
def from_the_packages_logs(scores):
    return np.exp(softmax.log_softmax(scores))


@answers("cross_entropy")
def with_the_packages_parts(scores, y):
    Y = data.one_hot(y, scores.shape[1])
    cost = -np.sum(Y * softmax.log_softmax(scores)) / len(y)
    return cost, (softmax.softmax_probabilities(scores) - Y) / len(y)


@answers("cross_entropy")
def with_take_along_axis(scores, y):
    log_P = with_logsumexp(scores)
    gradient = np.exp(log_P)
    gradient[range(len(y)), y] -= 1
    return -np.take_along_axis(log_P, y[:, None], axis=1).mean(), gradient / len(y)


@answers("softmax_cost_loop")
def with_outer_products(theta, X, y):
    costs, gradients = [], []
    for x, label in zip(X, y, strict=True):
        log_p = softmax.log_softmax(theta.T @ x)
        costs.append(-log_p[label])
        gradients.append(np.outer(x, np.exp(log_p) - np.eye(len(log_p))[label]))
    return np.mean(costs), np.mean(gradients, axis=0)


@answers("softmax_cost", "softmax_cost_loop")
def on_the_packages_cross_entropy(theta, X, y):
    cost, slope = softmax.cross_entropy(X @ theta, y)
    return cost, X.T @ slope


@answers("softmax_cost")
def with_einsum(theta, X, y):
    log_P = scipy.special.log_softmax(np.einsum("mn,nk->mk", X, theta), axis=1)
    Y = np.eye(theta.shape[1])[y]
    cost = -np.einsum("mk,mk->", Y, log_P) / len(X)
    return [cost, np.einsum("mn,mk->nk", X, np.exp(log_P) - Y) / len(X)]


@answers("softmax_cost")
def looping_over_classes_and_features(theta, X, y):
    log_P = with_logsumexp(X @ theta)
    cost, gradient = 0, np.zeros_like(theta)
    for k in range(theta.shape[1]):
        cost -= log_P[y == k, k].sum()
        for j in range(len(theta)):
            gradient[j, k] = X[:, j] @ (np.exp(log_P[:, k]) - (y == k))
    return cost / len(y), gradient / len(y)


@answers("softmax_cost")
def with_a_sparse_indicator(theta, X, y):
    m, K = len(y), theta.shape[1]
    Y = scipy.sparse.csr_array((np.ones(m), (np.arange(m), y)), shape=(m, K))
    log_P = with_logsumexp(X @ theta)
    return -Y.multiply(log_P).sum() / m, X.T @ (np.exp(log_P) - Y) / m


@answers("linear_regression")
def stanford_linear_loop(theta, X, y):
    f, g = 0, np.zeros(theta.shape)
    for i in range(X.shape[1]):
        f += (theta @ X[:, i] - y[i]) ** 2 / 2
        g += X[:, i] * (theta @ X[:, i] - y[i])
    return f, g


@answers("linear_regression_vec")
def stanford_linear(theta, X, y):
    return np.sum((theta @ X - y) ** 2) / 2, X @ (theta @ X - y)


@answers("logistic_regression", "logistic_regression_vec")
def stanford_logistic(theta, X, y):
    z = theta @ X
    return np.sum(np.logaddexp(0, z) - y * z), X @ (logistic.sigmoid(z) - y)


@answers("softmax_regression_vec")
def stanford_softmax_with_classes_in_rows(theta, X, y):
    n, m = X.shape
    scores = np.vstack([theta.reshape(-1, n) @ X, np.zeros(m)])
    log_P = scipy.special.log_softmax(scores, axis=0)
    Y = np.arange(1, len(scores) + 1)[:, None] == y
    return -log_P[Y].sum(), ((np.exp(log_P) - Y) @ X.T)[:-1].ravel()
