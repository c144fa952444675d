"""Two data sets, and what R finds in them. The scripts in tests/data say how those values were made."""

import json
from pathlib import Path

import pandas as pd

_DATA = Path(__file__).parents[1] / "data"

SURVEY = _DATA / "survey.csv"  # numbers and categories
SURVEY_FRAME = pd.read_csv(SURVEY)
R = json.loads((_DATA / "r_values.json").read_text())

SAMPLE = _DATA / "sample.csv"  # five columns of numbers
SAMPLE_FRAME = pd.read_csv(SAMPLE)
GGM = json.loads((_DATA / "ggm_values.json").read_text())
GGM_MODELS = {
    "dag": "b ~ a; c ~ a + b; d ~ c; e ~ d + b",
    "concentration": "a -- b -- c -- d -- a; d -- e",
    "covariance": "a <-> b <-> c <-> d <-> a; d <-> e",
    "ancestral": "a -- b; a -> c; b -> d -> e; d <-> c <-> e",
}
