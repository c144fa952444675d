"""Stored positions are kept, nothing overlaps, and waves stay aligned."""

import random
from itertools import combinations
from xml.etree import ElementTree

import grewrite as gw


def ellipses(graph):
    groups = ElementTree.fromstring(graph.to_text("svg")).findall(".//{*}g[@class='node']")
    shapes = {graph.nodes[int(group.find("{*}title").text[1:])]: group.find("{*}ellipse") for group in groups}
    return {node: [float(shape.get(key)) for key in ("cx", "cy", "rx", "ry")] for node, shape in shapes.items()}


def test_pictures_use_stored_positions():
    svg = ElementTree.fromstring(
        gw.model("a -> b -> c; position a = 2, 0; position b = 1, 1; position c = 0, 0").to_text("svg")
    )
    a, b, c = ((float(t.get("x")), float(t.get("y"))) for t in svg.iter("{http://www.w3.org/2000/svg}text"))
    assert a[0] > b[0] > c[0]
    assert a[1] == c[1] < b[1]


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
