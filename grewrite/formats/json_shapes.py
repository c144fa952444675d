"""The form that each key of our JSON must have. A file is checked before anything is built from it."""

from typing import Any

from grewrite.base.errors import GrewriteError
from grewrite.graph.mixed import ROLES

_NAME = (str, int)
_NUMBER = (int, float)
_LARGEST = 1e308  # a larger integer may not fit a float
# For each key, its shape and an example. [x] is a list of any length, [x, y] one of two, and {"": x} an object.
_SHAPES: dict[str, tuple[Any, str]] = {
    "version": (int, "1"),
    "kind": (str, '"dag"'),
    "numbers": (bool, "false"),
    "from": (str, '"mag"'),
    **dict.fromkeys(("nodes", "given", *ROLES), ([_NAME], '["X", "Y"]')),
    "edges": ([[_NAME, str, _NAME]], '[["X", "->", "Y"]]'),
    "blocks": ([[_NAME]], '[["X"], ["Y"]]'),
    "coefficients": ([[_NAME, str, _NAME, _NUMBER]], '[["X", "->", "Y", 0.5]]'),
    "concentrations": ([[_NAME, str, _NAME, _NUMBER]], '[["X", "--", "Y", 0.5]]'),
    "fixed": ([[_NAME, str, _NAME, _NUMBER]], '[["F", "->", "X", 1]]'),
    "equal": ([[[_NAME, str, _NAME]]], '[[["F", "->", "X"], ["G", "->", "Y"]]]'),
    "constraints": ([str], '["a > 0"]'),
    "facts": ({"": [[_NAME]]}, '{"calls": [["f", "g"]]}'),
    "variances": ({"": _NUMBER}, '{"Y": 2}'),
    "positions": ({"": [_NUMBER, _NUMBER]}, '{"Y": [0, 1]}'),
}


def _fits(values: list[Any], shape: Any) -> bool:
    """Whether every value has the shape."""
    if isinstance(shape, dict):
        return _fits(values, dict) and _fits([item for value in values for item in value.values()], shape[""])
    if not isinstance(shape, list):
        allowed = set(shape) if isinstance(shape, tuple) else {shape}
        if not set(map(type, values)) <= allowed:
            return False
        return shape != _NUMBER or all(abs(value) < _LARGEST for value in values)
    if not _fits(values, list):
        return False
    if len(shape) == 1:
        return _fits([item for value in values for item in value], shape[0])
    columns = (([value[n] for value in values], part) for n, part in enumerate(shape))
    return set(map(len, values)) <= {len(shape)} and all(_fits(*column) for column in columns)


def require_shapes(data: dict[str, Any]) -> None:
    for key, (shape, example) in _SHAPES.items():
        if key in data and not _fits([data[key]], shape):
            raise GrewriteError(f'"{key}" has the wrong form', help=f"it should look like {example}")
