"""Random claims that are true by construction are never refuted, and with a planted fault they never hold.

Each test counts the verdicts that it reached, so that "undecided" cannot become a way out.
"""

import importlib.util
from collections import Counter
from random import Random

import pytest

from identities import check

CLAIMS = 12
HEADER = "import math\nimport numpy as np\nfrom scipy import special\nfrom identities import *\n"


def decimal(random):
    return f"{random.randint(1, 999) / 10 ** random.randint(1, 3)}"


def term(random, x, depth=2):
    """A smooth function of x that is defined on the whole line."""
    if depth == 0:
        return random.choice(
            [x, f"({x} * {decimal(random)})", f"({x} + {random.randint(1, 9)} / {random.randint(2, 9)})"]
        )
    a, b = term(random, x, depth - 1), term(random, x, depth - 1)
    return random.choice(
        [
            f"np.sin({a})",
            f"np.arctan({a})",
            f"({a} * {b})",
            f"({a} - {b})",
            f"({a} / (1 + {b} ** 2))",
            f"np.hypot(1, {a})",
        ]
    )


def decimals(random):
    a, b, t = decimal(random), decimal(random), term(random, "x")
    sides = [
        (f"({a} + {b}) * {t}", f"{a} * {t} + {t} * {b}"),
        (f"({t} + {a}) ** 2 - {a} * {a}", f"{t} * ({t} + 2 * {a})"),
        (f"np.log({a} * np.exp(x)) + np.cos(np.pi / 3)", f"math.log({a}) + x + 0.5"),
        (f"np.sqrt({a}) * np.sqrt({b}) * x", f"x * ({a} * {b}) ** 0.5"),
    ]
    return "x=real(-2, 2)", "x", *random.choice(sides)


def integers(random):
    p, q = random.randint(2, 30), random.randint(2, 9)
    sides = [
        (f"np.sum(np.diff(np.arange(n + 1) ** {p}))", f"n ** {p}"),
        (f"sum({q} ** -k for k in range(n))", f"(1 - 1 / {q} ** n) / (1 - 1 / {q})"),
        (f"np.prod([{q}] * int(n)) // {p} * {p}", f"{q} ** n - pow({q}, n, {p})"),
        (f"sum(math.comb(int(n), k) / {q} ** k for k in range(n + 1))", f"(1 + 1 / {q}) ** n"),
    ]
    return "n=integer(1, 40)", "n", *random.choice(sides)


def complex_numbers(random):
    c = f"({decimal(random)} + {decimal(random)}j)"
    sides = [
        (f"abs({c} * z) ** 2", f"abs({c}) ** 2 * z * z.conjugate()"),
        (f"np.exp(z + {c} / 100)", f"np.exp(z) * np.exp({c} / 100)"),
        (f"np.vdot([z, {c}], [{c}, 1j])", f"np.conj(z) * {c} + np.conj({c}) * 1j"),
        (f"np.sqrt(z * {c}) ** 2", f"{c} * z"),
    ]
    return "z=complex_number(real(-2, 2))", "z", *random.choice(sides)


def matrices(random):
    m = f"np.array([[{decimal(random)}, 1 / 3], [-{decimal(random)}, {decimal(random)}]])"
    sides = [
        (f"np.linalg.det(a @ {m})", f"np.linalg.det(a) * np.linalg.det({m})"),
        (f"np.linalg.solve({m}, {m} @ a)", "a"),
        (f"np.trace(np.kron(a, {m}))", f"np.trace(a) * np.trace({m})"),
        (f"np.sum(np.linalg.svdvals(a + {m}) ** 2)", f"np.linalg.norm(a + {m}) ** 2"),
    ]
    return "a=matrix(2, 2, real(-2, 2))", "a", *random.choice(sides)


def integrals(random):
    c, f = decimal(random), f"(lambda t: {term(random, 't / 50', 1)})"
    sides = [
        (f"integral(lambda s: derivative({f}, s), 1, x)", f"{f}(x) - {f}(1)"),
        (f"integral(lambda t: np.exp(-x * t) + Normal({random.randint(50, 900)}, 1).pdf(t), 0, np.inf)", "1 / x + 1"),
        (f"integral(lambda t: {c} if t < x else 0, 0, 3)", f"{c} * x"),
        (f"integral(lambda t: {c} * t ** (x - 1.5), 0, 1)", f"{c} / (x - 0.5)"),
    ]
    return "x=real(1, 2)", "x", *random.choice(sides)


def derivatives(random):
    f, g = (f"(lambda t: {term(random, 't')})" for _ in range(2))
    sides = [
        (f"derivative(lambda t: {f}(t) * {g}(t), x)", f"derivative({f}, x) * {g}(x) + {f}(x) * derivative({g}, x)"),
        (f"derivative(lambda t: {f}({g}(t)), x)", f"derivative({f}, {g}(x)) * derivative({g}, x)"),
        ("derivative(lambda u: integral(lambda s: np.cos(s * u), 0, u) * u, x)", "2 * x * np.cos(x * x)"),
    ]
    return "x=real(0.5, 2)", "x", *random.choice(sides)


def verdicts(kind, fault, folder):
    """The claims are written to a file, since it is their source that is run."""
    random, lines = Random(kind.__name__), [HEADER]
    for i in range(CLAIMS):
        domain, name, left, right = kind(random)
        lines.append(f"@claim({domain})\ndef claim_{i}({name}):\n    return equal({left}, {fault(random, right)})\n")
    path = folder / "random_claims.py"
    path.write_text("\n".join(lines))
    spec = importlib.util.spec_from_file_location("random_claims", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return [check(getattr(module, f"claim_{i}"), seed=i, effort=0.03) for i in range(CLAIMS)]


def planted(random, side):
    small = f"1e-{random.randint(3, 20)}"
    return random.choice([f"({side}) * (1 + {small}) + {small} / 7", f"({side}) + {small} * (1 + abs({side}))"])


KINDS = [decimals, integers, complex_numbers, matrices, integrals, derivatives]


@pytest.mark.parametrize("kind", KINDS)
def test_a_true_claim_is_never_refuted(kind, tmp_path):
    results = verdicts(kind, lambda _, side: side, tmp_path)
    assert not [result.source for result in results if result.verdict == "refuted"]
    assert not [result.source for result in results if "floating point" in result.evidence]
    assert Counter(result.verdict for result in results)["holds"] >= CLAIMS - 1


@pytest.mark.parametrize("kind", KINDS)
def test_a_planted_fault_never_holds(kind, tmp_path):
    results = verdicts(kind, planted, tmp_path)
    assert not [result.source for result in results if result.verdict == "holds"]
    assert Counter(result.verdict for result in results)["refuted"] >= CLAIMS - 1
