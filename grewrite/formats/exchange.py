"""GML and GraphML, through networkx."""

import re
import warnings
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import ParseError

import networkx

from grewrite.base.errors import GrewriteError, Source, code
from grewrite.formats import networkx_graphs, saved
from grewrite.formats.naming import proper_names
from grewrite.formats.registry import Loaded
from grewrite.graph.mixed import MixedGraph

_MISTAKES = (networkx.NetworkXError, ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError)
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"


def _loaded(graph: Any, names: dict[Any, str]) -> Loaded:
    graph.graph.pop("given", None)
    builder = networkx_graphs.builder_of(networkx.relabel_nodes(graph, names))
    saved.add_packed_details(builder, graph.graph.get(saved.DETAILS))
    return Loaded(builder)


def read_gml(source: Source) -> list[Loaded]:
    # networkx reads ASCII only, with entities for the rest, and nothing with several edges on a pair unless told.
    text = source.text.encode("ascii", "xmlcharrefreplace").decode()
    try:
        graph = networkx.parse_gml(re.sub(r"\bgraph\s*\[", r"\g<0> multigraph 1 ", text, count=1), label=None)
    except _MISTAKES as error:
        line = re.search(r"at \((\d+),", str(error))
        raise GrewriteError(f"this is not GML: {error}", source.line_span(int(line[1])) if line else None) from None
    return [_loaded(graph, proper_names(graph.nodes))]


def read_graphml(source: Source) -> list[Loaded]:
    if declaration := re.search(r"<!(?:ENTITY|DOCTYPE[^>]*\[)", source.text):
        raise GrewriteError("GraphML may not define entities", source.span(*declaration.span()))
    openings = list(re.finditer(r"<(?:\w+:)?graph[\s>]", source.text))
    if len(openings) > 1:
        second = source.span(*openings[1].span())
        raise GrewriteError("this GraphML has several graphs, or groups", second, "save one, ungrouped")
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of ports, and keys without a type
            graph = networkx.parse_graphml(source.text, force_multigraph=True)
    except ParseError as error:
        raise GrewriteError(f"this is not XML: {error}", source.line_span(error.position[0])) from None
    except _MISTAKES as error:
        raise GrewriteError(f"cannot read {code(source.name)} as GraphML: {error}") from None
    names = proper_names(graph.nodes)  # before the defaults, which are no node's own
    for _, attributes in graph.nodes(data=True):
        attributes.update(graph.graph["node_default"] | attributes)
    for *_, attributes in graph.edges(data=True):
        attributes.update(graph.graph["edge_default"] | attributes)
    return [_loaded(graph, names)]


def write_graphml(graph: MixedGraph) -> Iterator[str]:
    for label in graph.nodes:
        if re.search(_NOT_IN_XML, str(label)):
            raise GrewriteError(f"XML cannot hold the name {code(label)}", help="rename the node, or save as JSON")
    converted = networkx_graphs.converted(graph)
    del converted.graph["given"]
    for label, attributes in converted.nodes(data=True):
        attributes["name"] = str(label)  # igraph numbers the nodes anew, and keeps this
        attributes.pop("pos", None)
    if packed := saved.packed_details(graph, but=saved.USUALLY_NATIVE - {"positions"}):
        converted.graph[saved.DETAILS] = packed
    yield '<?xml version="1.0" encoding="utf-8"?>\n'
    yield from (line + "\n" for line in networkx.generate_graphml(converted, named_key_ids=False))
