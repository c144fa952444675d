"""What every picture that Graphviz draws needs."""

from typing import Any

from grewrite.base.errors import missing_extra
from grewrite.base.text import printable, quoted

PICTURES = ("svg", "png", "pdf")


def label(text: str) -> str:
    """Graphviz would expand an entity. `quoted` sees to its backslash escapes."""
    return printable(text).replace("&", "&amp;")


def attributes(values: dict[str, str]) -> str:
    listed = ", ".join(f"{key}={quoted(value)}" for key, value in values.items())
    return f" [{listed}]" if listed else ""


def parsed(dot: str) -> Any:
    try:
        import pygraphviz
    except ImportError:
        raise missing_extra("drawing a picture", "plot", "pygraphviz") from None
    return pygraphviz.AGraph(string=dot)


def rendered(dot: str, format: str, program: str, **settings: str) -> bytes:
    drawing = parsed(dot)
    drawing.graph_attr.update(settings | ({"dpi": "144", "size": "40,40"} if format == "png" else {}))
    return bytes(drawing.draw(format=format, prog=program))
