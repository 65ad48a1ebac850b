"""Every listed function against the library's own: with each parameter in its signature, on each kind of input.

Ours must give the library's value, or refuse by name, or say that it does not know. It must never give another value.
"""

import copy
import inspect
import itertools
import math
import warnings

import numpy as np
import pytest
import scipy.linalg
from scipy import special

from identities import StatementError
from identities.arithmetic import dispatch
from identities.arithmetic.arrays import has_exact
from identities.arithmetic.evaluation import Evaluation, Options
from identities.arithmetic.functions import fourier
from identities.arithmetic.functions.builders import BUILDERS
from identities.arithmetic.numbers import Complex, Infinity, Number, Real, Undefined
from identities.arithmetic.source.builder_calls import build
from identities.domains.points import read_exactly
from identities.errors import NotDefined, Unsettled
from identities.private import ufuncs as private

INF, NAN = math.inf, math.nan


@pytest.fixture(autouse=True)
def _quiet():
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), Evaluation(Options(precision=384)):
        yield


class Unknown(Exception):
    pass


def as_floats(x):
    if isinstance(x, list | tuple):
        return [as_floats(item) for item in x]
    if isinstance(x, np.ndarray) and x.dtype == object:
        assert all(isinstance(item, Number) for item in x.flat), "a plain number is left among exact ones"
        return np.array([as_floats(item) for item in x.flat]).reshape(x.shape)
    if type(x) is Complex:
        return complex(as_floats(x.real), as_floats(x.imag))
    if type(x) is Real and not x.is_known:
        raise Unknown
    if isinstance(x, Real | Infinity):
        return x.nearest()
    return NAN if type(x) is Undefined else x


def agrees(got, expected):
    if isinstance(expected, list | tuple):
        return len(got) == len(expected) and all(map(agrees, got, expected))
    if expected is None:
        return got is None
    got, expected = np.asarray(got, dtype=complex), np.asarray(expected, dtype=complex)
    if got.shape != expected.shape:
        return False
    is_pole = np.isnan(got) & ~np.isfinite(expected)  # 1/0 is undefined, where the library gives ∞ or NaN.
    return bool(np.all(is_pole | (got == expected) | np.isclose(got, expected, rtol=1e-9, atol=1e-12)))


REALS = (0.375, 2.5, -1.5, -0.25, 0, 1, 6, -1, -2, INF, -INF, NAN)
COMPLEX = (0.5 + 1.25j, -2 - 0.5j, 0j, -2 + 0j)

WIDER_THAN_SCIPY = {
    *(special.binom, special.poch, special.beta, special.betaln, special.digamma, special.rgamma),
    *(special.jv, special.iv, special.kv, special.yv, special.i0, special.i1, private.HURWITZ_ZETA),
    *(special.zeta, special.comb, np.sinc),
}
"""Where SciPy gives up with NaN, these may have the mathematical value, such as C(−1, 6) = 1."""


def in_library(ufunc, args):
    if any(isinstance(x, complex) for x in args) or "d" not in ufunc.types[-1] + "".join(ufunc.types):
        return ufunc(*args)
    return ufunc(float(args[0]), *args[1:]) if ufunc is np.ldexp else ufunc(*map(float, args))


@pytest.mark.parametrize("ufunc", dispatch.UFUNCS, ids=lambda ufunc: ufunc.__name__)
def test_ufuncs(ufunc):
    compared, wrong = 0, []
    values = (0, 1, 2, 6) if "shift" in ufunc.__name__ else REALS + COMPLEX[: 4 if ufunc.nin < 3 else 1]
    for args in itertools.product(values, repeat=ufunc.nin):
        try:
            expected = in_library(ufunc, args)
        except (TypeError, ValueError):
            continue
        try:
            got = as_floats(ufunc(*map(read_exactly, args)))
        except (Unknown, Unsettled):
            continue
        except NotDefined:
            assert any(x != x for x in args), args
            continue
        except StatementError:
            assert any(isinstance(x, complex) for x in args), args
            continue
        if np.isnan(expected) and (
            ufunc in WIDER_THAN_SCIPY or (np.iscomplexobj(expected) and not np.isfinite(args).all())
        ):
            continue
        compared += 1
        if not agrees(got, expected):
            wrong.append((args, got, expected))
    assert not wrong, f"{len(wrong)} {wrong[:: len(wrong) // 4 + 1]}".replace("np.float64", "").replace(
        "np.complex128", ""
    )
    assert compared >= 5


