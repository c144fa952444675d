"""What a call of ggdag's `dagify` declares."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from grewrite.base.errors import GrewriteError, Span, code
from grewrite.syntax.builders import formulae
from grewrite.syntax.tree import Declaration, Name

_ROLES = ("exposure", "outcome", "latent")


class Argument(NamedTuple):
    name: Name
    value: Any  # a Name, or a list of values and arguments


def _positions(coords: Argument) -> list[tuple[str, float, float]]:
    """ggdag's y grows upwards."""
    try:
        axes = {
            axis.name.text: {item.name.text: float(item.value.text) for item in axis.value} for axis in coords.value
        }
        return [(name, x, 0.0 - axes["y"][name]) for name, x in axes["x"].items()]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise GrewriteError("cannot read these", coords.name.span, "write `list(x = c(a = 0), y = c(a = 1))`") from None


def declaration(span: Span, parts: Sequence[Declaration | Argument]) -> Declaration:
    model = formulae.joined(span, [part for part in parts if isinstance(part, Declaration)])
    roles: list[tuple[str, str]] = []
    positions: list[tuple[str, float, float]] = []
    for argument in (part for part in parts if isinstance(part, Argument)):
        name, value = argument
        if name.text in _ROLES:
            for node in value if isinstance(value, list) else [value]:
                if not isinstance(node, Name) or node.text not in model.nodes:
                    raise GrewriteError(f"`{name.text}` names nodes of the formulae", name.span)
                roles.append((node.text, name.text))
        elif name.text == "coords":
            positions = _positions(argument)
        elif name.text != "labels":
            raise GrewriteError(f"`dagify` has no argument {code(name.text)}", name.span)
    return model._replace(roles=roles, positions=positions)
