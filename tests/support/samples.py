"""A small file in each format and dialect: its name, its text, its edges and its nodes without any."""

import grewrite as gw

SAMPLES = [
    ("titled.dag", 'Figure 2\n\ndag {\n// draft\nbb="0,0,1,1"\nx [exposure]\na -> { x y }\nx -> m -> y [pos="1,1"]\nx <-> y\nlone\n}\n', "a -> x, a -> y, x -> m, m -> y, x <-> y", "lone"),
    ("from_r.txt", "g <- dagitty('dag { graph [bb=\"0,0,1,1\"]; {a -> b} -> c; d <- c }')\n", "a -> b, a -> c, b -> c, c -> d", ""),
    ("sem.lav", "model <- '\n f =~ NA*a + l*b +\n  0*c ! note\n g =~ c(1, 2)*c\n   + start(1e+1)*d; y ~ f + 1\n l == 1; ab := l*l\n a ~~ c\n'", "f -> a, f -> b, g -> c, g -> d, f -> y, a <-> c, f <-> g", ""),
    ("covariates.lav", "y ~ a + b + c\nw ~ a\nc ~~ 0*a", "a -> y, b -> y, c -> y, a -> w, y <-> w", ""),
    ("random.lav", "y ~ a + b + c\nc ~~ c", "a -> y, b -> y, c -> y, a <-> b", ""),
    ("m.dot", 'strict digraph G {\n node [shape=box]; lone\n a:n -> {b "c"} /* note */\n subgraph s { edge [dir=both]; b -> c }\n c -> d [dir=back]; d -> e [arrowhead=none]; a -> e [style=invis]\n}', "a -> b, a -> c, b <-> c, d -> c, d -- e", "lone"),
    ("lines.txt", "graph { a -- b -- c }", "a -- b, b -- c", ""),
    ("tetrad.txt", "Graph Nodes:\nA;B;(L);D;E\n\nGraph Edges:\n1. A --> B dd nl\n2. L <-> B\n3. A --- D\n\nGraph Attributes:\nScore: 1\n", "A -> B, L <-> B, A -- D", "E"),
    ("bnlearn.txt", '[1] "[A][S][T|A]\n[D|S:T][E]"\n', "A -> T, S -> D, T -> D", "E"),
    ("m.bif", 'network n { }\nvariable a { type discrete [ 2 ] { y, n }; }\nvariable "b" { }\nvariable c { }\n// probability ( a | c )\nprobability ( a ) { table 0.5, 0.5; }\nprobability ( b | a ) { }\nprobability ( c ) { }', "a -> b", "c"),
    ("excel.csv", "My model;\n;\nTo;From\ny;x\n\ny; z \n;lone\n", "x -> y, z -> y", "lone"),
    ("r.csv", '"","from","to"\n"1","NA","007"\n"2","007","1e3"\n', "NA -> 007, 007 -> 1e3", ""),
    ("r_table.tsv", '"from"\t"to"\n"1"\t"a"\t"b"\n"2"\t"b"\t"c"\n', "a -> b, b -> c", ""),
    ("typed.csv", "sep=|\nSource|Target|Type|weight\na|b|->|0,5\nb|c|<->|\nc|d|Undirected|\n", "a -> b, b <-> c, c -- d", ""),
    ("ggdag.csv", "# by ggdag\nname,direction,to\na,->,b\nb,<->,c\n", "a -> b, b <-> c", ""),
    ("frame.csv", '"","V1","V2"\n"1","a","b"\n"2","b","c"\n', "a -> b, b -> c", ""),
    ("gephi.csv", "Source,Target,Type,Weight\na,b,Undirected,1\n", "a -- b", ""),
    ("family.csv", "parent,child,school\n0,1,1\n0,0,0\n0,1,0\n", "parent -> child, parent -> school, school -> child", ""),
    ("r_matrix.txt", '"y" "x"\n"y" 0 0\n"x" 1 0\n', "x -> y", ""),
    ("script.lav", "m <- '\ny ~ x\n'\nfit <- sem(m, data = d)\n", "x -> y", ""),
    ("numbers.csv", "from,to\n1,2\n2,3\n", "1 -> 2, 2 -> 3", ""),
    ("ggm.csv", '"","a","b","c"\n"a",0,101,10\n"b",100,0,0\n"c",10,0,0\n', "a -> b, a <-> b, a -- c", ""),
    ("marchetti.csv", "a,b,c,d\n0,3,1,0\n2,0,1,0\n1,0,0,0\n0,0,0,0\n", "a -> b, a <-> b, a -- c, b -> c", "d"),
    ("pandas.csv", ",a,b\n0,False,True\n1,False,False\n", "a -> b", ""),
    ("shuffled.csv", "Adjacency matrix,,,\nnode,a,b,c\nc,,,\na,,1.0,\nb,,,1\n", "a -> b, b -> c", ""),
    ("printed.json", '{"query": "dsep a, b", "value": false}\n{"query": "show", "nodes": ["a", "b", "c"], "edges": [["a", "->", "b"]]}', "a -> b", "c"),
]  # fmt: skip


