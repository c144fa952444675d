"""The reference interpreter, watched round by round."""

import pytest

from tests.support import reference


def recorded_rounds(transform, sets, size, edges):
    """Each round of the reference interpreter: its rules, and the state that they saw."""
    rounds, one_round = [], reference.one_round
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reference, "one_round", lambda *state: rounds.append(state) or one_round(*state))
        reference.run(transform, sets, size, edges)
    return rounds
