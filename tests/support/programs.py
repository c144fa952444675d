"""Random rule programs, as text, with a bias towards the shapes that the planner treats specially."""

from itertools import pairwise, product

from hypothesis import strategies as st

PLAIN = ["->", "<-", "<->", "--"]
STORED = ["->", "->", "<->", "--", "o->", "o-o", "o--"]
WILDCARDS = ["*->", "<-*", "*--", "--*", "*-*"]
PATTERNS = [*PLAIN, *PLAIN, *WILDCARDS]
MIRROR = {"->": "<-", "<-": "->", "<->": "<->", "--": "--"}
SETS = ["A", "B", "D", "all - A", "A + B", "A & B", "B - A", "D - B", "all - D", "D + A", "all"]
FIXED_SETS = [nodes for nodes in SETS if "D" not in nodes]
ARITY = {"u": 1, "r": 2, "t": 3}

pick = st.sampled_from


@st.composite
def guards(draw, variables, most=2):
    one = st.builds("{} {} {}".format, pick(variables), pick(["in", "in", "not in"]), pick(SETS))
    return draw(st.lists(one, max_size=most))


@st.composite
def facts(draw, variables, marks):
    if draw(st.integers(0, 2)):
        return f"{draw(pick(variables))} {draw(pick(marks))} {draw(pick(variables))}"
    name = draw(pick(["u", "r", "r", "t"]))
    return f"{name}({', '.join(draw(pick(variables)) for _ in range(ARITY[name]))})"


@st.composite
def any_rule(draw, returning=False):
    pairs = draw(st.lists(st.permutations("ijk").map(lambda p: p[:2]), min_size=0, max_size=2))
    body = [f"{a} {draw(pick(PATTERNS))} {b}" for a, b in pairs]
    body += draw(st.lists(facts("ijk", PATTERNS), max_size=1))
    body += [f"{draw(pick('ijk'))} in {draw(pick(SETS))}"] * (not body or draw(st.integers(0, 4)) == 0)
    bound = sorted({v for v in "ijk" for atom in body if v in atom.replace(" in ", " ").replace("all", "")})
    body += [f"not {fact}" for fact in draw(st.lists(facts(bound, PATTERNS), max_size=1))]
    body += draw(guards(bound, 1)) + [f"{bound[0]} != {bound[-1]}"] * (draw(st.integers(0, 5)) == 0)
    edge = st.builds("{} {} {}".format, pick(bound), pick(PLAIN), pick(bound))
    matched = [atom for atom in body if "*" not in atom and not any(word in atom for word in ("not", " in ", "!="))]
    effects = [facts(bound, PLAIN), edge, facts(bound, PLAIN).map("drop {}".format), pick(bound).map("{} in D".format)]
    effects += [pick(matched).map("drop {}".format)] * bool(matched)
    marks = st.builds("mark {} {} {}".format, pick(bound), pick(PATTERNS[:-1]), pick(bound))
    on_matched = [f"mark {a} {draw(pick(PATTERNS[:-1]))} {b}" for a, b in pairs]
    effects += [pick(on_matched) | pick(on_matched) | marks] * bool(pairs)
    head = draw(st.lists(edge if returning else st.one_of(effects), min_size=1, max_size=2))
    return f"{', '.join(body)} => {', '.join(head)}"


def made_associative(table):
    """Add productions until whatever (XY)Z derives, X(YZ) derives too."""
    table = set(table)
    while True:
        table |= {(MIRROR[y], MIRROR[x], MIRROR[z], guard) for x, y, z, guard in table}
        for (x, y, xy, first), (left, z, result, second) in product(sorted(table), repeat=2):
            if left == xy and not any((y, z, w, second) in table and (x, w, result, first) in table for w in PLAIN):
                table |= {(y, z, result, second), (x, result, result, first)}
                break
        else:
            return sorted(table)


def keeping_outer_marks(left, right):
    return {(0, 0): "--", (0, 1): "->", (1, 0): "<-", (1, 1): "<->"}[left[0] == "<", right[-1] == ">"]


@st.composite
def v_table(draw):
    guard = pick(draw(st.lists(pick(FIXED_SETS), min_size=1, max_size=2)))
    if draw(st.booleans()):
        table = made_associative(draw(st.lists(st.tuples(*[pick(PLAIN)] * 3, guard), min_size=1, max_size=2)))
    else:
        middles = draw(st.lists(st.tuples(st.booleans(), st.booleans(), guard), min_size=1, max_size=3))
        table = [
            (x, y, keeping_outer_marks(x, y), nodes)
            for (x, y), (head_in, head_out, nodes) in product(product(PLAIN, repeat=2), middles)
            if (x[-1] == ">", y[0] == "<") == (head_in, head_out)
        ]
    table = sorted({min((x, y, z, nodes), (MIRROR[y], MIRROR[x], MIRROR[z], nodes)) for x, y, z, nodes in table})
    rules = [f"i {x} k {y} j, k in {nodes} => i {z} j" for x, y, z, nodes in table]
    n, miss = draw(st.integers(0, len(rules) - 1)), draw(st.integers(0, 9))
    if miss == 0:
        del rules[n]
    elif miss == 1:
        rules[n] = rules[n].replace(" =>", draw(pick([", i in A =>", ", i != j =>", ", not i -- j =>", ", k in B =>"])))
    elif miss == 2:
        rules[n] = f"{rules[n].partition('=>')[0]}=> i {draw(pick(PLAIN))} j, i {draw(pick(PLAIN))} j"
    return rules


