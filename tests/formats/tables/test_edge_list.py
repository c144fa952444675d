"""The columns and the rows of an edge list."""

import pytest

from tests.support.command import grewrite
from tests.support.reading import assert_read_as, assert_refused


@pytest.mark.parametrize(
    ("format", "text", "model"),
    [
        ("arcs", "from,to\na,b\nb,a\nb,c", "a -- b -> c; kind pdag"),
        (None, "from,to,how\n" + "a,b,\n" * 80 + "x,z,Bidirected", "a -> b; x <-> z"),
        (None, "from,to\nprice,Total\nTotal,tax", "price -> Total -> tax"),
        ("arcs", "from,to,type\na,b,directed\nb,a,->\nb,c,", "a -- b -> c; kind pdag"),
    ],
)
def test_what_is_read(folder, format, text, model):
    assert_read_as(folder("m.csv", text), model, format)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("from,to,weight\na,b,1\nb,c,2\nTotal,,3", "totals"),
        ("from,to,directed\na,b,TRUE\nb,c,FALSE", "says how edges are directed"),
        ("from,to\na,b\nb,a", "as arcs"),
        ("from,to,arrows\na,b,from", "says how edges are directed"),
    ],
)
def test_what_is_refused(folder, text, words):
    assert_refused(folder("m.csv", text), words)


def test_what_may_be_a_misnamed_node_draws_a_note(folder):
    assert "`2` and `2.0`" in grewrite(folder("p.csv", "from,to\n1,2.0\n2,3.0\n3,\n")).err
    assert "`NA` is read as" in grewrite(folder("r.csv", '"from","to"\n"a",NA\n')).err
