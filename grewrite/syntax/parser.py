"""Scripts to syntax trees."""

from grewrite.base.errors import Source
from grewrite.syntax.builders.models import ModelBuilder
from grewrite.syntax.builders.queries import QueryBuilder
from grewrite.syntax.builders.rules import RuleBuilder
from grewrite.syntax.machine import as_list
from grewrite.syntax.scanner import Scanner
from grewrite.syntax.tree import Statement


class _ScriptBuilder(ModelBuilder, QueryBuilder, RuleBuilder):
    start = staticmethod(as_list)


def parse(source: Source) -> list[Statement]:
    return Scanner(source, _ScriptBuilder()).parse()
