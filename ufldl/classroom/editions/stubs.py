"""A reference function, cut into the part that a learner is given and the part to be written."""

import ast
import inspect
import sys
import textwrap
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from types import ModuleType

from ufldl.classroom.editions.statements import global_names, statements_of
from ufldl.classroom.exercise import Function


@dataclass(frozen=True)
class Stub:
    head: str
    """The signature and the docstring, after the imports that they need."""
    body: str
    """The reference's body, which begins with the imports that only it needs."""

    @property
    def blank(self) -> str:
        return f"{self.head}\n    # YOUR CODE HERE\n    raise NotImplementedError()"

    @property
    def filled(self) -> str:
        """The answer, marked so that nbgrader turns it into `blank`."""
        return f"{self.head}\n    ### BEGIN SOLUTION\n{self.body}\n    ### END SOLUTION"


def make_stub(reference: Function, earlier: Sequence[Function], setup: Collection[str]) -> Stub:
    """The stub of a function. Its decorators, which check arguments, are left off.

    earlier: the lesson's earlier exercises, for which the notebook has the learner's versions.
    setup: the import statements that the notebook has already run.
    """
    function = inspect.unwrap(reference)
    source = textwrap.dedent(inspect.getsource(function))
    definition = ast.parse(source).body[0]
    if not isinstance(definition, ast.FunctionDef) or not ast.get_docstring(definition):
        raise ValueError(
            f"{function.__name__} needs a docstring: it is all that a learner is told."
        )
    lines, split = source.rstrip().split("\n"), definition.body[0].end_lineno
    head, body = "\n".join(lines[definition.lineno - 1 : split]), "\n".join(lines[split:])

    module = sys.modules[function.__module__]
    in_notebook = {f.__name__ for f in earlier if vars(module).get(f.__name__) is f}
    in_head = global_names(head)[1] - in_notebook
    in_body = global_names(f"{head}\n{body}")[1] - in_head - in_notebook - {function.__name__}
    head_imports, body_imports = (_imports(names, module, setup) for names in (in_head, in_body))
    if head_imports:
        head = "\n".join([*head_imports, "", "", head])
    return Stub(head, "\n".join([*(f"    {line}" for line in body_imports), body]))


def _imports(names: Iterable[str], module: ModuleType, setup: Collection[str]) -> list[str]:
    """Statements that give these names the meaning that they have in the module."""
    imports = [s for s in statements_of(inspect.getsource(module)) if s.is_import]
    own = {name: s.source for s in imports for name in s.sets if not s.source.startswith("from .")}
    defined = (name for name in names if name in vars(module))  # the rest are built in
    lines = {own.get(name, f"from {module.__name__} import {name}") for name in defined}
    return sorted(lines - set(setup))
