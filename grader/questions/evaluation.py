"""Works out an author's formulas within limits. Work is counted, not timed, so load changes no verdict."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from simpleeval import DEFAULT_OPERATORS, SimpleEval

from grader.answers.amounts import FUNCTIONS
from grader.syntax import parse_expression

# For one variant of one question. A step takes about a microsecond.
MAX_STEPS = 100_000
CHARS_PER_STEP = 20
MAX_FORMULA_CHARS = 2000
# Each term of a sum is a level. It leaves most of Python's stack to the caller.
MAX_FORMULA_DEPTH = 60
# The range of a float, which every key and every shown number must fit.
MAX_NUMBER_BITS = 1024
MAX_ROUNDED_DIGITS = 308
MAX_VALUE_CHARS = 20_000
# As in `,.2f`, with no width or precision over 99.
FORMAT = re.compile(r"[^\d]{0,4}0?\d{0,2}[,_]?(\.\d{1,2})?[a-zA-Z%]?")
TOO_LARGE = f"a whole number would have over {MAX_NUMBER_BITS:,} bits"
TOO_LONG = f"a text would have over {MAX_VALUE_CHARS:,} characters"


class LimitError(ValueError):
    pass


def steps_to_read(value: object) -> int:
    if isinstance(value, str):
        return 1 + len(value) // CHARS_PER_STEP
    if isinstance(value, dict):
        return steps_to_read([*value, *value.values()])
    if isinstance(value, list):
        return 1 + sum(map(steps_to_read, value))
    return 1 + value.bit_length() // 64 if isinstance(value, int) else 1


def _power(base: Any, exponent: Any) -> Any:
    is_whole = isinstance(base, int) and isinstance(exponent, int)
    if is_whole and exponent > 0 and max(base.bit_length() - 1, 0) * exponent > MAX_NUMBER_BITS:
        raise LimitError(TOO_LARGE)
    return base**exponent


def _shift(number: Any, places: Any) -> Any:
    if places > MAX_NUMBER_BITS:
        raise LimitError(TOO_LARGE)
    return number << places


def _multiply(left: Any, right: Any) -> Any:
    for repeated, times in ((left, right), (right, left)):
        if isinstance(repeated, list):
            raise LimitError("a list cannot be multiplied")
        if isinstance(repeated, str) and isinstance(times, int) and len(repeated) * times > MAX_VALUE_CHARS:
            raise LimitError(TOO_LONG)
    return left * right


def _remainder(left: Any, right: Any) -> Any:
    if isinstance(left, str):
        raise LimitError("`%` takes numbers. Use `round` to shorten one")
    return left % right


def _round(number: Any, ndigits: Any = None) -> Any:
    if ndigits is not None and abs(ndigits) > MAX_ROUNDED_DIGITS:
        raise LimitError(f"`round` takes at most {MAX_ROUNDED_DIGITS} digits")
    return round(number, ndigits)


# Python reads 2^30 as an exclusive or, and would quietly make it 28.
OPERATORS = {node: action for node, action in DEFAULT_OPERATORS.items() if node is not ast.BitXor} | {
    ast.Add: operator.add,
    ast.LShift: _shift,
    ast.Mod: _remainder,
    ast.Mult: _multiply,
    ast.Pow: _power,
}


@lru_cache(maxsize=1024)
def _parse(formula: str) -> ast.expr:
    too_deep = LimitError(f"it is nested more than {MAX_FORMULA_DEPTH} deep")
    try:
        tree = parse_expression(formula)
    except SyntaxError as error:
        raise ValueError(error.msg) from error
    except (RecursionError, MemoryError) as error:
        raise too_deep from error
    level: list[ast.AST] = [tree]
    for _ in range(MAX_FORMULA_DEPTH + 1):
        level = [inner for node in level for inner in ast.iter_child_nodes(node)]
        if not level:
            return tree
    raise too_deep


class Evaluator(SimpleEval):  # type: ignore[misc]
    """Serves one variant of one question, whose steps it counts."""

    def __init__(self) -> None:
        functions: dict[str, Callable[..., Any]] = FUNCTIONS | {"round": _round}
        super().__init__(OPERATORS, functions)
        self.steps = 0
        self.seen: set[str] = set()

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise LimitError(f"one variant of the question takes over {MAX_STEPS:,} steps")

    def value_of(self, formula: str, values: Mapping[str, Any]) -> object:
        if len(formula) > MAX_FORMULA_CHARS:
            raise LimitError(f"it has over {MAX_FORMULA_CHARS:,} characters")
        # Parsing is counted once for each variant, whatever the cache holds.
        self.spend(2 if formula in self.seen else 10 + 2 * len(formula))
        self.seen.add(formula)
        self.names = {"e": math.e, **values}
        return self.eval(formula, _parse(formula))

    def _eval(self, node: ast.AST) -> Any:
        value = super()._eval(node)
        if isinstance(value, int) and value.bit_length() > MAX_NUMBER_BITS:
            raise LimitError(TOO_LARGE)
        if isinstance(value, str) and len(value) > MAX_VALUE_CHARS:
            raise LimitError(TOO_LONG)
        if isinstance(value, bytes):
            raise LimitError("a text cannot have a `b` before it")
        self.spend(steps_to_read(value))
        return value

    def _eval_attribute(self, node: ast.Attribute) -> Any:
        """Only a record's fields, so that no method is within reach."""
        record = self._eval(node.value)
        if not isinstance(record, dict) or node.attr not in record:
            raise LimitError(f"`{ast.unparse(node.value)}` has no field `{node.attr}`")
        return record[node.attr]

    def _eval_formattedvalue(self, node: ast.FormattedValue) -> str:
        layout = self._eval(node.format_spec) if node.format_spec else ""
        if not FORMAT.fullmatch(layout):
            raise LimitError("a format must be as short as `,.2f`")
        return format(self._eval(node.value), layout)
