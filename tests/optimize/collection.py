"""The 35 problems of Moré, Garbow and Hillstrom, "Testing unconstrained optimization software".

Each is a sum of squared residuals. They are written so that x may be complex, for exact slopes.
"""

from typing import NamedTuple

import numpy as np
from numpy import arange, array, cos, exp, r_, sin, sqrt


class Problem(NamedTuple):
    residuals: object
    start: np.ndarray
    minimum: float  # the published one, from the standard start

    def jacobian(self, x):
        return array([self.residuals(x + 1e-30j * e).imag for e in np.eye(len(x))]).T * 1e30

    def objective(self, x):
        residuals = self.residuals(x)
        return residuals @ residuals, 2 * residuals @ self.jacobian(x)


PROBLEMS = {}


def problem(start, minimum=0.0):
    def register(residuals):
        PROBLEMS[residuals.__name__] = Problem(residuals, array(start, float), minimum)
        return residuals

    return register


def numbers(text):
    return array(text.split(), float)


@problem([-1.2, 1])
def rosenbrock(x):
    return r_[10 * (x[1::2] - x[::2] ** 2), 1 - x[::2]]


@problem([0.5, -2], 48.9842)
def freudenstein_roth(x):
    a, b = x
    return array([a - 13 + ((5 - b) * b - 2) * b, a - 29 + ((b + 1) * b - 14) * b])


@problem([0, 1])
def powell_badly_scaled(x):
    return array([1e4 * x[0] * x[1] - 1, exp(-x).sum() - 1.0001])


@problem([1, 1])
def brown_badly_scaled(x):
    return array([x[0] - 1e6, x[1] - 2e-6, x[0] * x[1] - 2])


@problem([1, 1])
def beale(x):
    return array([1.5, 2.25, 2.625]) - x[0] * (1 - x[1] ** arange(1, 4))


@problem([0.3, 0.4], 124.362)
def jennrich_sampson(x):
    i = arange(1, 11)
    return 2 + 2 * i - exp(i * x[0]) - exp(i * x[1])


@problem([-1, 0, 0])
def helical_valley(x):
    turns = np.arctan(x[1] / x[0]) / (2 * np.pi) + 0.5 * (x[0].real < 0)
    return array([10 * (x[2] - 10 * turns), 10 * (sqrt(x[0] ** 2 + x[1] ** 2) - 1), x[2]])


@problem([1, 1, 1], 8.21487e-3)
def bard(x):
    y = numbers(".14 .18 .22 .25 .29 .32 .35 .39 .37 .58 .73 .96 1.34 2.10 4.39")
    u = arange(1, 16)
    return y - x[0] - u / ((16 - u) * x[1] + np.minimum(u, 16 - u) * x[2])


@problem([0.4, 1, 0], 1.12793e-8)
def gaussian(x):
    y = numbers(".0009 .0044 .0175 .0540 .1295 .2420 .3521 .3989")
    t = (8 - arange(1, 16)) / 2
    return x[0] * exp(-x[1] * (t - x[2]) ** 2 / 2) - r_[y, y[-2::-1]]


MEYER = numbers(
    "34780 28610 23650 19630 16370 13720 11540 9744 8261 7030 6005 5147 4427 3820 3307 2872"
)


@problem([0.02, 4000, 250], 87.9458)
def meyer(x):
    return x[0] * exp(x[1] / (45 + 5 * arange(1, 17) + x[2])) - MEYER


@problem([5, 2.5, 0.15])
def gulf(x):
    t = arange(1, 11) / 100
    gap = 25 + (-50 * np.log(t)) ** (2 / 3) - x[1]
    return exp(-((gap * np.sign(gap.real)) ** x[2]) / x[0]) - t


@problem([0, 10, 20])
def box(x):
    t = arange(1, 11) / 10
    return exp(-t * x[0]) - exp(-t * x[1]) - x[2] * (exp(-t) - exp(-10 * t))


@problem([3, -1, 0, 1])
def powell_singular(x):
    a, b, c, d = x.reshape(-1, 4).T
    return r_[a + 10 * b, sqrt(5) * (c - d), (b - 2 * c) ** 2, sqrt(10) * (a - d) ** 2]


@problem([-3, -1, -3, -1])
def wood(x):
    a, b, c, d = x
    pairs = [10 * (b - a**2), 1 - a, sqrt(90) * (d - c**2), 1 - c]
    return array([*pairs, sqrt(10) * (b + d - 2), (b - d) / sqrt(10)])


KOWALIK = numbers(".1957 .1947 .1735 .1600 .0844 .0627 .0456 .0342 .0323 .0235 .0246")


@problem([0.25, 0.39, 0.415, 0.39], 3.07505e-4)
def kowalik_osborne(x):
    u = numbers("4 2 1 .5 .25 .167 .125 .1 .0833 .0714 .0625")
    return KOWALIK - x[0] * (u**2 + u * x[1]) / (u**2 + u * x[2] + x[3])


@problem([25, 5, -5, -1], 85822.2)
def brown_dennis(x):
    t = arange(1, 21) / 5
    return (x[0] + t * x[1] - exp(t)) ** 2 + (x[2] + x[3] * sin(t) - cos(t)) ** 2