@st.composite
def one_edge_rule(draw, heads):
    body = [f"i {draw(pick(PATTERNS))} j", *draw(guards("ij"))]
    return f"{', '.join(body)} => {draw(pick(heads))}"


PICKS = [f"i {mark} j" for mark in PLAIN]
GROWTHS = one_edge_rule(["j in D", "i in D"]) | pick(SETS).map("i in {} => i in D".format)
CUTS = st.builds(
    lambda mark, tests: f"{', '.join([f'i {mark} j', *tests])} => drop i {mark} j", pick(PLAIN), guards("ij")
)


def some(rule, most=3):
    return st.lists(rule, min_size=1, max_size=most)


def block(word, rules):
    return f"{word} {{ {'; '.join(f'r{n}: {rule}' for n, rule in enumerate(rules))} }}"


def stages(rules):
    return st.builds(block, pick(["stage", "stage", "stage", "once"]), rules)


LETS = st.builds("let D = {}({}) + {}".format, pick(["pa", "ch", "an", "de"]), pick(SETS), pick(["{}", "A - B"]))
APPLIES = st.builds("apply {}({}, {})".format, pick(["complete", "complete", "con", "summary"]), pick(SETS), pick(SETS))
WALKING_STEPS = st.one_of(
    stages(v_table()), stages(v_table()), stages(some(CUTS)), stages(some(GROWTHS)), LETS, APPLIES
)
ENDINGS = st.one_of(
    st.just(""),
    pick(SETS).map("return on {}".format),
    pick(SETS).map("return nodes {}".format),
    st.builds(block, pick(SETS).map("return on {}".format), some(one_edge_rule(PICKS)) | some(any_rule(True))),
)
SEEDS = "once { s1: i -> j => r(i, j), u(j); s2: i -> k *-* j => t(i, k, j) }"


@st.composite
def programs(draw, steps):
    body = [*draw(some(steps)), draw(ENDINGS)]
    seeds = [SEEDS] * any(f"{name}(" in step for name in ARITY for step in body)
    return "\n".join(["transform f(A, B) {", "let D = A - B", *seeds, *body, "}"])


WALKING = programs(WALKING_STEPS)
GENERAL = programs(stages(some(any_rule())) | stages(some(any_rule())) | WALKING_STEPS)


@st.composite
def inputs(draw, most=6, marks=("->", "->", "<->", "--")):
    """A size, edges of any sort (cycles too), and two sets."""
    size = draw(st.integers(2, most))
    node = st.integers(0, size - 1)
    edges = draw(st.lists(st.tuples(node, pick(marks), node), min_size=size, max_size=2 * size))
    sets = [{n for n in range(size) if draw(st.booleans())} for _ in "AB"]
    if draw(st.booleans()):  # acyclic
        edges = [(min(a, b), mark, max(a, b)) for a, mark, b in edges]
    return size, [edge for edge in edges if edge[0] != edge[2]], sets


@st.composite
def recursive_rule(draw):
    """A chain of two or three links that derives what it reads, often through a wildcard. Its body is connected."""
    variables = draw(st.permutations("ijkl"))[: draw(st.integers(3, 4))]

    def link(a, b, marks):
        return draw(pick([f"r({a}, {b})", f"r({b}, {a})", *(f"{a} {draw(pick(marks))} {b}" for _ in range(3))]))

    body = [link(a, b, [*PLAIN, *WILDCARDS, *WILDCARDS]) for a, b in pairwise(variables)]
    first, middle, last = variables[0], variables[1], variables[-1]
    if draw(st.integers(0, 3)) == 0:
        body[0] = f"t({', '.join(draw(st.permutations([first, middle, draw(pick([last, 'm']))])))})"
        middle = "m" if "m" in body[0] else middle
    body += draw(guards(variables, 1))
    if draw(st.integers(0, 3)) == 0:
        body.append(draw(pick([f"{first} != {last}", f"not {link(first, last, PATTERNS)}", f"not u({middle})"])))
    triple = f"t({', '.join(draw(st.permutations([first, middle, last])))})"
    heads = [*(link(first, last, PLAIN) for _ in range(4)), link(first, middle, PLAIN), triple, f"{last} in D"]
    head = [draw(pick(heads))]
    if draw(st.integers(0, 4)) == 0:
        head.append(draw(pick([f"drop {link(first, middle, PLAIN)}", f"drop {link(middle, last, PLAIN)}"])))
    return f"{', '.join(body)} => {', '.join(head)}"


