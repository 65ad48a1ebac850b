"""Our plain EM steps alone, with no set-up and no peer. `make bench-em` runs and saves these."""

import pytest

from simulations.em.driver import climb
from simulations.mixtures.restarts import race
from tests.benchmarks.shapes import DIRICHLET_SHAPES, SHAPES, steps_for


@pytest.mark.parametrize("shape", SHAPES + DIRICHLET_SHAPES, ids=lambda shape: f"{shape}, {steps_for(shape)} steps")
def test_steps(benchmark, tables, monkeypatch, shape):
    """The loop is timed from inside a fit, whose threads are then running."""
    x, start = shape.draw()
    monkeypatch.setattr(race, "climb", lambda *args: benchmark.pedantic(climb, args, rounds=7, warmup_rounds=1))
    model = shape.estimator(start, steps_for(shape) - 1).fit(x)
    assert len(model.trace_) == steps_for(shape)
    tables["The hot loop"][str(shape)]["ms a step"] = 1000 * benchmark.stats.stats.min / steps_for(shape)
