"""The rules against the matrix formulas, which share no code with them."""

import numpy as np
import pytest
from hypothesis import given, settings

from grewrite import closed_forms
from grewrite.queries.library import PUBLIC
from grewrite.testing import dags, models_with_splits
from tests.support.oracles import edge_set


@pytest.mark.parametrize("name", closed_forms.NAMES)
@given(models_with_splits(dags(1, 8) | dags(9, 16)))
@settings(max_examples=120)
def test_the_rules_give_what_the_formula_gives(name, case):
    dag, (S, C, _) = case
    has_bar = bool(PUBLIC[name].definition.given)
    result = dag.apply(PUBLIC[name], S, given=C if has_bar else None)
    masks = [np.array([node in nodes for node in dag.nodes]) for nodes in ([S, C] if has_bar else [S])]
    nodes, matrices = closed_forms.graph(name, dag.edge_matrix(), *masks)
    assert result.nodes == tuple(np.array(dag.nodes)[nodes])
    assert edge_set(result) == edge_set(
        (dag.nodes[column], mark, dag.nodes[row])
        for mark, matrix in matrices.items()
        for row, column in np.argwhere(matrix)
        if row != column
    )