def graphs_of_every_kind():
    dag = gw.model("e -> a -> c <- b; c -> d; u -> {b, d}; d -> f")
    seen, blocks = ["e", "a", "c", "b", "d", "f"], [["e", "a"], ["c", "b"], ["d", "f"]]
    return {
        "dag": dag,
        "latent": dag.query("latent u; show"),
        "selected": dag.query("selected f; show"),
        "admg": dag.admg(seen),
        "mixed": gw.model("a -- b -> c <-> d"),
        "ambiguous": gw.model("a -> b -- c <- d"),
        "derived": dag.complete(["c"], ["d"]),
        "derived with a cycle": gw.model("a -> b -> c -> a; c -> d; kind derived"),
        "covariance": dag.cov(),
        "concentration": dag.con(),
        "moral": dag.moral(),
        "regression": dag.reg(seen[2:], seen[:2]),
        "blockcon": dag.blockcon(seen[2:], seen[:2]),
        "ancestor": dag.ancestor(),
        "reordered": dag.reorder(seen[::-1]).as_kind("reordered"),
        "summary": dag.summary(seen[:-1], "f"),
        "ribbonless": dag.ribbonless(seen[:-1], "f"),
        "ribbonless with a cycle": gw.model("a -> b -> s -> d; a <-> s; a <-> d").ribbonless(given="s"),
        "ancestral": gw.model("a <-> b <-> c <-> d; b -> d; c -> a; kind ancestral"),
        "mag": dag.mag(seen),
        "admg from mag": dag.mag(seen).admg(),
        "essential": dag.essential(),
        "one DAG": gw.model("a -> c <- b; c -> d").essential(),
        "pdag": gw.model("a -> b -- c -- d; kind pdag"),
        "no extension": gw.model("a -- b -- c -- d -- a; kind pdag"),
        "pag": dag.pag(seen),
        "no PAG": gw.model("a o-> b o-o c -> d"),
        "cyclic": gw.model("kind cyclic; a -> b -> c -> b; c -> d"),
        **{kind: dag.chain(kind, blocks) for kind in ("lwf", "amp", "mrg")},
    }


_NEEDS_R6_TWICE = "a -- {b, c, d, f}; b -- {c, e, g}; c -- {d, g}; d -- g; f -- e"
# Between them, these MAGs need every rule of their PAGs.
MAGS_AND_PAGS = {
    "a -> c; a -> g; b -> c; b -> g; c -> d; c -> g; d -> f; d -> g; e -> f; f -> g": (
        "a o-> c; a o-> g; b o-> c; b o-> g; c -> d; c -> g; d -> f; d -> g; e o-> f; f -> g"
    ),
    "a -> f; a <-> b; a <-> e; c -> d; c -> e; c -> f; e -> f": (
        "a -> f; a <-> e; b o-> a; c -> f; c o-> e; c o-o d; e -> f"
    ),
    "a -> b; b -> c; b <-> d; c <-> d": "a o-> b; b -> c; b <-> d; c <-> d",
    "a -- c; a -- d; b -- c; b -> f; c -- e; d -- e": "a -- c; a -- d; b o-- c; c -- e; d -- e; f o-- b",
    "a -> b; a -> c; a -> e; b -> c; b -> d; b -> e; c -> d; d -> e": (
        "a -> e; a o-o b; a o-o c; b -> e; b o-o c; b o-o d; c o-o d; d -> e"
    ),
    "a -- c; a -- e; a -> f; b -- c; b -- e; c -- d": "a -- c; a -- e; b -- c; b -- e; d o-- c; f o-- a",
    "a <-> c": "a o-o c",
    "a -- b -- c -- d": "a o-o b o-o c o-o d",
    _NEEDS_R6_TWICE: _NEEDS_R6_TWICE,
}
