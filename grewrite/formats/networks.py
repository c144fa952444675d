"""The structure of Bayesian networks: bnlearn's model strings, and BIF files."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from grewrite.base.errors import GrewriteError, Source, Span, code, did_you_mean
from grewrite.formats.registry import Loaded
from grewrite.graph.builder import GraphBuilder

_BNLEARN_FAMILY = re.compile(r"\s*+\[([^\[\]|]++)(?:\|([^\[\]|]++))?\]")
_BNLEARN_START = r'(?m)(?:^[ \t]*+|")(?=\[[^\[\]]*+\](?! "))'  # not at the `[1] "` that R prints first


class Family(NamedTuple):
    child: str
    parents: Sequence[str]
    span: Span


def _with_families(builder: GraphBuilder, families: Sequence[Family]) -> Loaded:
    for child, parents, span in families:
        try:
            for name in (child, *parents):
                if name not in builder.index:
                    raise GrewriteError(f"{code(name)} is never declared", help=did_you_mean(name, builder.index))
            builder.edge_list([(parent, "->", child) for parent in parents])
        except GrewriteError as error:
            raise error.at(span) from None
    return Loaded(builder)


def read_bnlearn(source: Source) -> list[Loaded]:
    """[A][B|A][C|A:B], perhaps quoted and wrapped as R prints it."""
    families: list[Family] = []
    start = re.search(_BNLEARN_START, source.text)
    position = start.end() if start else 0
    while match := _BNLEARN_FAMILY.match(source.text, position):
        parents = [name.strip() for name in match[2].split(":")] if match[2] else []
        families.append(Family(match[1].strip(), parents, source.span(*match.span(1))))
        position = match.end()
    rest = source.text[position:].lstrip("\"') \t\n")
    if rest or not families:
        raise GrewriteError("expected a node such as `[C|A:B]`", source.span(len(source.text) - len(rest)))
    builder = GraphBuilder()
    builder.nodes([family.child for family in families])
    return [_with_families(builder, families)]


_WORD = r'"[^"\n]*+"|[^\s"|,(){}]++'
_BIF = re.compile(
    rf"""(?x) //[^\n]*+ | /\*(?:[^*]|\*(?!/))*+ | "[^"\n]*+"
    | \bvariable \s++ (?P<variable>{_WORD}) \s*+ \{{
    | \bprobability \s*+ \( (?P<family>(?:"[^"\n]*+"|[^"()])*+) (?P<closed>\)?)
    | \bproperty \s++ "? position \s*+=\s*+ \( \s*+ (?P<x>-?\d++\.?\d*+) \s*+,\s*+ (?P<y>-?\d++\.?\d*+)""",
    re.IGNORECASE,
)


def read_bif(source: Source) -> list[Loaded]:
    builder = GraphBuilder()
    families: list[Family] = []
    variable = None  # the latest, to which a position belongs
    for match in _BIF.finditer(source.text):
        if match["variable"]:
            variable = match["variable"].strip('"')
            builder.node(variable)
        elif match["family"] is not None:
            names = [name.strip('"') for name in re.findall(_WORD, match["family"])]
            if not names or not match["closed"]:
                raise GrewriteError("expected `probability ( child | parents )`", source.span(*match.span()))
            families.append(Family(names[0], names[1:], source.span(*match.span("family"))))
        elif match["x"] and variable:
            builder.position(variable, float(match["x"]), float(match["y"]))
    if not builder.index:
        raise GrewriteError(f"{code(source.name)} declares no `variable`, as BIF files do")
    loaded = _with_families(builder, families)
    if unlisted := builder.index.keys() - {family.child for family in families}:
        name = min(unlisted, key=builder.index.__getitem__)
        raise GrewriteError(
            f"{code(name)} has no `probability` block in {code(source.name)}, so its parents are unknown"
        )
    return [loaded]
