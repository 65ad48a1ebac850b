"""Many plain steps on small data, without Python between them.

A step is some *preparations* that turn the parameters into a sweep's terms, the sweep, and a *maximiser*:

    prepare(theta, components, constants, factor, scratch, terms) -> float
    maximise(theta, components, form, constants, sums, scratch, new)

A preparation returns what to add to the objective, or NaN if the parameters need more care than it can give. `new`
begins as a copy of theta, and a maximiser returns 0. The family says what `constants`, `factor` and `scratch` hold.

The loop calls these kernels by their addresses. Calling them by name would compile them all a second time.
"""

import functools
from collections.abc import Callable

from numba import types

from simulations.arrays import Floats, Indices
from simulations.em.stopping import Progress, judge_step
from simulations.mixtures.kernels.compiling import kernel, shared_helper
from simulations.mixtures.kernels.layout import Wanted, log_likelihood
from simulations.private import address_of, call_at

Preparation = Callable[[Floats, int, Floats, Floats, Floats, Floats], float]
Maximiser = Callable[[Floats, int, int, Floats, Floats, Floats, Floats], float]

_INT, _VECTOR, _MATRIX = types.intp, types.float64[::1], types.float64[:, ::1]
_DATA = _MATRIX.copy(readonly=True), _VECTOR.copy(readonly=True)

PREPARATION = (_VECTOR, _INT, _MATRIX, types.float64[:, :, ::1], _MATRIX, _MATRIX)
SWEEP = (*_DATA, _MATRIX, _MATRIX, _INT, _INT, _INT, _MATRIX, _MATRIX, _MATRIX)
MAXIMISER = (_VECTOR, _INT, _INT, _MATRIX, _MATRIX, _MATRIX, _VECTOR)

_SUMS = int(Wanted.SUMS)

shared_helper(judge_step)


@functools.cache
def addresses(preparations: tuple[Preparation, ...], sweep: Callable[..., float], maximiser: Maximiser) -> list[int]:
    """In the order of a step."""
    prepare = [address_of(preparation, PREPARATION) for preparation in preparations]
    return [*prepare, address_of(sweep, SWEEP), address_of(maximiser, MAXIMISER)]


@kernel
def stride(
    kernels: Indices,
    x: Floats,
    weights: Floats,
    units: Floats,
    components: int,
    form: int,
    constants: Floats,
    factor: Floats,
    scratch: Floats,
    terms: Floats,
    sums: Floats,
    work: Floats,
    offset: float,
    last_objective: float,
    last_gain: float,
    tol: float,
    accelerate: bool,
    iterates: Floats,
    objectives: Floats,
) -> int:
    """Step from iterates[0] until `objectives` is full, or a step is not steady. Returns the steady steps.

    Iterate i is kept in row i % 3, so the last one that was scored and the one that follows it are both there.
    """
    for i in range(len(objectives)):
        theta, new, extra = iterates[i % 3], iterates[(i + 1) % 3], offset
        for stage in range(len(kernels) - 2):
            extra += call_at(kernels[stage], (theta, components, constants, factor, scratch, terms))
            if extra != extra:
                return i
        for j in range(sums.size):
            sums.flat[j] = 0.0
        call_at(kernels[-2], (x, weights, units, terms, components, form, _SUMS, sums, sums, work))
        objective = log_likelihood(sums) + extra
        gain = objective - last_objective
        if judge_step(objective, gain, last_gain, tol, accelerate) != Progress.STEADY:
            return i
        for j in range(len(theta)):
            new[j] = theta[j]
        call_at(kernels[-1], (theta, components, form, constants, sums, scratch, new))
        objectives[i], last_objective, last_gain = objective, objective, gain
    return len(objectives)