OSBORNE_1 = numbers(
    """.844 .908 .932 .936 .925 .908 .881 .850 .818 .784 .751 .718 .685 .658 .628 .603 .580 .558
    .538 .522 .506 .490 .478 .467 .457 .448 .438 .431 .424 .420 .414 .411 .406"""
)


@problem([0.5, 1.5, -1, 0.01, 0.02], 5.46489e-5)
def osborne_1(x):
    t = 10 * arange(33)
    return OSBORNE_1 - x[0] - x[1] * exp(-t * x[3]) - x[2] * exp(-t * x[4])


@problem([1, 2, 1, 1, 1, 1])
def biggs(x):
    t = arange(1, 14) / 10
    y = exp(-t) - 5 * exp(-10 * t) + 3 * exp(-4 * t)
    return x[2] * exp(-t * x[0]) - x[3] * exp(-t * x[1]) + x[5] * exp(-t * x[4]) - y


OSBORNE_2 = numbers(
    """1.366 1.191 1.112 1.013 .991 .885 .831 .847 .786 .725 .746 .679 .608 .655 .616 .606 .602
    .626 .651 .724 .649 .649 .694 .644 .624 .661 .612 .558 .533 .495 .500 .423 .395 .375 .372 .391
    .396 .405 .428 .429 .523 .562 .607 .653 .672 .708 .633 .668 .645 .632 .591 .559 .597 .625 .739
    .710 .729 .720 .636 .581 .428 .292 .162 .098 .054"""
)


@problem([1.3, 0.65, 0.65, 0.7, 0.6, 3, 5, 7, 2, 4.5, 5.5], 4.01377e-2)
def osborne_2(x):
    t = arange(65) / 10
    return OSBORNE_2 - x[0] * exp(-t * x[4]) - exp(-((t[:, None] - x[8:]) ** 2) * x[5:8]) @ x[1:4]


@problem(np.zeros(9), 1.39976e-6)
def watson(x):
    powers = (arange(1, 30)[:, None] / 29) ** arange(len(x))
    slope = powers[:, :-1] @ (arange(1, len(x)) * x[1:])
    return r_[slope - (powers @ x) ** 2 - 1, x[0], x[1] - x[0] ** 2 - 1]


PROBLEMS["extended_rosenbrock"] = Problem(rosenbrock, np.tile([-1.2, 1], 5), 0)
PROBLEMS["extended_powell"] = Problem(powell_singular, np.tile([3.0, -1, 0, 1], 3), 0)

n = 10
j = arange(1, n + 1)
t = j / (n + 1)


@problem(j, 7.08765e-5)
def penalty_1(x):
    return r_[sqrt(1e-5) * (x - 1), x @ x - 0.25]


@problem(np.full(n, 0.5), 2.93660e-4)
def penalty_2(x):
    e, y = exp(x / 10), exp(j / 10)
    small = r_[e[1:] + e[:-1] - y[1:] - y[:-1], e[1:] - exp(-0.1)]
    return r_[x[0] - 0.2, sqrt(1e-5) * small, j[::-1] @ x**2 - 1]


@problem(1 - j / n)
def variably_dimensioned(x):
    return r_[x - 1, j @ (x - 1), (j @ (x - 1)) ** 2]


@problem(np.full(n, 1 / n), 2.79506e-5)  # the local minimum that the start leads to
def trigonometric(x):
    return n - cos(x).sum() + j * (1 - cos(x)) - sin(x)


@problem(np.full(n, 0.5))
def brown_almost_linear(x):
    return r_[x[:-1] + x.sum() - (n + 1), x.prod() - 1]


@problem(t * (t - 1))
def boundary_value(x):
    return 2 * x - r_[0, x[:-1]] - r_[x[1:], 0] + (x + t + 1) ** 3 / (2 * (n + 1) ** 2)


@problem(t * (t - 1))
def integral_equation(x):
    kernel = np.minimum.outer(t, t) * (1 - np.maximum.outer(t, t))
    return x + kernel @ (x + t + 1) ** 3 / (2 * (n + 1))


@problem(-np.ones(n))
def broyden_tridiagonal(x):
    return (3 - 2 * x) * x - r_[0, x[:-1]] - 2 * r_[x[1:], 0] + 1


@problem(-np.ones(n))
def broyden_banded(x):
    band = np.tri(n, k=1) - np.tri(n, k=-6) - np.eye(n)
    return x * (2 + 5 * x**2) + 1 - band @ (x * (1 + x))


@problem(np.ones(n), 10)
def linear_full_rank(x):
    return r_[x, np.zeros(10)] - x.sum() / 10 - 1


@problem(np.ones(n), 20 * 19 / 82)
def linear_rank_1(x):
    return arange(1, 21) * (j @ x) - 1


@problem(np.ones(n), (400 + 60 - 6) / 74)
def linear_rank_1_with_zeros(x):
    return r_[arange(19), 0] * (j[1:-1] @ x[1:-1]) - 1


@problem(arange(1, 9) / 9, 3.51687e-3)
def chebyquad(x):
    means = np.polynomial.chebyshev.chebvander(2 * x - 1, 8).mean(axis=0)[1:]
    return means - [0, -1 / 3, 0, -1 / 15, 0, -1 / 35, 0, -1 / 63]
