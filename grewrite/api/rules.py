"""One's own transforms, from Python."""

from grewrite.api.sessions import text_source, warn
from grewrite.base.errors import GrewriteError, Source, code, did_you_mean
from grewrite.base.files import FilePath, read_source
from grewrite.engine.transform import Transform, definitions_in, link
from grewrite.explain import verify as search
from grewrite.explain.claims import Agreement, Preservation
from grewrite.explain.runs import PlanReport
from grewrite.queries import registry
from grewrite.queries.library import PUBLIC
from grewrite.script import words


class Rules(dict[str, Transform]):
    """Transforms by name."""

    def __missing__(self, name: str) -> Transform:
        raise _UnknownTransform(f"there is no transform {code(name)}", help=did_you_mean(name, self))


class _UnknownTransform(GrewriteError, KeyError):
    pass


def _linked(source: Source) -> Rules:
    rules = Rules(link(definitions_in(source), PUBLIC, words.KEYWORDS))
    for warning in (warning for transform in rules.values() for warning in transform.warnings):
        warn(warning)
    return rules


def load_rules(path: FilePath) -> Rules:
    """The checked transforms of a `.rules` file, by name."""
    return _linked(read_source(path))


def parse_rules(text: str) -> Rules:
    """The checked transforms of a text, by name."""
    return _linked(text_source(text))


def _built_in(name: str) -> Transform:
    if name not in PUBLIC:
        raise _UnknownTransform(f"there is no transform {code(name)}", help=did_you_mean(name, PUBLIC))
    return PUBLIC[name]


def transform_named(transform: Transform | str) -> Transform:
    return transform if isinstance(transform, Transform) else _built_in(transform)


def plan(transform: Transform | str) -> PlanReport:
    """The operator that each stage gets, and the rules that prevent a walk."""
    if isinstance(transform, str):
        name, _, variant = transform.partition(" ")
        if (query := registry.find(name, {})) and (behind := query.transforms(variant)):
            return PlanReport(behind)
    return PlanReport([transform_named(transform)])


def verify(
    transform: Transform | str,
    against: Transform | str | None = None,
    *,
    over: str = "dag",
    upto: int = 5,
    samples: int = 400,
    seed: int = 0,
) -> search.Verification:
    """Search for the smallest graph of the kind `over` on which a transform differs from `against`; or, without
    that, on which it fails to preserve independence.

    The result is true if none was found, and else has a `counterexample`."""
    mine = transform_named(transform)
    claim = Preservation(mine) if against is None else Agreement(mine, transform_named(against))
    return search.verify(claim, upto, samples, seed, over=over)
