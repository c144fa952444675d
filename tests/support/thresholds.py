"""Every number at which the joins change their method, moved to where small inputs fall on both sides of it."""

from contextlib import contextmanager

import pytest
from hypothesis import strategies as st

CHOICES = {
    "join.FEW_EDGES": [-1, 10_000],
    "scheduling.FEW_FACTS": [0, 400],
    "store.SHORT_ROW": [0, 1, 2, 48],
    "store.CELLS_PER_MEMBER": [2, 0.7, 0.01],
    "store._FACTS_ALONE": [0, 150_000],
    "store._FEW_CELLS": [0, 1 << 20],
    "store._LEAST_STRETCH": [16, 4096],
    "running.STEPS_ALONE": [0, 30, 400_000],
    "running.TRIAL_STEPS": [0, 60_000],
    "running.LONG_GROWTH": [0, 12],
    "running.FUEL": [50, 20_000_000],
    "running._INTERPRETED_FUEL": [50, 20_000],
}
ANY = st.fixed_dictionaries({name: st.sampled_from(values) for name, values in CHOICES.items()})


@contextmanager
def moved(values):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in values.items():
            patch.setattr(f"grewrite.engine.joins.{name}", value)
        yield