MATRIX = np.array([[4.0, 1, -2], [1, 3, 0.5], [-2, 0.5, 5]])
KINDS = {
    "real": MATRIX + np.triu(MATRIX) / 8,
    "negative": -MATRIX,
    "definite": MATRIX,
    "Hermitian": MATRIX + 0.5j * (np.triu(MATRIX, 1) - np.tril(MATRIX, -1)),
    "integer": np.array([[2.0, 0, 1], [1, 3, 3], [1, 1, 4]]),
    "complex": MATRIX + 1j * (np.triu(MATRIX, 1) - np.tril(MATRIX, -1)) + np.array([0.5j, 0, 0]),
    "singular": np.outer([1.0, 0, 2], [1, 2, 0]),
    "undefined": np.where(MATRIX == 1, NAN, MATRIX),
    "infinite": np.where(MATRIX == 1, -INF, MATRIX),
}
MASK = np.array([True, False, True])
OPTIONS = {
    "axis": (0, -1, (0, 1)),
    "axes": ((1, 0), 1),
    "axis1": (1,),
    "axis2": (0,),
    "source": (0,),
    "destination": (1,),
    "dtype": (float, int),
    "out": (np.zeros(3), np.zeros((3, 3))),
    "where": (MASK,),
    "condition": (MASK,),
    "condlist": ([MASK, ~MASK],),
    "order": ("F",),
    "kind": ("stable",),
    "side": ("right",),
    "sorter": ([0, 1, 2],),
    "mode": ("complete", "r", "same", "wrap", "edge", "mean"),
    "method": ("lower",),
    "casting": ("unsafe",),
    "indexing": ("ij",),
    "trim": ("f",),
    "norm": ("ortho", "forward"),
    "trans": (1, "C"),
    "UPLO": ("U",),
    "ord": (1, -1, 2, -2, 0, 3, INF, -INF, "fro", "nuc"),
    "p": (1, "fro"),
    "q": (0.25, [0.5, 1]),
    "subscripts": ("ij,jk", "i,i"),
    "func1d": (np.cumsum,),
    "function": (lambda *index: sum(index) / 4,),
    "shape": ((9,), (3, 3)),
    "new_shape": ((2, 4),),
    "indices": ([2, 0], np.array([[0], [2], [1]])),
    "ind": ([2, 0],),
    "indices_or_sections": (3,),
    "obj": (1,),
    "N": (2, 3, -1),
    "fweights": ([1, 2, 3],),
    "iter": ([1, 2],),
    **dict.fromkeys(("aweights", "weights"), (np.array([0.5, 2, 1]),)),
    **dict.fromkeys(("n", "k", "m", "M", "kth", "reps", "repeats", "shift", "offset", "num"), (2, -1, 0)),
    **dict.fromkeys(("ddof", "decimals", "pad_width", "start", "ndmin", "axisa", "axisb", "axisc"), (1, 0)),
    **dict.fromkeys(("rtol", "atol", "tol", "rcond", "initial", "fill_value", "stop", "step", "base"), (0.5, 8)),
}
"""Values for the parameters that do not hold the data."""
DATA_DESPITE_NAME = {
    *((f, "m") for f in (np.cov, np.flip, np.fliplr, np.flipud, np.rot90, np.tril, np.triu)),
    *((f, "p") for f in (np.polyval, np.polyder, np.polyint)),
    (special.zeta, "q"),
}
SIGNATURES = {
    np.einsum: lambda subscripts, a, b, *, out=None, optimize=False, dtype=None: 0,
    np.gradient: lambda f, *, axis=None, edge_order=1: 0,
    np.meshgrid: lambda a, b, *, copy=True, sparse=False, indexing="xy": 0,
    np.broadcast_arrays: lambda a, b, *, subok=False: 0,
    np.pad: lambda array, pad_width, mode="constant", *, constant_values=0: 0,
    np.where: lambda condition, x, y: 0,
    np.reshape: lambda a, shape, order="C", *, copy=None: 0,
    np.arange: lambda start, stop, *, step=1, dtype=None: 0,
    np.apply_along_axis: lambda func1d, axis, arr: 0,
    **dict.fromkeys((np.matmul, np.divmod), lambda a, b: 0),
    np.vecdot: lambda a, b, *, axis=-1: 0,
    **dict.fromkeys((np.atleast_1d, np.atleast_2d, np.atleast_3d), lambda a: 0),
}
"""For those whose own signature does not name their parameters."""
NOT_UNIQUE = {np.empty, np.empty_like, np.partition, np.argpartition}
"""NumPy may give any of several results, so only the shape is compared."""


