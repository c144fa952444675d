"""Nothing overlaps, waves stay aligned, and paths are drawn in."""

import random
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import grewrite as gw
from tests.support.command import script


def ellipses(graph):
    groups = ElementTree.fromstring(graph.to_text("svg")).findall(".//{*}g[@class='node']")
    shapes = {graph.nodes[int(group.find("{*}title").text[1:])]: group.find("{*}ellipse") for group in groups}
    return {node: [float(shape.get(key)) for key in ("cx", "cy", "rx", "ry")] for node, shape in shapes.items()}


def test_stored_positions_are_spread_until_no_nodes_overlap(capfd):
    generator = random.Random(0)
    names = [" ".join(["word"] * generator.randint(1, 7)) + str(number) for number in range(20)]
    graph = gw.Graph.from_edges(combinations(names[:6], 2), names)
    graph = graph.with_details(positions={name: (generator.random() ** 3, generator.random()) for name in names})
    for (x, y, *own), (other_x, other_y, *other) in combinations(ellipses(graph).values(), 2):
        assert ((x - other_x) / (own[0] + other[0])) ** 2 + ((y - other_y) / (own[1] + other[1])) ** 2 > 1
    assert "some nodes" not in capfd.readouterr().err


def test_waves_are_columns():
    places = ellipses(gw.model("x1 -> x2 -> x3; y1 -> y2 -> y3; x1 -> y1; x2 -> y2; x3 -> y3; y1 -> x2; y2 -> x3"))
    assert [places[f"x{wave}"][0] for wave in "123"] == [places[f"y{wave}"][0] for wave in "123"]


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
