"""A query as it was typed, with its arguments checked against the table and resolved."""

import os
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from grewrite.base.errors import GrewriteError, Span, code, did_you_mean, listed
from grewrite.base.text import printable
from grewrite.engine.definitions import parts_of
from grewrite.formats.registry import by_extension
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label
from grewrite.graph.pairs import NO_IDS, Ids
from grewrite.queries import registry, sets
from grewrite.script import words
from grewrite.script.answers import Answer
from grewrite.script.workspace import Workspace
from grewrite.syntax import tree
from grewrite.syntax.keywords import YIELDING
from grewrite.syntax.tree import path_text

_ALSO_CALLED = {"cpdag": "essential", "covariance": "cov", "concentration": "con", "regression": "reg", "print": "show"}
_ALSO_CALLED |= {
    "adjustmentsets": "adjust",
    "isadjustmentset": "adjust",
    "instrumentalvariables": "instruments",
    "impliedconditionalindependencies": "independences",
    "dseparated": "dsep",
    "equivalenceclass": "essential",
    "markovblanket": "blanket",
    "localtests": "test",
}
Progress = Callable[[int, int], None]


class Context(NamedTuple):
    """What a query may need of the run that it is part of."""

    workspace: Workspace
    folder: str  # that paths are relative to
    opened: Callable[[str], None]  # to be told of each file that is read
    progress: Progress | None
    only_checks: bool


class Request:
    def __init__(self, call: tree.Call, context: Context, sweeps: bool = False) -> None:
        workspace, name = context.workspace, call.name
        is_lone = call.span == name.span and not call.arguments
        if (
            is_lone
            and workspace.is_result(name.text)
            and not registry.wins_over_a_result(name.text, workspace.transforms)
        ):
            call = tree.Call(name._replace(text="show"), call.span, [name])
            found = registry.find("show", {})
        elif name.text == "dsep" and name.span == call.span and call.arguments:  # written with `_||_`
            found = registry.find("dsep", {})
        else:
            found = (registry.SWEEPS.get(name.text) if sweeps else None) or workspace.query(name.text)
        if not found:
            raise unknown_query(name, workspace)
        self.call, self.context, self.workspace = call, context, workspace
        self.query, self.name = found, found.name
        self.arguments = list(call.arguments)
        self.variant = self._variant()
        self.options = {word.text: value for word, value in call.options}
        self._check_shape()
        self.sets: list[Ids] = []
        self.given: Ids | None = None
        self.subject = None
        self.member = _member_in(call, workspace) if found.name == "why" else None
        if call.subject and not self.member:
            # A query that costs nothing looks at its subject's rules alone, which then needs no sets.
            bare = found.is_free and not call.subject.arguments
            self.subject = None if bare else Request(call.subject, context, found.takes_sweeps)
        elif self.query.arguments in ("united", "sets"):
            self._resolve_sets()
        names = map(self.word, range(len(self.arguments)))
        self.models = list(map(self.workspace.model, names)) if self.query.arguments == "models" else []
        self.transforms = list(map(self.workspace.transform, names)) if self.query.arguments == "transforms" else []
        self.edge = call.edge and (self._end(call.edge[0]), call.edge[1], self._end(call.edge[2]))

    @property
    def graph(self) -> MixedGraph:
        return self.workspace.graph

    def answer(self) -> Answer:
        return self._handled_by(self.query.run)

    def explanation(self) -> Answer | None:
        """Of its verdict, if the query has a way to give one."""
        return self._handled_by(self.query.why) if self.query.why else None

    def _handled_by(self, handler: str) -> Answer:
        module, name = handler.split(".")
        return getattr(import_module(f"grewrite.script.handlers.{module}"), name)(self)

    def _variant(self) -> str:
        """The word that comes first. Before sets it is needed, and is no argument."""
        variants, first = self.query.variants, next(iter(self.arguments), None)
        word = first.text if isinstance(first, tree.Name) else ""
        if not variants or self.query.arguments != "sets":
            return word if word in variants else ""
        if word not in variants:
            error = self.misuse(f"needs its kind first: one of {listed(variants)}", first.span if first else None)
            error.help = did_you_mean(word, variants) or error.help
            raise error
        del self.arguments[0]
        return word

    @property
    def last_result(self) -> MixedGraph:
        return self.workspace.last or self.graph

    def _end(self, name: tree.Name) -> Label:
        """A node of the model that the last result came from."""
        nodes = self.last_result.model.node_table
        if name.text not in nodes.by_name:
            raise nodes.unknown(name.text).at(name.span)
        return nodes.labels[nodes.by_name[name.text]]

    def misuse(self, complaint: str, span: Span | None = None) -> GrewriteError:
        return GrewriteError(
            f"{code(self.name)} {complaint}", span or self.call.span, f"it is used as `{self.query.usage}`"
        )

    def _check_shape(self) -> None:
        query, call = self.query, self.call
        if query.counts is not None and len(self.arguments) not in query.counts:
            numbers = " or ".join(map(str, query.counts)) if query.counts != (0,) else "no"
            noun = "set" if query.arguments == "sets" else "argument"
            noun += "" if query.counts == (1,) else "s"
            error = self.misuse(f"takes {numbers} {noun}, not {len(self.arguments)}")
            if query.arguments == "sets" and len(self.arguments) > max(query.counts) > 0:
                error.help = f"{error.help}; put the nodes of one set in braces"
                error.help += ", and C after a bar" if query.bar else ""
            elif self.arguments and getattr(self.arguments[0], "text", None) in self.workspace.models:
                error.help = f"it looks at the current model: say `use {self.arguments[0].span.text}` first"
            raise error
        if call.given and not query.bar:
            raise self.misuse("takes nothing after a bar", call.given.span)
        for word, _ in call.options:
            if word.text not in query.options:
                raise self.misuse(f"has no option {code(word.text)}", word.span)

    def _resolve_sets(self) -> None:
        parts = (part for argument in (*self.arguments, self.call.given) if argument for part in parts_of(argument))
        names = (part for part in parts if isinstance(part, tree.Name))
        self.workspace.require_knowable(names)
        graph, conditioned = self.graph, NO_IDS
        if self.call.given:
            self.given = self.workspace.nodes(self.call.given)
        if self.query.bar:
            conditioned = sets.conditioning_set(graph, self.given_or_empty)
        self.sets = [self.workspace.nodes(argument, conditioned) for argument in self.arguments]
        if self.query.arguments == "united" and len(self.sets) > 1:
            self.sets = [sets.union(*self.sets)]
        try:
            # A transform's sets may overlap each other, though not its conditioning set.
            for group in ([nodes] for nodes in self.sets) if self.query.transform else [self.sets]:
                sets.require_disjoint(graph, group, conditioned)
        except GrewriteError as error:
            culprits = [name.span for name in names if error.message.startswith(code(name.text))]
            raise error.at(culprits[-1] if culprits else self.call.span) from None

    @property
    def given_or_empty(self) -> Ids:
        return NO_IDS if self.given is None else self.given

    @property
    def ends(self) -> tuple[Ids | None, Ids | None]:
        """X and Y, if they are named."""
        x, y = self.sets or (None, None)
        return x, y

    def word(self, position: int = 0) -> tree.Name:
        argument = self.arguments[position]
        if not isinstance(argument, tree.Name):
            raise self.misuse("takes a name here", argument.span)
        return argument

    def path(self, name: tree.Name) -> str:
        return resolved(name._replace(text=path_text(name)), self.context.folder)

    def whole_number(self, name: tree.Name | None, default: Any = None) -> Any:
        if name and not (name.text.isdecimal() and len(name.text) < 19):
            raise GrewriteError(f"expected a whole number, found {code(name.text)}", name.span)
        return int(name.text) if name else default

    def choice(self, option: str, *choices: str) -> str | None:
        value = self.options.get(option)
        if value and value.text not in choices:
            raise GrewriteError(f"after `{option}` comes one of {listed(choices)}", value.span)
        return value.text if value else None


