"""A query as it was typed, with its arguments checked against the table and resolved."""

import os
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from grewrite.base.errors import GrewriteError, Span, code, did_you_mean, listed
from grewrite.base.text import printable
from grewrite.engine.definitions import parts_of
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label
from grewrite.graph.pairs import NO_IDS, Ids
from grewrite.queries import registry, sets
from grewrite.queries.query import Query
from grewrite.script.answers import Answer
from grewrite.script.misnomers import unknown_query
from grewrite.script.workspace import Workspace
from grewrite.syntax import tree
from grewrite.syntax.tree import path_text

_MOST_DIGITS = 18  # so that a whole number fits 64 bits
Progress = Callable[[int, int], None]


class Context(NamedTuple):
    """What a query may need of the run that it is part of."""

    workspace: Workspace
    folder: str  # that paths are relative to
    opened: Callable[[str], None]  # to be told of each file that is read
    progress: Progress | None
    only_checks: bool


class Member(NamedTuple):
    """What `why r(a, b)` asks about; or without a relation, `why X`."""

    relation: tree.Name | None
    nodes: list[tree.Name]


class Request:
    """`sweeps` is whether it follows a query that takes those."""

    def __init__(self, call: tree.Call, context: Context, sweeps: bool = False) -> None:
        self.context, self.workspace = context, context.workspace
        self.call, self.query = _as_meant(call, self.workspace, sweeps)
        self.name = self.query.name
        self.arguments = list(self.call.arguments)
        self.variant = self._variant()
        self.options = {word.text: value for word, value in self.call.options}
        self._check_shape()

        self.sets: list[Ids] = []
        self.given: Ids | None = None
        if self.query.arguments in ("united", "sets"):
            self._resolve_sets()
        self.member = _member_in(self.call, self.workspace) if self.name == "why" else None
        self.subject = self._subject()
        self.edge = self._edge()
        names = map(self.word, range(len(self.arguments)))
        self.models = list(map(self.workspace.model, names)) if self.query.arguments == "models" else []
        self.transforms = list(map(self.workspace.transform, names)) if self.query.arguments == "transforms" else []

    def _subject(self) -> "Request | None":
        subject = self.call.subject
        if not subject or self.member:
            return None
        if self.query.is_free and not subject.arguments:  # it looks at its subject's rules alone, which need no sets
            return None
        return Request(subject, self.context, self.query.takes_sweeps)

    def _edge(self) -> tuple[Label, str, Label] | None:
        if not self.call.edge:
            return None
        a, mark, b = self.call.edge
        return self._end(a), mark, self._end(b)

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
        variants = self.query.variants
        first = self.arguments[0] if self.arguments else None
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
            raise self._wrong_count(query.counts)
        if call.given and not query.bar:
            raise self.misuse("takes nothing after a bar", call.given.span)
        for word, _ in call.options:
            if word.text not in query.options:
                raise self.misuse(f"has no option {code(word.text)}", word.span)

    def _wrong_count(self, counts: tuple[int, ...]) -> GrewriteError:
        takes_sets = self.query.arguments == "sets"
        numbers = "no" if counts == (0,) else " or ".join(map(str, counts))
        noun = "set" if takes_sets else "argument"
        error = self.misuse(f"takes {numbers} {noun}{'' if counts == (1,) else 's'}, not {len(self.arguments)}")
        first = self.arguments[0] if self.arguments else None
        if takes_sets and len(self.arguments) > max(counts) > 0:
            bar = ", and C after a bar" if self.query.bar else ""
            error.help = f"{error.help}; put the nodes of one set in braces{bar}"
        elif isinstance(first, tree.Name) and first.text in self.workspace.models:
            error.help = f"it looks at the current model: say `use {first.span.text}` first"
        return error

    def _resolve_sets(self) -> None:
        parts = (part for argument in (*self.arguments, self.call.given) if argument for part in parts_of(argument))
        names = (part for part in parts if isinstance(part, tree.Name))  # lazy, since a set may list many
        self.workspace.require_knowable(names)
        graph = self.graph
        conditioned = NO_IDS
        if self.call.given:
            self.given = self.workspace.nodes(self.call.given)
        if self.query.bar:
            conditioned = sets.conditioning_set(graph, self.given_or_empty)
        self.sets = [self.workspace.nodes(argument, conditioned) for argument in self.arguments]
        if self.query.arguments == "united" and len(self.sets) > 1:
            self.sets = [sets.union(*self.sets)]
        # A transform's sets may overlap each other, though not its conditioning set.
        groups = [[nodes] for nodes in self.sets] if self.query.transform else [self.sets]
        try:
            for group in groups:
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
        if name and not (name.text.isdecimal() and len(name.text) <= _MOST_DIGITS):
            raise GrewriteError(f"expected a whole number, found {code(name.text)}", name.span)
        return int(name.text) if name else default

    def choice(self, option: str, *choices: str) -> str | None:
        value = self.options.get(option)
        if value and value.text not in choices:
            raise GrewriteError(f"after `{option}` comes one of {listed(choices)}", value.span)
        return value.text if value else None


def _as_meant(call: tree.Call, workspace: Workspace, sweeps: bool) -> tuple[tree.Call, Query]:
    name = call.name
    is_lone_word = call.span == name.span and not call.arguments
    is_infix = call.span == name.span and bool(call.arguments)  # `A _||_ B` has no word to point at
    names_a_result = is_lone_word and workspace.is_result(name.text)
    if names_a_result and not registry.wins_over_a_result(name.text, workspace.transforms):
        call = tree.Call(name._replace(text="show"), call.span, [name])
        query = registry.find("show", {})
    elif is_infix and name.text == "dsep":
        query = registry.find("dsep", {})
    elif sweeps and name.text in registry.SWEEPS:
        query = registry.SWEEPS[name.text]
    else:
        query = workspace.query(name.text)
    if not query:
        raise unknown_query(name, workspace)
    return call, query


def _member_in(why: tree.Call, workspace: Workspace) -> Member | None:
    subject = why.subject
    if not subject or subject.given or subject.options:
        return None
    query = workspace.query(subject.name.text)
    match subject.arguments:
        case []:
            graphs = filter(None, (workspace.graph, workspace.last))
            is_node = any(subject.name.text in graph.node_table.by_name for graph in graphs)
            may_be_a_new_node = workspace.last_run and not query
            return Member(None, [subject.name]) if is_node or may_be_a_new_node else None
        case [tree.Union() as bracketed] if bracketed.span.text.startswith("("):
            names = [item for item in bracketed.items if isinstance(item, tree.Name)]
            has_a_verdict = query and query.why
            return Member(subject.name, names) if names and not has_a_verdict else None
    return None


def resolved(path: tree.Name, folder: str) -> str:
    if printable(path.text) != path.text:
        raise GrewriteError("a path cannot hold control characters", path.span)
    return os.path.join(folder, os.path.expanduser(path.text))
