"""Runs statements, top to bottom."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, GrewriteWarning, LimitError, Source, Span, code, listed
from grewrite.base.files import read_source, write_atomically
from grewrite.base.text import printable
from grewrite.engine.transform import definitions_in, link
from grewrite.formats import table as formats
from grewrite.formats.declarations import notes_on
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.results import NodeSet
from grewrite.queries import reading
from grewrite.queries.library import PUBLIC
from grewrite.script import rendering, table
from grewrite.script.answers import Answer
from grewrite.script.detection import format_of
from grewrite.script.models import EMPTY, UNKNOWN, Marked, Model, Part
from grewrite.script.request import Context, Progress, Request, resolved
from grewrite.script.workspace import Unknowable, Workspace, set_named_like_a_node
from grewrite.syntax import tree
from grewrite.syntax.parser import as_call, lone_word, parse

# "check" resolves each query's names and runs none; "define" passes over outputs and assertions.
Mode = Literal["run", "check", "define"]


class File:
    """A file that is read, and parsed if it is a script, but not yet run."""

    def __init__(self, source: Source, format: str | None = None, is_on_disk: bool = True) -> None:
        self.source, self.is_on_disk = source, is_on_disk
        self.format = formats.require(format or format_of(source), formats.READABLE, "read")
        self.statements: Sequence[tree.Statement] = ()
        if self.format in formats.SCRIPTS:
            self.statements = parse(source) if self.format == "dag" else definitions_in(source)


class Session:
    def __init__(
        self, graph_type: type[MixedGraph], warn: Callable[[GrewriteWarning], None], mode: Mode = "run"
    ) -> None:
        self.workspace, self.mode, self._warn = Workspace(graph_type), mode, warn
        self.progress: Progress | None = None
        self.rule_files: dict[str, None] = {}
        self._read: dict[str, None] = {}
        self._loading: list[str] = []
        self._folder = ""

    def run_file(self, file: File) -> Iterator[Answer]:
        name, outer = file.source.name, self._folder
        if file.is_on_disk:
            self._opened(name)
            if os.path.realpath(name) in self._loading:
                raise LimitError(f"{code(name)} loads itself, directly or through another file")
            limits.LOAD_DEPTH.check(len(self._loading) + 1, "`load` is nested")
            if file.format == "rules":
                self.rule_files[name] = None
        if file.format not in formats.SCRIPTS:
            self._add_models(file)
            return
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
        for are_transforms, group in groupby(
            statements, lambda statement: isinstance(statement, tree.Definition)
        ):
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
                        self.workspace.models[statement.name.text] = UNKNOWN

    def _execute(self, statement: tree.Statement) -> Iterator[Answer]:
        workspace = self.workspace
        match statement:
            case tree.Declaration():
                self._add(statement)
                for note in notes_on(statement):
                    self._warn(note)
            case tree.Role():
                self._add(Marked(statement.role, self._role_names(statement.nodes)))
            case tree.Model(name, body):
                workspace.models[name.text], workspace.current, workspace.last = EMPTY, name.text, None
                yield from self._run(body)
                workspace.current = name.text
            case tree.Use(name, kind):
                workspace.require_model(name)
                workspace.current, workspace.last = name.text, None
                if kind:
                    workspace.models[name.text] = Model(reading.as_kind(workspace.graph, kind.text))
            case tree.Load(path, format):
                source = read_source(resolved(path, self._folder))
                yield from self.run_file(File(source, format and format.text))
            case tree.Let(name, value):
                self._let(name, value)
            case tree.Output() if self.mode != "define":
                yield from self._output(statement)
            case tree.Assertion() if self.mode != "define":
                yield self._assertion(statement)

    # Definitions

    def _add(self, part: Part) -> None:
        workspace = self.workspace
        if (model := workspace.models[workspace.current]) is not UNKNOWN:
            workspace.models[workspace.current], workspace.last = Model(part, model), None

    def _role_names(self, nodes: tree.SetExpression) -> list[tree.Name]:
        """Plain names may be of nodes that are still to come."""
        if isinstance(nodes, tree.Name) and not nodes.is_all and nodes.text not in self.workspace.sets:
            return [nodes]
        if isinstance(nodes, tree.Union):
            return [name for item in nodes.items for name in self._role_names(item)]
        labels = self.workspace.graph.node_table.named(self.workspace.nodes(nodes))
        return [tree.Name(str(label), nodes.span) for label in labels]

    def _add_models(self, file: File) -> None:
        """The first goes into the current model if that is empty. Any other is named after the file."""
        workspace, source = self.workspace, file.source
        stem = re.sub(r"\W", "_", os.path.splitext(os.path.basename(source.name))[0])
        try:
            found = formats.read(source, file.format)
            graphs = [loaded.builder.build(workspace.graph_type) for loaded in found]
        except GrewriteError as error:
            raise error if error.span or source.name in error.message else error.at(source.span(0)) from None
        was_empty, names = workspace.models[workspace.current] is EMPTY, []
        for number, (loaded, graph) in enumerate(zip(found, graphs, strict=True), 1):
            for note in loaded.notes:
                self._warn(note)
            name = loaded.name or (stem if len(found) == 1 else f"{stem}_{number}")
            while name in workspace.models:
                name += "_"
            workspace.models[name] = Model(graph)
            names.append(name)
        workspace.last = None
        if was_empty:
            workspace.models[workspace.current] = workspace.models[names[0]]
        else:
            message = f"{code(source.name)} is now the current model, called {code(names[0])}"
            self._warn(
                GrewriteWarning(message, help=f"`use {workspace.current}` goes back to the one before")
            )
            workspace.current = names[0]
        if len(names) > 1:
            message = f"{code(source.name)} holds {len(names)} models: {listed(names)}"
            self._warn(GrewriteWarning(message, help=f"the first is current; switch as in `use {names[1]}`"))

    def _define(self, definitions: list[tree.Definition]) -> None:
        """Earlier transforms are linked again, in case they apply one that is redefined."""
        names = {definition.name.text for definition in definitions}
        earlier = [t.definition for name, t in self.workspace.transforms.items() if name not in names]
        linked = link([*earlier, *definitions], PUBLIC, table.reserved())
        for name in (name for name in linked if name in names):
            _ = linked[name].program  # past a limit, it is refused now
            for warning in linked[name].warnings:
                self._warn(warning)
        self.workspace.transforms = linked

    def _let(self, name: tree.Name, expression: tree.Value) -> None:
        workspace, value = self.workspace, self._evaluate(expression).value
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

    def _evaluate(self, value: tree.Value) -> Answer:
        """A lone word is a node or a set if there is one; then a named result; and else a query."""
        workspace, word = self.workspace, lone_word(value)
        if isinstance(value, tree.Call):
            return self._call(value)
        if word and not (
            word.is_all or word.text in workspace.sets or word.text in workspace.graph.node_table.by_name
        ):
            if (
                word.text in workspace.models
                or word.text in workspace.values
                or table.find(word.text, workspace.transforms)
            ):
                return self._call(as_call(value))
        return Answer(NodeSet(workspace.graph.node_table.named(workspace.nodes(value))))

    def _call(self, call: tree.Call) -> Answer:
        workspace, name = self.workspace, call.name
        if call.span == name.span and not call.arguments and not table.find(name.text, workspace.transforms):
            if name.text in workspace.models or name.text in workspace.values:
                call = tree.Call(tree.Name("show", name.span), call.span, [name])
        request = Request(call, Context(workspace, self._folder, self._opened, self.progress))
        if self.mode == "check" and request.name not in table.COST_NOTHING:
            raise Unknowable
        answer = request.answer()
        if isinstance(answer.value, MixedGraph):
            workspace.last = answer.value
        return answer

    def _output(self, output: tree.Output) -> Iterator[Answer]:
        format = output.path and _output_format(output.path, output.format)
        answer = self._call(as_call(output.value))._replace(statement=output.span.text)
        if self.mode == "check":
            return
        if answer.failure:
            answer.failure.at(output.span)
        if output.path and format:
            self.write(resolved(output.path, self._folder), rendering.in_format(answer, format))
        if not output.path or answer.failure:
            yield answer

    def _assertion(self, assertion: tree.Assertion) -> Answer:
        from grewrite.script.comparing import difference

        negated, sides = assertion.negated, []
        for side in filter(None, (assertion.left, assertion.right)):
            try:
                sides.append(Answer(side) if isinstance(side, tree.Literal) else self._evaluate(side))
            except Unknowable:  # the other side can still be checked
                continue
        if self.mode == "check":
            raise Unknowable
        if assertion.right:
            reason = difference(sides[0].value, sides[1].value)
            holds, reason = reason is None, reason or "the two sides are equal"
        else:
            holds, reason = _truth(sides[0], assertion.left.span), sides[0].caption
        text = assertion.span.text
        failure = (
            None if holds != negated else GrewriteError("assertion failed", assertion.span, reason or None)
        )
        caption = printable(" ".join(text.split()))
        return Answer(failure is None, caption, statement=text, failure=failure, is_check=True)

    # Files

    def _opened(self, path: str) -> None:
        self._read[os.path.realpath(path)] = None

    def write(self, path: str, pieces: Iterable[str | bytes]) -> None:
        if os.path.isfile(path) and any(
            os.path.exists(read) and os.path.samefile(read, path) for read in self._read
        ):
            raise GrewriteError(
                f"`{path}` was read by this run, so it will not be replaced", help="write to another name"
            )
        write_atomically(path, pieces)


def _truth(answer: Answer, span: Span) -> bool:
    if not isinstance(answer.value, bool) and not hasattr(answer.value, "__bool__"):
        raise GrewriteError(
            "this gives no verdict to assert", span, "compare it with `==`, as in `== { X <-> Y }`"
        )
    return bool(answer.value)


def _output_format(path: tree.Name, stated: tree.Name | None) -> str:
    choices = ["text", "latex", *formats.WRITABLE]
    found = (
        stated.text
        if stated
        else "text"
        if path.text.lower().endswith(".txt")
        else formats.by_extension(path.text)
    )
    if not found:
        advice = f"use an extension such as .txt, .json, .csv or .svg, or add `as` with one of {listed(choices, 30)}"
        raise GrewriteError(f"cannot tell a format from the name {code(path.text)}", path.span, advice)
    return formats.require(found, choices, "write")