def candidates(function, parameter, matrix):
    name = parameter.name
    if name in OPTIONS and (function, name) not in DATA_DESPITE_NAME:
        return OPTIONS[name]
    if (function, name) == (np.searchsorted, "a"):
        return (np.sort(matrix[1]),)
    if isinstance(parameter.default, bool):
        return (not parameter.default,)
    if name in ("keepdims", "stable", "copy", "subok"):
        return (True,)
    if name in ("arrays", "tup", "choicelist"):
        return ([matrix, matrix.T],)
    return (matrix, matrix[1], matrix[0, 1], np.stack([matrix, matrix.T]), matrix[:, :2])


def calls(function, matrix):
    """Each choice of the required arguments; and with those, each other parameter by name and by position."""
    parameters = inspect.signature(SIGNATURES.get(function, function)).parameters.values()
    named = [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL) and p.name != "like"]
    required = [p for p in named if p.default is p.empty]
    for args in itertools.islice(itertools.product(*(candidates(function, p, matrix) for p in required)), 30):
        yield args, {}
        for position, parameter in enumerate(named[len(required) :]):
            for value in candidates(function, parameter, matrix)[:10]:
                if parameter.kind is not parameter.POSITIONAL_ONLY:
                    yield args, {parameter.name: value}
                if parameter.kind is not parameter.KEYWORD_ONLY and position == 0:
                    yield (*args, value), {}


def exact_version(x):
    if isinstance(x, list) and isinstance(x[0], np.ndarray):
        return list(map(exact_version, x))
    is_data = isinstance(x, float | complex) or (isinstance(x, np.ndarray) and x.dtype.kind in "fc")
    return read_exactly(x) if is_data else copy.copy(x)


def ours(function, args, kwargs):
    args, kwargs = list(map(exact_version, args)), {name: exact_version(x) for name, x in kwargs.items()}
    if function in BUILDERS:
        result = build(function, *args, **kwargs)
    elif isinstance(function, np.ufunc):
        result = function(*args, **kwargs)
    else:
        result = dispatch.call_function(function, args, kwargs, is_exact=True)
    return args[0] if result is None else result


def theirs(function, args, kwargs):
    args, kwargs = copy.deepcopy((args, kwargs))
    result = function(*args, **kwargs)
    return args[0] if result is None else result


def values_only(function, result):
    """Eigenvectors and singular vectors are not unique, and have tests of their own."""
    if function in (np.linalg.eigh, np.linalg.svd) and isinstance(result, tuple):
        return result[function is np.linalg.svd]
    return result


def is_comparable(function, kind):
    """Whether the library's result means something. Rounding decides a singular matrix, and NaN spreads by chance."""
    is_linalg = "linalg" in (getattr(function, "__module__", None) or "")
    if kind in ("undefined", "infinite") and (is_linalg or function in (np.cov, np.corrcoef, *fourier.ROUTINES)):
        return False
    return not (is_linalg and kind == "singular" and function in (np.linalg.cond, np.linalg.qr, scipy.linalg.sqrtm))


@pytest.mark.parametrize("function", [*dispatch.ROUTINES, *dispatch.BORROWED, *BUILDERS], ids=lambda f: f.__name__)
def test_functions_of_arrays(function):
    try:
        inspect.signature(SIGNATURES.get(function, function))
    except ValueError:
        pytest.skip("This NumPy does not give the function's signature.")
    compared, wrong = 0, []
    for kind, matrix in KINDS.items():
        given = matrix @ matrix.conj().T if function is scipy.linalg.sqrtm else matrix  # It takes no other kind.
        for args, kwargs in calls(function, given) if is_comparable(function, kind) else ():
            try:
                expected = values_only(function, theirs(function, args, kwargs))
            except Exception:  # The call makes no sense.
                continue
            try:
                result = values_only(function, ours(function, args, kwargs))
                got = as_floats(result)
            except (StatementError, Unknown, Unsettled):
                continue
            except NotDefined as error:
                if kind not in ("undefined", "infinite"):
                    wrong.append((kind, args, kwargs, error))
                continue
            except Exception as error:
                if not (isinstance(error, TypeError) and "integer" in str(error)):  # It is reported as a slip.
                    wrong.append((kind, args, kwargs, error))
                continue
            compared += 1
            if function in WIDER_THAN_SCIPY:
                expected = np.where(np.isnan(expected), got, expected)
            if function in NOT_UNIQUE:
                got, expected = np.shape(got), np.shape(expected)
            asks_for_floats = any(x is float for x in (*args, *kwargs.values()))
            is_rounded = np.asarray(got).dtype.kind in "fc" if not isinstance(got, list | tuple) else False
            if not agrees(got, expected) or (is_rounded and not has_exact(result) and not asks_for_floats):
                wrong.append((kind, args, kwargs, got, expected))
    assert not wrong, f"{len(wrong)} {wrong[0]} {wrong[-1]}".replace("\n", "").replace("  ", "")
    assert compared >= 3
