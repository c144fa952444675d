"""What every picture that Graphviz draws needs."""

from grewrite.base.errors import missing_extra
from grewrite.base.text import printable, quoted

PICTURES = ("svg", "png", "pdf")
_PIXELS = {"dpi": "144", "size": "40,40"}  # sharp on a dense screen, and at most so many inches


def label(text: str) -> str:
    """Graphviz would expand an entity. `quoted` sees to its backslash escapes."""
    return printable(text).replace("&", "&amp;")


def attributes(values: dict[str, str]) -> str:
    listed = ", ".join(f"{key}={quoted(value)}" for key, value in values.items())
    return f" [{listed}]" if listed else ""


def rendered(dot: str, format: str, program: str, **settings: str) -> bytes:
    try:
        import pygraphviz
    except ImportError:
        raise missing_extra("drawing a picture", "plot", "pygraphviz") from None
    drawing = pygraphviz.AGraph(string=dot)
    drawing.graph_attr.update(settings)
    if format == "png":
        drawing.graph_attr.update(_PIXELS)
    return bytes(drawing.draw(format=format, prog=program))
