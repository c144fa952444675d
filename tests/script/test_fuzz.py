"""Mangled input may be refused, but only with our own error.

Seeded and quick by default. GREWRITE_FUZZ_CASES=200000 makes it run for minutes.
"""

import os
import random
import re
import warnings
from functools import cache
from pathlib import Path

import pytest

import grewrite as gw
from grewrite.api.sessions import new_session
from grewrite.base.files import source_of
from grewrite.script import rendering
from grewrite.script.loading import File
from tests.support.command import ROOT
from tests.support.samples import SAMPLES

CASES = int(os.environ.get("GREWRITE_FUZZ_CASES", 600))
MODEL = "y ~ 0.5*x - 2*u; x ~ 1*z + 1*u; z ~~ 0.2*w; latent u; exposure x; outcome y\n"
QUERIES = """cov all | z; con y, x; reg y | x, z; blockcon y | an(y) - u; ancestor u; moral pa(y); dsep {x, z}, w | y
z _||_ u; reorder z, x, y | w; chain amp {z, w}, x, y; summary | z; ribbonless; mag; admg; do x; classify; matrix cov as ggm
let g = mag x, y, z; use g; essential; meek; extend; equivalent g, main; use main as ribbonless; independences local
separators z, y limit 2; adjust; adjust x, y | z; optimal; instruments; numeric summary x, y | z; numeric swp x; symbolic reg y | x
simulate 5 seed 1; cov; why x <-> y; why dsep z, y | x; why adjust x, y; trace mag; plan reorder; verify cov against con upto 2 samples 4
assert not cov == { x <-> y }; let S = x, y; show S; help cov; rules mag; selected w; model h { a -- b -> c; kind lwf }; F =~ a + b
DAG(a ~ b*c); dag { a -> b [beta=1] }; position x = 1, -2; complete x, y; assert separators z, y == {{x}}; test "d.csv"; fit "d.csv"
pag x, y, z | w; canonical; swig x; acyclify; district z; blanket x; order; paths x, y | z only open limit 2; frontdoor x, y
identify x, y | z as latex; adjust effect direct; instruments sets all limit 2; adjusted z; drop z -> x; drop latent u; drop w
assert x -> y <- u; kind cyclic; y -> z; x o-> w o-o y; kind pag; fact r(x, y); why r(x, y); why x; verify mag preserves independence over admg upto 2 samples 2
fixed y ~ 0.5*x; equal z -> x, x -> y; categorical z; continuous w; effects x, y; estimate x, y from "d.csv" missing drop; fit "d.csv" rows 9
dagify(y ~ x + a, x ~~ a, latent = c("a"), exposure = "x"); matrix essential as pcalg; load "d.csv" as arcs; test "d.csv" alpha 0.1 """
NOISE = [
    *"(){}[]|,;:+-*&~=<>!\"'`#\\.\n\t 0",
    "->",
    "<->",
    "--",
    "=>",
    "1e999",
    "é",
    "\x1b",
    "\u202e",
    "\ud800",
    "²",
    "all",
    "not",
    "{}",
    "9" * 30,
]


def mangled(text, generator, words):
    pieces = re.findall(r"\w+|\s|[^\w\s]", text)
    for _ in range(generator.choice([0, 1, 1, 2, 4])):
        at, size = generator.randrange(len(pieces) + 1), generator.choice([0, 1, 1, 3])
        pieces[at : at + size] = generator.choices(
            generator.choice([NOISE, words, pieces or NOISE]), k=generator.choice([0, 1, 1, 2])
        )
    return "".join(pieces)


def survives(name, text):
    session = new_session(gw.Graph)
    try:
        with warnings.catch_warnings(action="ignore", category=gw.GrewriteWarning):
            for answer in session.run_file(File(source_of(name, text), is_on_disk=False)):
                assert "\x1b" not in "".join(rendering.text(answer)) + "".join(rendering.json_line(answer))
            session.finish()
    except gw.GrewriteError as error:
        assert "\x1b" not in error.render()
        return False
    except Exception as error:
        error.add_note(f"{name}: {text!r}")
        raise
    return True


def scripts(generator):
    statements = re.split(r"\n|; (?![^{]*\})", QUERIES)
    text = mangled("\n".join(generator.choices(statements, k=3)), generator, re.findall(r"\w+", QUERIES))
    return "m.dag", generator.choice([MODEL, MODEL, "x -> y <- z; u -> w -> x\n", "x -- z -- u; w -- y\n", ""]) + text


RULE_FILES = sorted([*ROOT.glob("rules/*.rules"), *ROOT.glob("examples/*.rules")])
RULES = re.findall(r"(?ms)^transform .*?^\}", "".join(path.read_text() for path in RULE_FILES))


def rules(generator):
    text = re.sub(r"transform \w+", "transform t", generator.choice(RULES))
    sets = ["", "x, y", "{x}, {y}", "x, y | z", "x, y, w | z"]
    use = generator.choice(["{0}", "trace {0}", "{0}; why x -> y; why x -- z", "plan t"]).format(
        f"t {generator.choice(sets)}"
    )
    return "m.dag", MODEL + mangled(text, generator, re.findall(r"\w+", text)) + "\n" + use


def files(generator):
    name, text, *_ = generator.choice(SAMPLES)
    return name, mangled(text, generator, re.findall(r"\w+", text))


@cache
def written_files():
    """Ours in each format that is read too, and some that only other programs write."""
    model = gw.model(MODEL + "fixed x ~ 1*z; equal x -> y, u -> y; position x = 1, 2")
    ours = [(f"m.{name}", model.to_text(name)) for name in ("dot", "graphml", "lavaan", "dagitty", "csv", "json")]
    return [
        *ours,
        ("m.csv", gw.model("a o-> b <-o c; b -> d").to_text("pcalg")),
        ("m.gml", 'graph [ directed 1 node [ id 0 label "a" ] node [ id 1 label "b" ] edge [ source 0 target 1 ] ]'),
        ("m.dagitty", "x E @0,0\ny O @1,1\nu U @1,0\n\nx y\nu x y\n"),
        ("m.dagitty", 'g <- dagitty("dag { u -> x }")\nlatents(g) <- c("u")'),
        ("m.lav", "m <- 'F =~ a + k*b; G =~ c; C <~ a; y ~ (1/2)*C; k == 2'\ncfa(m, d, orthogonal = TRUE)"),
    ]


def exchanged(generator):
    name, text = generator.choice(written_files())
    return name, mangled(text, generator, re.findall(r"\w+", text))


TABLES = [
    "x,y,z\n" + "".join(f"{row * 7 % 11},{row * row % 13}.5,{'ab'[row % 2]}\n" for row in range(12)),
    ",x,y,z\nx,1,,\ny,0.5,1,\nz,0.2,0.3,1\nSD,2,3,4\n",
]


def data(generator):
    text = generator.choice(TABLES)
    Path("e.csv").write_text(mangled(text, generator, ["NA", "-99", "Total", "x"]), errors="replace")
    query = generator.choice(["test", "fit", "estimate x, y from"])
    return "m.dag", f'z -> x -> y; {query} "e.csv" {"rows 50" if "SD" in text else "missing drop"}'


@pytest.mark.parametrize("cases", [scripts, rules, files, exchanged, data])
def test_only_our_own_errors(cases, folder):
    folder("d.csv", (ROOT / "tests/data/sample.csv").read_text().replace("a,b,c,d,e", "x,y,z,w,u"))
    generator = random.Random(CASES)
    accepted = sum(survives(*cases(generator)) for _ in range(CASES))
    assert CASES / 20 < accepted < CASES, "the cases should reach both sides of the checks"
