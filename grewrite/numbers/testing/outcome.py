"""What one test of one statement gives."""

from typing import NamedTuple

NO_ROOM = "what is given leaves one of the pair no room to vary"


class Outcome(NamedTuple):
    """Without a `p`, the statement cannot be tested, and `method` says why."""

    method: str
    n: int
    statistic: float | None = None
    df: int | None = None
    p: float | None = None
    effect: float | None = None  # on the scale of a correlation
    df2: int | None = None  # the denominator's, in an F test
