"""The stated limits. Each is raised through an environment variable."""

import os
from typing import NamedTuple

from grewrite.base.errors import GrewriteError, LimitError, Span, code

MOST_PLACES = 3  # of a relation
MEGABYTE = 1 << 20
_MOST_DIGITS = 12  # of a setting
_FEW_EDGES, _BYTES_PER_EDGE_READ = 1000, 200


class Limit(NamedTuple):
    variable: str
    default: int
    unit: str
    scale: int = 1

    @property
    def value(self) -> int:
        setting = os.environ.get(self.variable)
        if not setting:
            return self.default * self.scale
        if not (setting.isdecimal() and len(setting) <= _MOST_DIGITS):
            raise GrewriteError(f"{self.variable} must be a whole number, not {code(setting)}")
        return int(setting) * self.scale

    def check(self, amount: float, what: str, span: Span | None = None) -> None:
        """Refuse an amount past the limit. `what` leads up to the amount: "the result would take"."""
        if amount > self.value:
            raise self.refusal(amount, what, span)

    def refusal(self, amount: float, what: str, span: Span | None = None) -> LimitError:
        """If `what` ends in "at least", the amount is only a lower bound, and is not offered as enough."""
        needed = -int(-amount // self.scale)
        advice = f"to allow it, set the environment variable {self.variable} to {needed} or more"
        if what.endswith("at least"):
            advice = f"to allow it, raise the environment variable {self.variable}; it may take far more than {needed}"
        return LimitError(f"{what} {needed:,} {self.unit}, and the limit is {self.value // self.scale:,}", span, advice)


MEMORY = Limit("GREWRITE_MAX_MEMORY_MB", 2048, "MB", MEGABYTE)
FILE_SIZE = Limit("GREWRITE_MAX_FILE_MB", 256, "MB", MEGABYTE)
NESTING = Limit("GREWRITE_MAX_NESTING", 100, "levels")
PICTURE = Limit("GREWRITE_MAX_PICTURE", 5000, "nodes and edges")
SYMBOLS = Limit("GREWRITE_MAX_SYMBOLS", 200, "symbols")
SYMBOLIC = Limit("GREWRITE_MAX_SYMBOLIC_STEPS", 10, "million steps", 10**6)
FORMULA = Limit("GREWRITE_MAX_FORMULA", 100_000, "names")
SKIPPED = Limit("GREWRITE_MAX_SKIPPED", 20_000, "candidates")  # in a row, by a listing that filters another
CELLS = Limit("GREWRITE_MAX_CELLS", 20, "million cells", 10**6)
PASSES = Limit("GREWRITE_MAX_PASSES", 10_000, "passes")  # of a `repeat`, beyond one for each node
NEW_NODES = Limit("GREWRITE_MAX_NEW_NODES", 2_000_000, "nodes")
LOAD_DEPTH = Limit("GREWRITE_MAX_LOAD_DEPTH", 32, "files deep")
TRANSFORM_SIZE = Limit("GREWRITE_MAX_RULES", 5000, "rules and steps")


def check_edges(count: int, span: Span | None = None) -> None:
    """Refuse a short text, such as an arrow between two huge groups, that stands for too many edges."""
    if count > _FEW_EDGES:
        MEMORY.check(count * _BYTES_PER_EDGE_READ, f"reading {count:,} edges would take", span)
