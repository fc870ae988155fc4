"""Which statements of a notebook are run for an exercise."""

import pytest

from ufldl.classroom.grading.programs import Code
from ufldl.classroom.grading.uploads import Cell

GIVEN = ["import math", "K = 10\nmodel = train()"]


def value_of_f(*cells):
    code = Code([Cell("code", source) for source in cells], GIVEN, ["g", "f"])
    namespace = {}
    for statement in code.program("f").statements:
        exec(statement, namespace)
    return namespace["f"]()


@pytest.mark.parametrize(
    "cells",
    [
        ["def f(): return math.floor(7.5)"],
        ["K = 7; model = train()", "def f():\n    model = K\n    return model", "print(train())"],
        ["def h(): return 7", "def f(): return h()", "def h(): return 0"],
        ["def f(): return h()", "def h(): return 7"],
        ["def g(): return 0", "def f(): return g()", "def g(): return 7"],
        ["def f(): return 7", "f = f()"],
        ["def f(): return 7", "def f():\n    'Stub.'\n    raise NotImplementedError()"],
        ["def f(): return 7", "def f(: return 0"],
        ["from operator import *", "def f(): return add(3, 4)"],
        ["try:\n    import os as o\nexcept OSError:\n    pass", "def f(): return len(o.sep) + 6"],
        ["T = {}\nT[1] = 3\nT[1] += 4", "f = lambda: T[1]"],
        ["N = 3\nN += 4", "from functools import cache\n@cache\ndef f():\n    return N"],
        ["%%time\ndef f():\n    return 7\n%timeit f()\nf?"],
        ["def f(): return 7\nassert f() == 8", "(" * 5000, "\0", "-" * 9000 + "1"],
        ["é = 'é'; N = 7; b = 1  # é", "f = lambda: N"],
    ],
)
def test_the_function_gets_what_it_needs_and_no_more(cells):
    assert value_of_f(*cells) == 7


def test_the_lessons_training_is_not_run_even_if_a_function_asks_for_it():
    with pytest.raises(NameError, match="'model'"):
        value_of_f("def train(): return 7", "model = train( )  # go", "def f(): return model")
