"""Runs statements, top to bottom."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, GrewriteWarning, LimitError, code, listed
from grewrite.base.files import write_atomically
from grewrite.engine.transform import link
from grewrite.formats import registry as formats
from grewrite.formats.declarations import stated_edges
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.results import NodeSet
from grewrite.queries.library import PUBLIC
from grewrite.queries.stating import as_kind
from grewrite.script import rendering, words
from grewrite.script.answers import Answer
from grewrite.script.evaluation import answer_to, asserted, edges_asserted, evaluate
from grewrite.script.loading import File, add_models
from grewrite.script.misnomers import unknown_query
from grewrite.script.models import EMPTY, UNKNOWN, Dropped, Marked, Model, Part
from grewrite.script.request import Context, Progress, resolved
from grewrite.script.workspace import Unknowable, Workspace, set_named_like_a_node
from grewrite.syntax import tree
from grewrite.syntax.keywords import YIELDING
from grewrite.syntax.tree import as_call

# "check" resolves each query's names and runs none; "define" passes over outputs and assertions.
Mode = Literal["run", "check", "define"]


class Session:
    def __init__(
        self, graph_type: type[MixedGraph], warn: Callable[[GrewriteWarning], None], mode: Mode = "run"
    ) -> None:
        self.workspace = Workspace(graph_type)
        self.mode = mode
        self.progress: Progress | None = None
        self.rule_files: dict[str, None] = {}  # in the order of loading
        self.redirected_input: os.stat_result | None = None  # the file behind standard input, once that is read
        self._warn = warn
        self._read: set[str] = set()
        self._loading: list[str] = []
        self._folder = ""

    def run_file(self, file: File) -> Iterator[Answer]:
        name = file.source.name
        if file.is_on_disk:
            self._opened(name)
            if os.path.realpath(name) in self._loading:
                raise LimitError(f"{code(name)} loads itself, directly or through another file")
            limits.LOAD_DEPTH.check(len(self._loading) + 1, "`load` is nested")
            if file.format == "rules":
                self.rule_files[name] = None
        if file.format not in formats.SCRIPTS:
            for note in add_models(self.workspace, file):
                self._warn(note)
            return
        outer = self._folder
        self._loading.append(os.path.realpath(name) if file.is_on_disk else "")
        self._folder = os.path.dirname(name) if file.is_on_disk else ""
        try:
            yield from self._run(file.statements)
        finally:
            self._loading.pop()
            self._folder = outer

    def finish(self, complete: bool = True) -> None:
        """Report what is wrong with a model that no query has looked at."""
        for model in self.workspace.models.values():
            if not model.is_empty:
                model.graph(self.workspace.graph_type, complete)

    def _run(self, statements: Sequence[tree.Statement]) -> Iterator[Answer]:
        for are_transforms, group in groupby(statements, lambda statement: isinstance(statement, tree.Definition)):
            if are_transforms:  # neighbours may apply each other, in any order
                self._define(list(group))  # type: ignore[arg-type]
                continue
            for statement in group:
                try:
                    yield from self._execute(statement)
                except GrewriteError as error:
                    raise error.at(statement.span) from None
                except Unknowable:
                    if isinstance(statement, tree.Let):
                        self.workspace.set_unknown(statement.name.text)

    def _execute(self, statement: tree.Statement) -> Iterator[Answer]:
        workspace = self.workspace
        match statement := self._as_meant(statement):
            case tree.Declaration():
                if workspace.sets and not workspace.sets.keys().isdisjoint(statement.nodes):
                    clash = next(name for name in statement.nodes if name in workspace.sets)
                    raise set_named_like_a_node(tree.Name(clash, statement.span))
                self._add(statement)
            case tree.Role():
                self._add(Marked(statement.role, self._role_names(statement.nodes)))
            case tree.Drop(tree.Declaration() as edges):
                self._add(Dropped(statement.span, edges=stated_edges(edges)))
            case tree.Drop(tree.Union() as nodes, role):
                self._add(Dropped(statement.span, names=self._role_names(nodes), role=role))
            case tree.Model(name, body):
                workspace.models[name.text] = EMPTY
                workspace.switch_to(name.text)
                yield from self._run(body)
                workspace.current = name.text
            case tree.Use(name, kind):
                workspace.require_model(name)
                workspace.switch_to(name.text)
                if kind:
                    workspace.models[name.text] = Model(as_kind(workspace.graph, kind.text))
            case tree.Load(path, format):
                yield from self.run_file(File.on_disk(resolved(path, self._folder), format and format.text))
            case tree.Let(name, value):
                self._let(name, value)
            case tree.Output() if self.mode != "define":
                yield from self._output(statement)
            case tree.Output(tree.Call(name)):  # a stray word is a mistake even where no query runs
                if not (workspace.is_result(name.text) or workspace.query(name.text)):
                    raise unknown_query(name, workspace)
            case tree.Assertion() if self.mode != "define":
                yield asserted(statement, self._context)
            case tree.EdgeAssertion() if self.mode != "define":
                yield edges_asserted(statement, self._context)

    def _as_meant(self, statement: tree.Statement) -> tree.Statement:
        """`drop A` and `adjusted W` parse as queries, since a transform of one's own may have that name."""
        call = statement.value if isinstance(statement, tree.Output) and not statement.path else None
        if not isinstance(call, tree.Call) or call.name.text not in YIELDING:
            return statement
        has_only_sets = call.arguments and not call.given and not call.options
        if call.name.text in self.workspace.transforms or not has_only_sets:
            return statement
        nodes = tree.Union(call.arguments, call.span)
        if call.name.text == "drop":
            return tree.Drop(nodes, None, call.span)
        return tree.Role(call.name.text, nodes, call.span)

    # Definitions

    def _add(self, part: Part) -> None:
        workspace = self.workspace
        if (model := workspace.models[workspace.current]) is not UNKNOWN:
            workspace.models[workspace.current] = Model(part, model)
            workspace.last = None
        elif isinstance(part, tree.Declaration):
            workspace.unplaced = workspace.unplaced.union(part.nodes)

    def _role_names(self, nodes: tree.SetExpression) -> list[tree.Name]:
        """Plain names may be of nodes that are still to come."""
        if isinstance(nodes, tree.Name) and not nodes.is_all and nodes.text not in self.workspace.sets:
            return [nodes]
        if isinstance(nodes, tree.Union):
            return [name for item in nodes.items for name in self._role_names(item)]
        labels = self.workspace.graph.node_table.named(self.workspace.nodes(nodes))
        return [tree.Name(str(label), nodes.span) for label in labels]

    def _define(self, definitions: list[tree.Definition]) -> None:
        """Earlier transforms are linked again, in case they apply one that is redefined."""
        names = {definition.name.text for definition in definitions}
        earlier = [t.definition for name, t in self.workspace.transforms.items() if name not in names]
        linked = link([*earlier, *definitions], PUBLIC, words.KEYWORDS)
        for name in (name for name in linked if name in names):
            for warning in linked[name].warnings:
                self._warn(warning)
        self.workspace.transforms = linked

    def _let(self, name: tree.Name, expression: tree.Value) -> None:
        workspace = self.workspace
        value = evaluate(expression, self._context).value
        if name.is_all:
            raise GrewriteError("`all` is every node, and cannot be redefined", name.span)
        if isinstance(value, NodeSet) and name.text in workspace.graph.node_table.by_name:
            raise set_named_like_a_node(name)
        workspace.forget(name.text)
        if isinstance(value, MixedGraph):
            workspace.models[name.text] = Model(value)
        elif isinstance(value, NodeSet):
            workspace.sets[name.text] = list(map(str, value))
        else:
            workspace.values[name.text] = value

    # Queries

    @property
    def _context(self) -> Context:
        return Context(self.workspace, self._folder, self._opened, self.progress, self.mode == "check")

    def _output(self, output: tree.Output) -> Iterator[Answer]:
        format = output.path and _output_format(output.path, output.format)
        answer = answer_to(as_call(output.value), self._context)._replace(statement=output.span.text)
        if self.mode == "check":
            return
        if answer.failure:
            answer.failure.at(output.span)
        if output.path and format:
            for note in formats.losses(answer.value, format):
                self._warn(note)
            self.write(resolved(output.path, self._folder), rendering.in_format(answer, format))
        if not output.path or answer.failure:
            yield answer

    # Files

    def _opened(self, path: str) -> None:
        self._read.add(os.path.realpath(path))

    def write(self, path: str, pieces: Iterable[str | bytes]) -> None:
        sources = [os.stat(read) for read in self._read if os.path.exists(read)]
        if self.redirected_input:
            sources.append(self.redirected_input)
        if os.path.isfile(path) and any(os.path.samestat(source, os.stat(path)) for source in sources):
            raise GrewriteError(
                f"`{path}` was read by this run, so it will not be replaced", help="write to another name"
            )
        write_atomically(path, pieces)


def _output_format(path: tree.Name, stated: tree.Name | None) -> str:
    choices = [*formats.OF_RESULTS, *formats.WRITABLE]
    extension = os.path.splitext(path.text)[1].lower()
    of_results = next((name for name, own in formats.OF_RESULTS.items() if extension and own == extension), None)
    found = stated.text if stated else of_results or formats.by_extension(path.text)
    if not found:
        advice = f"use an extension such as .txt, .json, .csv or .svg, or add `as` with one of {listed(choices, 30)}"
        raise GrewriteError(f"cannot tell a format from the name {code(path.text)}", path.span, advice)
    return formats.require(found, choices, "write")
