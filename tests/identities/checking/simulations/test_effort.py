"""Where the samples go: over the parameters, in which sizes, and at what risk."""

import io
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import strategies as st
from scipy import stats

from identities import (
    Gamma,
    Normal,
    StatementError,
    check,
    claim,
    follows,
    independent,
    integer,
    integral,
    mean_is,
    positive,
    probability_is,
    real,
    risk,
    same_distribution,
    simulation,
    vector,
)
from identities.arithmetic.evaluation import current
from identities.checking.run import run
from identities.checking.simulations import progress
from identities.checking.simulations.batches import SIZES


def coin(rng, size, is_faulty):
    return probability_is(rng.random(size) < (0.6 if is_faulty else 0.5), 0.5, within=0.03)


@pytest.mark.parametrize(
    ("domain", "is_faulty"),
    [
        (real(0, 1), lambda x: 0.33 < x < 0.38),
        (real(-1e9, 1e9), lambda x: 6e8 < x < 7e8),
        (real(0, 1), lambda x: x == 1),
        (real(0, 1), lambda x: 1e-12 < x < 1e-4),
        (real(), lambda x: x < -1e100),
        (real(), lambda x: 10 < x < 30),
        (positive(), lambda x: 1e10 < x < 1e30),
        (integer(0, 10**6), lambda n: 700_000 <= n < 750_000),
        (integer(1, 60), lambda n: n == 43),
        (vector(3, real(0, 1)), lambda x: 0.8 < x[2] < 0.85),
    ],
)
def test_a_gross_fault_in_a_small_part_of_a_range_is_found(domain, is_faulty):
    statement = simulation(x=domain, other=real(0, 1))(lambda rng, size, x, other: coin(rng, size, is_faulty(x)))
    for seed in range(3):
        result = check(statement, seed)
        assert result.verdict == "refuted"
        assert is_faulty(result.counterexample["x"])


def test_the_screen_follows_a_gap_between_cdfs_and_sees_a_broken_premise():
    def shifted(rng, size, x):
        return follows(rng.normal(0.5 * (0.2 < x < 0.25), 1, size), Normal(), within=0.05)

    def stretched(rng, size, x):
        return mean_is(rng.uniform(-1, 1, size) * (1 + (0.2 < x < 0.25)), 0, within=0.1, bounds=(-1, 1))

    assert {check(simulation(x=real(0, 1))(shifted), seed).verdict for seed in range(3)} == {"refuted"}
    assert {check(simulation(x=real(0, 1))(stretched), seed).verdict for seed in range(3)} == {"undecided"}


def test_the_screen_costs_less_than_the_verdicts(monkeypatch):
    statement = simulation(x=real(0, 1))(lambda rng, size, x: coin(rng, size, False))
    result = check(statement, seed=0)
    monkeypatch.setattr("identities.checking.simulations.parameters.screened_points", lambda *_: [])
    assert result.measures["screened"] > 100
    assert result.samples < 2 * check(statement, seed=0).samples


def test_size_takes_three_values_even_for_a_filter_that_is_shrunk():
    sizes = set()

    @simulation(n=integer(1, 100), p=real(0.1, 1))
    def filtered(rng, size, n, p):
        sizes.add(size)
        x = rng.random(size)
        return follows(x[x < p] / p + 0.02 * (n > 70), stats.uniform, within=0.01)

    assert check(filtered, seed=0).verdict == "refuted"
    assert sizes <= set(SIZES)


def test_a_law_for_each_element_is_read_in_linear_time():
    def points_read(elements):
        read = []

        def cdf(x):
            read.append(x.size)
            return Normal(np.arange(elements)).cdf(x)

        statement = simulation(lambda r, n: follows(r.normal(np.arange(elements), size=(n, elements)), cdf, within=0.2))
        assert check(statement, seed=0).verdict == "holds"
        return sum(read)

    assert points_read(400) < 30 * points_read(20)


def test_more_risk_takes_fewer_samples_and_is_reported():
    fair, biased = (simulation(lambda r, n, faulty=faulty: coin(r, n, faulty)) for faulty in (False, True))
    bold, careful = (sum(check(each, seed).samples for seed in range(10)) for each in (risk(miss=0.01)(fair), fair))
    assert bold < 0.6 * careful
    assert "chance at most 0.001" in str(check(risk(false_alarm=1e-3)(biased), seed=0))


@pytest.mark.parametrize("rate", [0, 1, -0.1, float("nan"), "0.1", None])
def test_a_risk_must_be_a_probability(rate):
    with pytest.raises(StatementError, match="miss="):
        risk(miss=rate)


def test_a_claim_takes_no_risk():
    with pytest.raises(StatementError, match="is a claim"):
        risk()(claim(lambda: True))


def coupled_bits(rng, size, coupling):
    """Fair bits. Their sum and difference have CDFs that are `coupling`/4 from those of independent ones."""
    x, y = rng.integers(2, size=(2, size))
    return x, np.where(rng.random(size) < coupling, x, y)


JOINT = {
    "same_distribution": lambda r, n, c: same_distribution(
        np.transpose(coupled_bits(r, n, c)), r.integers(2, size=(n, 2)), within=0.2
    ),
    "independent": lambda r, n, c: independent(*coupled_bits(r, n, c), within=0.2),
}


