"""Imports point one way, and the package lists all of its folders."""

import ast
import tomllib

from tests.support.command import ROOT

LAYERS = ["base", "graph", "syntax", "engine", "queries", "formats", "numbers", "explain", "script", "api", "cli"]
PACKAGE = ROOT / "grewrite"


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_each_layer_imports_only_those_below_it():
    for level, layer in enumerate(LAYERS):
        above = tuple(f"grewrite.{name}." for name in LAYERS[level + 1 :])
        for path in (PACKAGE / layer).rglob("*.py"):
            assert not [name for name in imports_of(path) if name.startswith(above)], path


def test_the_closed_forms_share_no_code():
    assert not [name for name in imports_of(PACKAGE / "closed_forms.py") if name.startswith("grewrite")]


def test_only_the_command_line_prints():
    for path in set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("cli/*.py")):
        names = {
            node.id for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))) if isinstance(node, ast.Name)
        }
        assert "print" not in names, path


def test_every_folder_is_packaged():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in PACKAGE.rglob("__init__.py")}
    assert set(listed) == found | {"grewrite.grammar", "grewrite.rules"}
    assert {name.split(".")[1] for name in found - {"grewrite"}} == set(LAYERS)
