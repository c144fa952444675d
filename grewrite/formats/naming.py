"""The nodes' names, where a file has both identifiers and labels."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

_Identifier = TypeVar("_Identifier")
_UNLABELLED = "\\N"  # Graphviz's default label, which stands for the identifier


def proper_names(nodes: Mapping[_Identifier, Mapping[str, Any]]) -> dict[_Identifier, str]:
    """Where the identifiers are mere numbers, and each node has a name or a label of its own, those."""
    if all(re.fullmatch(r"n?\d+", str(identifier)) for identifier in nodes):
        for key in ("name", "label"):
            names = [str(attributes.get(key, "")) for attributes in nodes.values()]
            are_distinct = len(set(names)) == len(names)
            if all(names) and are_distinct and _UNLABELLED not in names:
                return dict(zip(nodes, names, strict=True))
    return {identifier: str(identifier) for identifier in nodes}
