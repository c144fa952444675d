"""The answer to `why`."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from grewrite.base.lazy import lazy
from grewrite.base.text import spelled
from grewrite.explain.proof import Proof
from grewrite.graph.nodes import Label
from grewrite.graph.results import Independence, Report


class Explanation(Report):
    """`value` is the verdict, or whether the edge is there. The other parts are None where there is none.

    path: an open path, as in ["X", "->", "K", "<-", "Y"]
    independence, blockers: what a missing edge means, and the conditioned nodes that it depends on
    proof: the edge's derivation, worked out when first asked for
    """

    def __init__(
        self,
        value: bool,
        headline: str | Callable[[], str],
        reasons: Sequence[str] = (),
        *,
        path: Sequence[Label] | None = None,
        independence: Independence | None = None,
        blockers: Sequence[Label] | None = None,
        prove: Callable[[], Proof] | None = None,
        show_proof: bool = False,
    ) -> None:
        self.value = value
        self.reasons = reasons
        self.path = path
        self.independence, self.blockers = independence, blockers
        self._headline = headline  # a function, where naming large sets would cost more than the answer
        self._prove, self._show_proof = prove, show_proof

    @property
    def headline(self) -> str:
        return self._headline if isinstance(self._headline, str) else self._headline()

    @lazy
    def proof(self) -> Proof | None:
        return self._prove() if self._prove else None

    def __getstate__(self) -> dict[str, Any]:
        """Functions cannot be pickled, so what they put off is done now."""
        return vars(self) | {"_headline": self.headline, "proof": self.proof, "_prove": None}

    def __bool__(self) -> bool:
        return self.value

    def __repr__(self) -> str:
        return f"<explanation: {self.headline}>"

    def lines(self) -> Iterator[str]:
        yield self.headline
        if self._show_proof and self.proof:
            yield from (f"  {line}" for line in self.proof.lines())
        if self.path:
            yield "open path: " + " ".join(str(part) if n % 2 else spelled(part) for n, part in enumerate(self.path))
        yield from (f"  {reason}" for reason in self.reasons)

    def reasons_for_verdict(self) -> list[str]:
        return [line.strip() for line in self.lines() if line != self.headline]

    def data(self) -> dict[str, Any]:
        data: dict[str, Any] = {"value": self.value, "reasons": list(self.reasons)}
        if self.path:
            data["path"] = list(map(str, self.path))
        if self.independence:
            data["independence"] = self.independence.data()
        if self.blockers is not None:
            data["blockers"] = list(map(str, self.blockers))
        if self.proof:
            data["proof"] = self.proof.data()
        return data
