"""The same rules in both languages. In clingo, a, d and l are arrows, dashed edges and lines."""

SYMMETRIC = "d(J,I) :- d(I,J). l(J,I) :- l(I,J).\n"
COMPLETE = (
    """
a(I,J) :- e(I,J).
a(J,I) :- a(K,I), a(J,K), m(K).   d(I,J) :- a(K,I), a(K,J), m(K).   d(I,J) :- a(K,I), d(K,J), m(K).
a(J,I) :- a(K,I), l(K,J), m(K).   l(I,J) :- l(I,K), a(J,K), m(K).   a(I,J) :- l(I,K), d(K,J), m(K).
l(I,J) :- l(I,K), l(K,J), m(K).
l(I,J) :- a(I,K), a(J,K), o(K).   a(J,I) :- d(I,K), a(J,K), o(K).   d(I,J) :- d(I,K), d(K,J), o(K).
"""
    + SYMMETRIC
)

# clingo cannot drop, so a line is an edge that is never directed.
ESSENTIAL = """
adj(I,J) :- e(I,J). adj(J,I) :- e(I,J).
fixed(I,K) :- e(I,K), e(J,K), I != J, not adj(I,J).
open(I,J) :- e(I,J), not fixed(I,J). open(J,I) :- open(I,J).
arrow(I,J) :- fixed(I,J).
arrow(K,J) :- arrow(I,K), open(K,J), I != J, not adj(I,J).
arrow(I,J) :- arrow(I,K), arrow(K,J), open(I,J).
arrow(I,J) :- open(I,K), arrow(K,J), open(I,L), arrow(L,J), open(I,J), K != L, not adj(K,L).
arrow(I,J) :- open(I,K), arrow(K,L), arrow(L,J), open(I,L), open(I,J), K != J, not adj(K,J).
line(I,J) :- open(I,J), not arrow(I,J), not arrow(J,I).
"""

MAG = (
    "o(I) :- c(I). o(I) :- e(I,J), o(J).\n"
    + COMPLETE
    + """
sa(I,J) :- a(I,J), s(I), s(J), I != J, not o(J).
sa(I,J) :- d(I,J), s(I), s(J), o(I), not o(J).
sd(I,J) :- d(I,J), s(I), s(J), I != J, not o(I), not o(J).
line(I,J) :- l(I,J), s(I), s(J).
line(I,J) :- a(I,J), s(I), s(J), o(J).
line(I,J) :- d(I,J), s(I), s(J), o(I), o(J).
line(J,I) :- line(I,J).
anc(K,J) :- sd(K,_), sa(K,J).
anc(K,J) :- anc(K,I), sa(I,J).
near(I,K) :- sd(I,K), anc(K,I).
near(I,L) :- near(I,K), sd(K,L), anc(L,I).
rival(I,J) :- near(I,K), sd(K,L), anc(L,J), sd(J,_), I != J, not sd(I,J), not anc(L,I), not anc(I,J), not anc(J,I).
toward(I,I,J) :- rival(I,J).
rival(I,J) :- sd(I,L), anc(L,J), sd(J,_), I != J, not sd(I,J), not anc(L,I), not anc(I,J), not anc(J,I).
toward(I,L,J) :- toward(I,K,J), sd(K,L), anc(L,J).
toward(I,L,J) :- toward(I,K,J), sd(K,L), anc(L,I).
arrow(I,J) :- sa(I,J).
arrow(J,I) :- near(I,K), sa(J,K).
both(I,J) :- sd(I,J).
both(I,J) :- near(I,K), sd(K,J).
both(I,J) :- toward(I,K,J), sd(K,J).
both(J,I) :- both(I,J).
arrow(I,J) :- both(I,J), anc(I,J).
dashed(I,J) :- both(I,J), not anc(I,J), not anc(J,I).
"""
)

# A user's rules that run as a walk: ours, and theirs.
OWN_WALK = (
    "transform t() { stage { cause: i -> k -> j => i -> j; share: i <- k -> j => i -- j; on: i -- k -> j => i -- j } }",
    """a(I,J) :- e(I,J). a(I,J) :- a(I,K), a(K,J).
    out(I,J) :- a(K,I), a(K,J). out(I,J) :- out(I,K), a(K,J). out(J,I) :- out(I,J).""",
)