def _member_in(why: tree.Call, workspace: Workspace) -> tuple[tree.Name | None, list[tree.Name]] | None:
    """The relation and the nodes of `why r(a, b)`, or the node of `why X`."""
    subject, query = why.subject, why.subject and workspace.query(why.subject.name.text)
    if not subject or subject.given or subject.options:
        return None
    if not subject.arguments:
        graphs = filter(None, (workspace.graph, workspace.last))
        is_node = any(subject.name.text in graph.node_table.by_name for graph in graphs) or (
            workspace.last_run and not query
        )
        return (None, [subject.name]) if is_node else None
    first = subject.arguments[0]
    is_bracketed = len(subject.arguments) == 1 and isinstance(first, tree.Union) and first.span.text[0] == "("
    names = [item for item in first.items if isinstance(item, tree.Name)] if is_bracketed else []  # type: ignore[union-attr]
    return (subject.name, names) if names and not (query and query.why) else None


def unknown_query(name: tree.Name, workspace: Workspace) -> GrewriteError:
    meant = _ALSO_CALLED.get(name.text.lower(), name.text)
    advice = did_you_mean(meant, [*workspace.transforms, *words.known()])
    if name.text in registry.SWEEPS:
        advice = f"write `numeric {name.text} ...` or `symbolic {name.text} ...`"
    elif name.text in YIELDING:
        advice = f"it is a statement of its own, as in `{name.text} A`"
    elif name.text == "c":
        advice = "a set goes in braces, as in `{X, Y}`"
    elif name.text == "rswp":
        advice = "it undoes a sweep of a given matrix, so it is in Python only: `gw.rswp`"
    elif name.text in ("undo", "reload", "save", "quit", "exit"):
        advice = "that is a command of the REPL, on a line of its own"
    elif by_extension(name.text):
        advice = f'to read a file, write `load "{name.text}"`, or `gw.load` in Python'
    elif workspace.is_set(name.text):
        advice = f"to see a node or a set, write `show {name.text}`"
    return GrewriteError(f"there is no query {code(name.text)}", name.span, advice or "`help` lists the queries")


def resolved(path: tree.Name, folder: str) -> str:
    if printable(path.text) != path.text:
        raise GrewriteError("a path cannot hold control characters", path.span)
    return os.path.join(folder, os.path.expanduser(path.text))
