"""Definitions by brute force, on networkx. None of it uses grewrite's engine."""

from itertools import chain, combinations, permutations, product

import networkx as nx


def subsets(items):
    items = list(items)
    return chain.from_iterable(combinations(items, size) for size in range(len(items) + 1))


def edge_set(edges):
    """From a graph, from triples, or from text such as "a -> b, b <-> c"."""
    if isinstance(edges, str):
        edges = [edge.split() for edge in edges.split(",") if edge.strip()]
    edges = edges.edges() if hasattr(edges, "edges") else edges
    return {(a, mark, b) if mark == "->" else (min(a, b), mark, max(a, b)) for a, mark, b in edges}


def arrows_of(graph):
    arrows = nx.DiGraph((a, b) for a, mark, b in graph.edges() if mark == "->")
    arrows.add_nodes_from(graph.nodes)
    return arrows


def separation_in(graph):
    """m-separation, as d-separation with a hidden cause for each dashed edge and a selected effect for each line."""
    dag, selected = arrows_of(graph), set()
    for a, mark, b in graph.edges():
        if mark == "<->":
            dag.add_edges_from([((a, mark, b), a), ((a, mark, b), b)])
        elif mark == "--":
            dag.add_edges_from([(a, (a, mark, b)), (b, (a, mark, b))])
            selected.add((a, mark, b))
    return lambda a, b, given=(): nx.is_d_separator(dag, _as_set(a), _as_set(b), {*given, *selected})


def _as_set(nodes):
    return {nodes} if isinstance(nodes, str | int) else set(nodes)


def statements(nodes):
    for a, b in combinations(nodes, 2):
        for given in subsets(node for node in nodes if node not in (a, b)):
            yield a, b, given


def independence_model(graph):
    separated = separation_in(graph)
    return frozenset(statement for statement in statements(sorted(graph.nodes)) if separated(*statement))


def minimal(family):
    family = [frozenset(member) for member in family]
    return {member for member in family if not any(other < member for other in family)}


def mag(graph, S, C):
    separated, arrows = separation_in(graph), arrows_of(graph)
    on_lines = {end for a, mark, b in graph.edges() if mark == "--" for end in (a, b)}
    edges = []
    for a, b in combinations(S, 2):
        if not any(separated(a, b, {*Z, *C}) for Z in subsets(set(S) - {a, b})):
            tails = [i in on_lines or bool(nx.descendants(arrows, i) & {j, *C}) for i, j in ((a, b), (b, a))]
            edges.append(
                {(1, 1): (a, "--", b), (1, 0): (a, "->", b), (0, 1): (b, "->", a), (0, 0): (a, "<->", b)}[*tails]
            )
    return edge_set(edges)


def immoralities(arrows, adjacent):
    return {(i, k, j) for (i, k), (j, m) in permutations(arrows, 2) if k == m and frozenset((i, j)) not in adjacent}


def orientations(fixed, lines, wanted):
    """The DAGs with those arrows, those lines directed, and just the wanted immoralities."""
    adjacent = set(map(frozenset, [*fixed, *lines]))
    for choice in product(*([line, line[::-1]] for line in lines)):
        arrows = {*fixed, *choice}
        if immoralities(arrows, adjacent) == wanted and nx.is_directed_acyclic_graph(nx.DiGraph(list(arrows))):
            yield arrows


def equivalence_class(dag):
    arrows = [(a, b) for a, _, b in dag.edges()]
    wanted = immoralities(arrows, set(map(frozenset, arrows)))
    fixed = {(i, k) for i, k, _ in wanted}
    return list(orientations(fixed, [arrow for arrow in arrows if arrow not in fixed], wanted))


def extensions(pdag):
    fixed, lines = ([(a, b) for a, mark, b in pdag.edges() if mark == wanted] for wanted in ("->", "--"))
    return list(orientations(fixed, lines, immoralities(fixed, set(map(frozenset, fixed + lines)))))


def shared_arrows(dags):
    """An arrow where all agree, and else a line."""
    return edge_set((a, "->" if all((a, b) in dag for dag in dags) else "--", b) for a, b in dags[0])


def chain_separation(graph, kind):
    """By the moral graph (Frydenberg 1990), or the augmented graph (Andersson, Madigan and Perlman 2001)."""
    arrows = arrows_of(graph)
    lines = nx.Graph((a, b) for a, mark, b in graph.edges() if mark == "--")
    lines.add_nodes_from(graph.nodes)

    def separated(a, b, given):
        up = nx.compose(arrows, lines.to_directed()) if kind == "lwf" else arrows
        above = {a, b, *given}.union(*(nx.ancestors(up, node) for node in (a, b, *given)))
        blocks = [block for block in nx.connected_components(lines) if block & above]
        own = arrows.subgraph(above)
        joined = nx.compose(lines.subgraph(set().union(*blocks)), own.to_undirected())

        def parents(*nodes):
            return {parent for node in nodes if node in own for parent in own.pred[node]}

        if kind == "lwf":
            joined.add_edges_from(pair for block in blocks for pair in combinations(parents(*block), 2))
        else:
            joined.add_edges_from(pair for node in own for pair in combinations(parents(node), 2))
            for k, m in lines.subgraph(joined).to_directed().edges:
                joined.add_edges_from(product(parents(k), {m} | parents(m)))
        return not nx.has_path(joined.subgraph(set(joined) - set(given)), a, b)

    return separated


def is_valid_adjustment(graph, X, Y, Z):
    """By the definition, path by path."""
    arrows, X, Z = arrows_of(graph), set(X), set(Z)
    steps = nx.MultiGraph()
    steps.add_nodes_from(graph.nodes)
    for a, mark, b in graph.edges():
        steps.add_edge(a, b, heads={a, b} if mark == "<->" else {b})
    for x, y in product(X, Y):
        for path in nx.all_simple_edge_paths(steps.subgraph(set(steps) - X | {x}), x, y):
            heads = [steps.edges[step]["heads"] for step in path]
            if all(marks == {to} for (_, to, _), marks in zip(path, heads, strict=True)):
                if any(({to} | nx.descendants(arrows, to)) & Z for _, to, _ in path):
                    return False
                continue
            inner = [
                (k, k in before and k in after)
                for (_, k, _), before, after in zip(path, heads, heads[1:], strict=False)
            ]
            if all(({k} | nx.descendants(arrows, k)) & Z if collider else k not in Z for k, collider in inner):
                return False
    return True
