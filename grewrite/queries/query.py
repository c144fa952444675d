"""What is known of a query before it runs. `registry.py` has such a record for each."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from grewrite.engine.transform import Transform
from grewrite.queries.library import builtin

# How arguments are read: united into one set, as one set each, as names of some sort, or as a query.
Arguments = Literal["united", "sets", "words", "models", "transforms", "query"]


class Query(NamedTuple):
    """`run` and `why` are "module.function" in script/handlers/, which is imported when the query is asked."""

    usage: str  # begins with its name
    summary: str
    run: str
    arguments: Arguments = "sets"
    counts: tuple[int, ...] | None = (0,)  # of arguments; None for any number
    bar: bool = False
    options: tuple[str, ...] = ()
    variants: Mapping[str, tuple[str, ...]] = {}  # the words that may come first, each with the rules behind it
    rules: tuple[str, ...] = ()  # the built-in transforms behind it, for `plan` and `rules`
    is_one_run: bool = False  # of the first of those, on its sets united, which `trace` can then show
    why: str | None = None  # explains its verdict
    is_free: bool = False  # it computes nothing, so `--check` runs it
    reads_independence: bool = False  # and so takes any graph that `cov` takes
    takes_sweeps: bool = False  # `swt` and `swp` may follow it
    aliases: tuple[str, ...] = ()
    transform: Transform | None = None  # if it is just that

    @property
    def name(self) -> str:
        return self.transform.name if self.transform else self.usage.partition(" ")[0]

    def converter_for(self, kind: str) -> str | None:
        """The transform that a graph of this kind goes through first, if any."""
        if not (self.transform or self.reads_independence):
            return None
        options = (option for step in (self.transform or builtin("cov")).opening for option in step.options)
        return next((option.through for option in options if option.converter and kind in option.kinds), None)

    def transforms(self, variant: str = "") -> list[Transform]:
        return [self.transform] if self.transform else list(map(builtin, self.variants.get(variant, self.rules)))


def of_transform(transform: Transform) -> Query:
    definition = transform.definition
    parameters = ", ".join(parameter.name.text for parameter in definition.parameters)
    given = [f"| {parameter.name.text}" for parameter in definition.given]
    usage = " ".join(filter(None, [transform.name, parameters, *given]))
    query = Query(usage, transform.description, "basic.transform", bar=bool(given), transform=transform)
    if len(definition.parameters) == 1:
        return query._replace(arguments="united", counts=None)
    needed = sum(not parameter.has_default for parameter in definition.parameters)
    return query._replace(counts=tuple(range(needed, len(definition.parameters) + 1)))
