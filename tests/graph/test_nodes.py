"""Labels to ids and back, on both sides of each size at which the method changes."""

import pytest

import grewrite as gw
from grewrite.graph.nodes import Nodes

SIZE = 2500
COUNTS = [0, 1, 2, 23, 24, 49, 50, 2000, 2001]


@pytest.mark.parametrize("labels", [range(SIZE), range(SIZE, 0, -1), [f"v{n}" for n in range(SIZE)]])
@pytest.mark.parametrize("count", COUNTS)
def test_ids_and_names_are_inverses(labels, count):
    nodes, ids = Nodes(labels), list(range(SIZE))[::-1][:count]
    chosen = [labels[n] for n in ids]
    assert nodes.ids(chosen).tolist() == ids
    assert list(nodes.named(nodes.ids(chosen))) == chosen
    assert nodes.ids(labels[count]).tolist() == [count]


@pytest.mark.parametrize("stranger", [-1, SIZE, "x"])
@pytest.mark.parametrize("count", COUNTS)
def test_a_label_that_is_no_node_is_named(stranger, count):
    for asked in (stranger, [*range(count), stranger]):
        with pytest.raises(gw.GrewriteError, match=f"there is no node `{stranger}`"):
            Nodes(range(SIZE)).ids(asked)
