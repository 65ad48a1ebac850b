"""mypy accepts the docs' examples, and rejects each wrong call of a public function."""

import re

import pytest
from mypy import api

from identities.reports import reference
from tests.test_project import ROOT, blocks

HEADER = """\
import numpy as np
from hypothesis import strategies as st
from identities import *
from simulations import *
x = np.ones((9, 2))
"""

RIGHT = """
@claim(n=integer(1, 5), k=st.integers(0, 3), t=real(0, pi, open="lo"), v=vector("n"))
def annotated(n: int, k: int, t: Scalar, v: Array) -> tuple[Relation, ...]:
    assume(t > exact("0.1"))
    slope = derivative(lambda s: np.sin(s) ** 2, t)
    area = integral(np.cos, 0, t) + Normal(0, t).cdf(1)
    return at_most(abs(slope), 1), less([area, np.linalg.norm(v)], np.arange(n)[k]), close(1.0, t, rtol=1e-9)

chances: Domain = probabilities("n", 2, axis=1)
verdict: str = check(annotated, seed=1).verdict
labels: Array = GaussianMixture(2, covariance_type="diag", n_init="auto").fit(x).predict([[1, 2]])
"""

WRONG = [
    'real("zero", [1])',
    'real(open="left")',
    "positive(None)",
    "integer(0.5, 2)",
    "vector(2.5)",
    "vector(2, of=real)",
    "matrix(2)",
    'probabilities("n", axis="rows")',
    'at_most("left", None)',
    "equal(equal(1, 1), 1)",
    "less({1}, 2)",
    "close(1.0, 1)",
    'close(1.0, 1, rtol="tight")',
    'assume("positive")',
    "exact(None)",
    "derivative(3, 1.0)",
    'integral(np.exp, 0, "inf")',
    'Normal("0", 1)',
    "Normal().pmf(1)",
    "claim(x=3)",
    'claim(x=real())(lambda x: "true")',
    "simulation(lambda rng, size: equal(1, 1))",
    "erratum(1)",
    'effort("high")',
    "example(x=1)(lambda x: True)",
    "check(lambda: True)",
    'check(claim(lambda: True), seed="one")',
    'check(claim(lambda: True)).measures["prooved"]',
    'mean_is(x, 0, within="close", max_std=1)',
    "mean_is(x, 0, within=1, bounds=3)",
    'follows(x, "normal", within=0.1)',
    "same_distribution(x, None, within=0.1)",
    'plot("title", lines=[1, 2])',
    'GaussianMixture(covariance_type="diagonal")',
    'GaussianMixture(n_init="many")',
    'GaussianMixture().fit("x.csv")',
    'MultinomialMixture(alpha="some")',
    'run_em(lambda p: (0.0, p), lambda s: s, "start")',
    "import identities; identities.equals",
]


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """The (file, line) of each error, from one run over all the programs."""
    folder = tmp_path_factory.mktemp("programs")
    programs = {"right": HEADER + RIGHT, "wrong": HEADER + "\n".join(WRONG)}
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        head = reference.IMPORTS if page.name == "reference.md" else ""
        found = enumerate(blocks(page.read_text("utf-8")))
        programs |= {f"{page.stem.replace('-', '_')}_{i}": head + code for i, (kind, code) in found if kind == "python"}
    for name, code in programs.items():
        (folder / f"{name}.py").write_text(code, encoding="utf-8")
    (folder / "mypy.ini").write_text(f"[mypy]\nmypy_path = {ROOT}\ncache_dir = {ROOT}/.mypy_cache/programs")
    options = ["--check-untyped-defs", "--ignore-missing-imports", "--follow-imports=silent"]
    output = api.run([f"--config-file={folder}/mypy.ini", *options, str(folder)])[0]
    return {(name, int(line)): text for name, line, text in re.findall(r"(\w+)\.py:(\d+): error: (.*)", output)}


def test_only_the_wrong_calls_are_rejected(errors):
    assert {place: text for place, text in errors.items() if place[0] != "wrong"} == {}
    first = HEADER.count("\n") + 1
    assert [call for line, call in enumerate(WRONG, first) if ("wrong", line) not in errors] == []
