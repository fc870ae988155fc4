"""The API reference shows docstrings, so each must account for every argument."""

import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

API = (Path(__file__).parents[2] / "docs" / "api.rst").read_text(encoding="utf-8")


def documented():
    for kind, name in re.findall(r"auto(module|function|class):: (\S+)", API):
        thing = resolve_name(name)
        if kind != "module":
            yield from with_methods(name, thing)
            continue
        own = [k for k, v in vars(thing).items() if getattr(v, "__module__", None) == name]
        for member in getattr(thing, "__all__", own):
            if not member.startswith("_"):
                yield from with_methods(f"{name}.{member}", getattr(thing, member))


def with_methods(name, thing):
    if inspect.isfunction(thing):
        yield pytest.param(thing, id=name)
    elif inspect.isclass(thing):
        for member, method in vars(thing).items():
            if inspect.isfunction(method) and method.__doc__ and not member.startswith("_"):
                yield pytest.param(method, id=f"{name}.{member}")


@pytest.mark.parametrize("function", list(documented()))
def test_every_argument_is_explained(function):
    words = {"self", *re.findall(r"\w+", inspect.getdoc(function) or "")}
    assert [name for name in inspect.signature(function).parameters if name not in words] == []
