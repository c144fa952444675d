"""Every example in the README and docs/ runs, and the reference leaves nothing out.

On each page, the `dag` blocks form one script, and a `text` block right after one is what it prints. A `rules`
or `csv` block whose fence names a file is written there. `console` and `pycon` blocks are transcripts.
GREWRITE_UPDATE_DOCS=1 rewrites the outputs of `dag` and `console` blocks.
"""

import contextlib
import doctest
import io
import os
import re
import shlex
from pathlib import Path

import pytest

import grewrite as gw
from grewrite.base import limits
from grewrite.base.files import source_of
from grewrite.cli.console import Console
from grewrite.cli.repl import COMMANDS
from grewrite.formats.registry import FORMATS
from grewrite.graph.kinds import KINDS
from grewrite.graph.mixed import MixedGraph
from grewrite.queries import registry
from grewrite.script.loading import File
from grewrite.script.session import Session
from tests.support.command import ROOT, grewrite

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?ms)^```(\w+) ?(\S*)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?")


class Page:
    def __init__(self):
        self.session, self.names = Session(MixedGraph, lambda warning: print(warning.render())), {}

    def rerun(self, block):
        """The block, with what it prints today."""
        language, name, text, printed = block.groups()
        if name:
            Path(name).write_text(text)
        elif language == "console":
            commands = [line for line in text.splitlines() if line.startswith("$ ")]
            runs = (grewrite(*shlex.split(command)[2:]) for command in commands)
            return block[0].replace(text, "".join(f"{c}\n{r.out}{r.err}" for c, r in zip(commands, runs, strict=True)))
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, self.names, "page", None, 0)
            assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
            self.names = test.globs
        elif language == "python":
            exec(text, self.names)
            for key in [key for key in self.names if key.startswith("test_")]:
                self.names.pop(key)()
        elif language == "dag":
            status, output = self._script(text)
            assert printed is not None or status == 0, output
            return block[0] if printed is None else f"```dag\n{text}```\n\n```text\n{output}```\n"
        return block[0]

    def _script(self, text):
        output = io.StringIO()
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            console = Console("text")
            with console.reporting():
                console.show_all(self.session.run_file(File(source_of("<input>", text), "dag", is_on_disk=False)))
                self.session.finish()
        return console.status, output.getvalue()


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_page_shows_what_happens(path, folder):
    os.symlink(ROOT / "examples", "examples")
    text = path.read_text(encoding="utf-8")
    current = BLOCK.sub(Page().rerun, text)
    if os.environ.get("GREWRITE_UPDATE_DOCS"):
        path.write_text(text := current, encoding="utf-8")
    assert current == text
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (path.parent / target).exists()


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_the_reference_has_the_table_of_queries():
    queries = (registry.find(name, {}) for name in registry.built_in())
    cells = ([text.replace("|", r"\|") for text in (query.usage, query.summary)] for query in queries)
    rows = "".join(f"| `{usage}` | {summary} |\n" for usage, summary in cells)
    text = page("language.md")
    current = re.sub(r"(?<=\| query \| result \|\n\|---\|---\|\n)(?:\|.*\n)*", lambda _: rows, text)
    if os.environ.get("GREWRITE_UPDATE_DOCS"):
        (ROOT / "docs/language.md").write_text(text := current, encoding="utf-8")
    assert rows in text


def test_the_reference_leaves_nothing_out():
    internal = {"details", "memo", "context", "has_only_arrows", "model", "with_details", "load_ipython_extension"}
    wanted = {
        "python.md": {name for name in (*dir(gw.Graph), *gw.__all__) if name[0] != "_"} - internal,
        "formats.md": FORMATS,
        "graphs.md": KINDS,
        "command.md": COMMANDS,
        "limits.md": [limit.variable for limit in vars(limits).values() if isinstance(limit, limits.Limit)],
    }
    for name, words in wanted.items():
        assert not [word for word in words if not re.search(rf"[`.]{word}\b", page(name))]
    assert all(f"docs/{path.name}" in PAGES[0].read_text(encoding="utf-8") for path in PAGES[1:])