@st.composite
def row_recursion(draw):
    """Rules that keep all places of a relation but one fixed."""
    name = draw(pick("urrt"))
    places, moving = list("abc"[: ARITY[name]]), draw(st.integers(0, ARITY[name] - 1))
    rules = []
    for _ in range(draw(st.integers(1, 3))):
        old, variables = places[moving], [*places, "n"]
        step = draw(pick(["{} {} n", "{} {} k -> n", "{} {} n *-* k"])).format(old, draw(pick(PATTERNS)))
        if name == "r" and draw(st.booleans()):  # it reads another row too
            fixed = places[1 - moving]
            step = draw(
                pick([f"{fixed} {{}} k, r(k, n)", f"r({old}, n)", f"r(n, {old})", f"{fixed} {{}} k, r(m, k), m -> n"])
            )
            step = step.format(draw(pick(PATTERNS)))
        extra = draw(st.lists(facts(variables, PATTERNS).filter(lambda f: f"{name}(" not in f), max_size=1))
        body = [f"{name}({', '.join(places)})", step, *draw(guards(variables, 1))]
        body += [draw(pick(["", "not "])) + condition for condition in extra]
        if f"{name}(" in step and old not in "".join(body[1:]).replace("all", "") and draw(st.booleans()):
            del body[0]
        rules.append(f"{', '.join(body)} => {name}({', '.join(places).replace(old, 'n')})")
    return rules + [f"i {draw(pick(PLAIN[:2]))} j => r(i, j)"] * (name == "r")


TWINS = st.builds(
    "i {0} k {1} j, i {0} l {1} j, k != l{2} => {3}".format,
    pick(PATTERNS),
    pick(PATTERNS),
    pick(["", "", ", not i -> j", ", k in A", ", k in A, l in A", ", j in B", ", i != j"]),
    pick(["r(i, j)", "r(j, i)", "i -- j", "r(i, k)"]),
)
SHOWING = """once { a: r(i, j) => i -- j; b: t(i, k, j) => i -> j, k <-> j; c: u(i), i *-* j => j -> i }"""


@st.composite
def recursive_programs(draw, rules):
    body = [block("stage", each) for each in draw(some(rules, 2))]
    ending = draw(pick([SHOWING, SHOWING, "", "return nodes D", "return on D + B { a: r(i, j) => i -> j }"]))
    return "\n".join(["transform f(A, B) {", "let D = A - B", SEEDS, *body, ending, "}"])


CONNECTED = recursive_programs(some(recursive_rule() | recursive_rule() | TWINS))
RECURSIVE = CONNECTED | recursive_programs(row_recursion())


CIRCLED = ["o->", "<-o", "o-o", "o--", "--o", "o-*", "*-o"]
HELPERS = """
transform near(A) { let D = {}; once { r: i in A, i *-* j => j in D }; return nodes D }
transform cut(A) { once { r: i o-* j, i in A => i -> j }; apply complete(A, {}); return on all - A }
transform far(A) { apply cut(A); return nodes ch(all) }
transform paths(A) { apply cut(A); stage { a: i *-> j => r(i, j); b: r(i, k), k -> j => r(i, j) }; return relation r }
transform flip(A) { once { a: i -> j, i in A, not seen(i) => drop i -> j, j -> i; b: i in A => seen(i) } }
"""
CIRCLE_RULES = st.builds(
    "i {} k {} j{} => {}".format,
    pick(PATTERNS + CIRCLED),
    pick(CIRCLED),
    pick(["", ", not i *-* j", ", k in D"]),
    st.builds("mark k {} j".format, pick(PATTERNS[:-1] + CIRCLED)) | st.builds("i {} j".format, pick(CIRCLED[:5])),
)
NEW_NODES = st.builds(
    "once {{ n: i {} j, i in {} => new v = {}, {} }}".format,
    pick(PATTERNS + CIRCLED),
    pick(SETS),
    pick(["m(i)", "m(j)", "m(i, j)", "m{i, j}", "m()"]),
    pick(["i -> v", "v in D", "i -> v -> j, drop i -> j", "r(v, j)", "v o-o j, latent v"]),
)
CALLS = st.builds(
    str.format,
    pick(["let D = near({})", "let D = far({})", "let r = paths({})", "apply cut({})", "apply flip({})"]),
    pick(SETS),
)
_IN_A_LOOP = stages(some(any_rule() | CIRCLE_RULES, 2)) | CALLS | CALLS | LETS


def _repeats(steps):
    return some(steps).map(lambda inner: f"repeat {{ {'; '.join(inner)} }}")


@st.composite
def composed_programs(draw):
    loop = _repeats(_IN_A_LOOP | _IN_A_LOOP | _repeats(_IN_A_LOOP))
    body = draw(some(st.one_of(loop, NEW_NODES, CALLS, stages(some(CIRCLE_RULES)), stages(some(any_rule())))))
    ending = draw(ENDINGS | pick(["return relation r", "return relation t", "return holds D == A"]))
    return "\n".join([HELPERS, "transform f(A, B) {", "let D = A - B", SEEDS, *body, ending, "}"])


COMPOSED = composed_programs()
