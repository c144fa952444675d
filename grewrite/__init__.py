"""What a graphical model implies after marginalising and conditioning, computed by rewrite rules.

>>> import grewrite as gw
>>> g = gw.model("Y ~ X + U; X ~ Z + U")
>>> g.dsep("Z", "U"), g.dsep("Z", "U", given="Y")
(True, False)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from grewrite.api.graph import Graph as Graph
    from grewrite.api.notebook import load_ipython_extension as load_ipython_extension
    from grewrite.api.rules import load_rules as load_rules
    from grewrite.api.rules import parse_rules as parse_rules
    from grewrite.api.rules import plan as plan
    from grewrite.api.rules import verify as verify
    from grewrite.api.scripts import load as load
    from grewrite.api.scripts import load_all as load_all
    from grewrite.api.scripts import model as model
    from grewrite.api.scripts import run as run
    from grewrite.base.errors import GrewriteError as GrewriteError
    from grewrite.base.errors import GrewriteWarning as GrewriteWarning
    from grewrite.base.errors import LimitError as LimitError
    from grewrite.engine.transform import Transform as Transform
    from grewrite.graph.matrix import Matrix as Matrix
    from grewrite.numbers.sweeps import rswp as rswp
    from grewrite.numbers.sweeps import swp as swp
    from grewrite.numbers.sweeps import swt as swt

# Each name is imported when it is first used, so that the command loads only what its script needs.
_HOMES = {
    "api.graph": "Graph",
    "api.notebook": "load_ipython_extension",
    "api.rules": "load_rules parse_rules plan verify",
    "api.scripts": "load load_all model run",
    "base.errors": "GrewriteError GrewriteWarning LimitError",
    "engine.transform": "Transform",
    "graph.matrix": "Matrix",
    "numbers.sweeps": "rswp swp swt",
}
_HOME_OF = {name: module for module, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name == "closed_forms":
        return import_module("grewrite.closed_forms")
    if name not in _HOME_OF:
        raise AttributeError(f"module 'grewrite' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"grewrite.{_HOME_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
