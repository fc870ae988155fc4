"""Mechanical changes to a function's syntax tree, one at a time."""

import ast
from types import FunctionType

from ufldl.classroom.checker.search.program import Program

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
}
COMPARISONS = {
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.Lt: [ast.Gt],
    ast.LtE: [ast.GtE],
    ast.Gt: [ast.Lt],
    ast.GtE: [ast.LtE],
}
NAMES = {
    "abs": "negative",
    "argmax": "argmin",
    "exp": "expm1",
    "hstack": "vstack",
    "log": "log2",
    "logaddexp": "maximum",
    "max": "min",
    "maximum": "minimum",
    "mean": "sum",
    "minimum": "maximum",
    "ones": "zeros",
    "sqrt": "abs",
    "std": "var",
    "sum": "mean",
    "zeros": "ones",
    "zeros_like": "ones_like",
}


def mutants(function):
    """Each function that differs from this one in a single node, and the old and new nodes."""
    program, code = Program.read(function), function.__code__
    for node in (node for line in program.trees[code].body for node in ast.walk(line)):
        for new in _replacements(node):
            changed = program.changed({node: lambda _, new=new: new})
            mutant = FunctionType(changed.codes[code], function.__globals__)
            mutant.__defaults__, mutant.__kwdefaults__ = (
                function.__defaults__,
                function.__kwdefaults__,
            )
            yield mutant, (node, new)


def _replacements(node):
    match node:
        case ast.BinOp(left, op, right):
            yield from (ast.BinOp(left, other(), right) for other in OPERATORS.get(type(op), []))
            yield from (left, right, ast.BinOp(right, op, left))
        case ast.AugAssign(target, op, value):
            yield from (ast.AugAssign(target, o(), value) for o in OPERATORS.get(type(op), []))
            yield from (ast.Assign([target], value), ast.Pass())
        case ast.Assign(targets=[ast.Subscript()]):
            yield ast.Pass()
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Compare(left, [op], right):
            yield from (ast.Compare(left, [o()], right) for o in COMPARISONS.get(type(op), []))
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant("F"):
            yield ast.Constant("C")
        case ast.Attribute(value, "T"):
            yield value
        case ast.Attribute(value, name, context) if name in NAMES:
            yield ast.Attribute(value, NAMES[name], context)
        case ast.Tuple([first, second], ast.Load()):
            yield ast.Tuple([second, first], ast.Load())
        case ast.IfExp(_, body, otherwise):
            yield from (body, otherwise)
        case ast.Call(function, args, keywords):
            for dropped in keywords:
                yield ast.Call(function, args, [k for k in keywords if k is not dropped])
            if len(args) >= 2:
                yield ast.Call(function, [args[1], args[0], *args[2:]], keywords)
            if len(args) == 1 and not isinstance(args[0], ast.Starred):
                yield args[0]
            if isinstance(function, ast.Attribute) and not args:
                yield function.value