@pytest.mark.parametrize(("coupling", "wrong"), [(0, "refuted"), (0.8, "holds")])
@pytest.mark.parametrize("name", JOINT)
def test_joint_relations_are_calibrated(name, coupling, wrong):
    runs, rate = 100, 0.1
    statement = risk(false_alarm=rate, miss=rate)(simulation(lambda r, n: JOINT[name](r, n, coupling)))
    verdicts = [check(statement, seed).verdict for seed in range(runs)]
    assert verdicts.count(wrong) <= stats.binom.ppf(0.99, runs, rate)
    assert "undecided" not in verdicts


@pytest.mark.parametrize(
    ("max_std", "within", "verdict"), [(1, 0.1, "undecided"), (30, 1, "holds"), (1e4, 0.1, "undecided")]
)
def test_a_broken_or_wasteful_max_std_gets_a_suggestion_that_works(max_std, within, verdict):
    def wide(max_std):
        return simulation(lambda rng, size: mean_is(rng.normal(0, 3, size), 0, within=within, max_std=max_std))

    result = check(wide(max_std), seed=0)
    suggested = float(str(result).rsplit("max_std=")[-1].split()[0].rstrip(".;"))
    assert result.verdict == verdict
    assert 3 < suggested < 6
    assert "max_std" not in str(check(wide(suggested), seed=0))


def test_a_long_simulation_shows_the_time_left(monkeypatch):
    statement, terminal = simulation(lambda rng, size: coin(rng, size, False)), io.StringIO()
    quiet = run(statement, 0, 1, {}, terminal=terminal)
    assert not terminal.getvalue()
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    assert run(statement, 0, 1, {}, terminal=terminal) == quiet
    assert "left" in terminal.getvalue()


def with_a_narrow_peak(x):
    return 1 + 1e6 * np.exp(-((1e6 * (x - 3)) ** 2))


@pytest.mark.parametrize(
    "mean",
    [
        lambda: integral(lambda x: with_a_narrow_peak(x) * np.exp(-x), 0, np.inf),
        lambda: Gamma(1).expect(with_a_narrow_peak),
    ],
    ids=["integral", "expect"],
)
@pytest.mark.parametrize(("centre", "verdict"), [(1, "refuted"), (1 + np.sqrt(np.pi) * np.exp(-3), "holds")])
def test_calculus_in_a_simulation_sees_a_narrow_peak(mean, centre, verdict):
    @simulation
    def uniform(rng, size):
        return mean_is(rng.uniform(centre - 1, centre + 1, size), mean(), within=0.02, bounds=(0, 3))

    assert check(uniform, seed=0).verdict == verdict


@pytest.mark.parametrize("grows_with_size", [False, True])
def test_batches_are_few_if_each_costs_the_same_exact_work(grows_with_size):
    sizes = []

    @simulation
    def costly(rng, size):
        sizes.append(size)
        current().meter.count(10_000 * (size if grows_with_size else 1))
        return mean_is(rng.random(size), 0.5, within=0.01, bounds=(0, 1))

    assert check(costly, seed=0).verdict == "holds"
    assert (SIZES[-1] in sizes) != grows_with_size
    assert grows_with_size or len(sizes) <= 4


@pytest.mark.parametrize("domain", [vector(2, integer(0, 2**63)), integer(10**400, 10**401)], ids=["array", "scalar"])
def test_integers_that_numpy_cannot_hold_are_refused(domain):
    with pytest.raises(StatementError, match="k must fit"):
        check(simulation(k=domain)(lambda rng, size, k: coin(rng, size, False)), seed=0)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("centres", [st.floats(0, 1000), real(0, 1000).map(abs)], ids=["floats", "a mapped domain"])
def test_a_fault_over_a_twentieth_of_a_strategy_is_found(centres, seed):
    @simulation(centre=centres)
    def shifted(rng, size, centre):
        return follows(rng.normal(centre + (600 < centre < 650), size=size), stats.norm(centre), within=0.1)

    assert check(shifted, seed=seed).verdict == "refuted"


def with_mean(mean):
    return simulation(lambda rng, size: mean_is(rng.exponential(size=size) > 0.1, mean(), within=0.05, bounds=(0, 1)))


def test_a_simulation_can_compare_an_integral():
    assert check(with_mean(lambda: max(integral(np.exp, -np.inf, 0), 1) * np.exp(-0.1)), seed=0).verdict == "holds"


def test_calculus_that_cannot_be_settled_in_a_simulation_says_so():
    with pytest.raises(StatementError, match=r"write Fraction\(c\)"):
        check(with_mean(lambda: Gamma(1).expect(lambda x: x > 0.1)), seed=0)
    assert check(with_mean(lambda: Gamma(1).expect(lambda x: x > Fraction(0.1))), seed=0).verdict == "holds"
    with pytest.raises(StatementError, match="too close to call"):
        check(with_mean(lambda: max(integral(lambda x: 1 / x, 0, 1), 1)), seed=0)


def test_a_fixed_cost_does_not_bring_far_more_samples_than_are_needed():
    @simulation
    def costly(rng, size):
        current().meter.count(10_000)
        return mean_is(rng.random(size), 0.5, within=0.03, bounds=(0, 1))

    assert check(costly, seed=0).samples < SIZES[-1]
