"""What a picture shows."""

import sys
from pathlib import Path
from xml.etree import ElementTree

import grewrite as gw
from tests.support.command import script

HOSTILE = [
    '<script>alert("x")</script>',
    "\\N & &lt; \\",
    '"]; x -> y [',
    "=cmd|' /C calc'!A0",
    "}\\input{/etc/passwd}%$",
]


def test_a_name_stays_text_in_every_picture():
    graph = gw.Graph.from_edges((name, "y") for name in HOSTILE)
    svg = ElementTree.fromstring(graph.to_text("svg"))
    assert " ".join(text.text for text in svg.iter("{http://www.w3.org/2000/svg}text")) == " ".join(graph.nodes)
    assert not set("<&\\|") & set(graph.to_text("mermaid"))
    assert graph.to_text("mermaid").count('"') == 2 * len(graph.nodes)
    assert r"\}\textbackslash{}input\{/etc/passwd\}\%\$" in graph.to_text("tikz")
    assert "\n\"'=cmd" in graph.to_text("csv")


def test_pictures_mark_blocks_and_induced_edges(folder):
    model = "x -> y <- u -> w <- z; latent u; "
    assert script(model + 'chain mrg {x, z}, {y, w} > "p.svg"; show > "p.png"; show > "p.pdf"').status == 0
    svg = Path("p.svg").read_text()
    assert (svg.count('class="cluster"'), svg.count('stroke="#c0392b" stroke-width="1.6" stroke-dasharray')) == (2, 1)
    assert (Path("p.png").read_bytes()[1:4], Path("p.pdf").read_bytes()[1:4]) == (b"PNG", b"PDF")


def test_paths_are_drawn_in(folder):
    for query, red in (
        ("paths x, y | m", 4),
        ("why dsep a, b | m", 2),
        ("why adjust x, y | m", 4),
        ("why adjust x, y", 0),
    ):
        assert script(f'x -> y; x <- a -> m <- b -> y; {query} > "p.svg"').status == 0
        svg = Path("p.svg").read_text()
        assert (svg.count('<path fill="none" stroke="#c0392b"'), svg.count("<ellipse")) == (red, 4 if red else 5)


def test_without_the_plot_extra_the_message_says_what_to_install(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    assert "pip install pygraphviz" in script('a -> b; show > "p.svg"').err
