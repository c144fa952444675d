import re
import shutil
import subprocess

import numpy as np
import pytest

import grewrite as gw

LONG = gw.Graph.from_edges([*((n, n + 1) for n in range(300)), (0, 300), (1, "<->", 299)])


def points(text):
    return np.array(re.findall(r"\((-?[\d.]+), (-?[\d.]+)\)", text), float)


def test_greek_letters_and_subscripts_are_set_as_mathematics():
    assert r"{\ensuremath{\alpha}\ensuremath{_1}}" in gw.model("α₁ -> b").to_text("tikz")


def test_only_a_large_picture_is_shrunk_and_it_then_fits_a_page():
    assert "scalebox" not in gw.model("a -> b -> c").to_text("tikz")
    text = LONG.to_text("tikz")
    width = np.ptp(points(text)[:, 0])
    assert width < 226  # inches, the longest length that TeX has
    assert 5 < width * float(re.search(r"\\scalebox\{(.*?)\}", text)[1]) < 6.3


def test_a_cycle_is_spread_out_and_opposite_arrows_take_different_ways():
    nodes, edges = gw.model("kind cyclic; a -> b -> c -> a; b -> a").to_text("tikz").split("\\draw", 1)
    assert len(set(points(nodes)[:, 0])) == 3
    assert len(np.unique(points(edges), axis=0)) == 2


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX with TikZ")
def test_latex_takes_what_is_written(tmp_path):
    model = gw.model('"x_1 & %" ~ 0.5*"β$" + 0.3*"[a]"; "é#{" ~ 0.7*"x_1 & %"')
    pictures = [graph.to_text("tikz") for graph in (model, model.pag(), LONG)]
    formulas = [model.query(query).latex() for query in ("numeric cov", "symbolic cov", 'identify "β$", "é#{"')]
    opening = r"\documentclass{article}\usepackage{tikz,amsmath}\usetikzlibrary{arrows.meta}\begin{document}"
    body = [*pictures, *(rf"\[{formula}\]" for formula in formulas)]
    (tmp_path / "all.tex").write_text("\n".join([opening, *body, r"\end{document}"]), "utf-8")
    run = subprocess.run(["pdflatex", "-draftmode", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout[-500:]
