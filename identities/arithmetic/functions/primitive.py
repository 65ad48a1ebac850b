"""Turns a function of real numbers into one of every kind of `Number`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from flint import acb, arb, ctx

from identities.arithmetic.evaluation import state
from identities.arithmetic.numbers import ONE, UNKNOWN, ZERO, Complex, Dual, Infinity, Real, Undefined, lift, simplest
from identities.arithmetic.span import Span, hull
from identities.errors import StatementError

Scalar = Callable[..., Any]

MAX_PARAMETER = 1e20
"""Past this shape or exponent a series takes too long, and the value is left unknown."""

_MAX_EXACT_FACTORIAL = 5000


@dataclass(frozen=True)
class Function:
    """A function that is not made of simpler ones. One that is needs no wrapper: plain Python will do."""

    name: str
    on_reals: Scalar
    """Takes `Real`s, and returns a `Number` or a ball. For a complex ball it continues analytically or is unknown."""
    slopes: Sequence[Scalar | None] = ()
    """The partial derivatives. One left out is enclosed by `_numeric_slope`."""
    on_complex: Scalar | None = None
    """Takes and returns `acb`s."""
    limits: tuple[Any, Any] = (None, None)
    """The values as the last argument goes to −∞ and to ∞."""
    work: int = 4

    def __call__(self, *args: Any) -> Any:
        args = tuple(map(lift, args))
        top = args[0] if len(args) == 1 else max(args, key=lambda x: x.rank)
        if type(top) is Real:
            state.spend_at_precision(self.work)
            result = self.on_reals(*args)
            return simplest(result) if isinstance(result, arb | acb) else result
        if type(top) is Dual:
            return self._chain_rule(top, args)
        if type(top) is Complex:
            return self._at_complex(args)
        if type(top) is Infinity:
            limit = self.limits[top.direction > 0] if top is args[-1] else None
            return Undefined(f"{self.name} of {top!r}") if limit is None else lift(limit)
        return top

    def _chain_rule(self, top: Dual, args: Sequence[Any]) -> Any:
        values, slopes = zip(*map(top.split, args), strict=True)
        total = ZERO
        for i, slope in enumerate(slopes):
            if args[i].rank != top.rank:
                continue
            partial = ((self.slopes[i] if i < len(self.slopes) else None) or _numeric_slope(self, i))(*values)
            # Where the chain rule fails the derivative may still exist, as that of √(x²)² does at 0.
            if type(partial) is Undefined:
                state.guessed = True
                partial = ZERO if slope == 0 else UNKNOWN
            total = total + partial * slope
        return top.join(self(*values), total)

    def _at_complex(self, args: Sequence[Any]) -> Any:
        if self.on_complex is None:
            raise StatementError(f"{self.name} of a complex number is not supported in a claim.")
        parts = [(x.real, x.imag) for x in args]
        if any(type(part) is not Real or type(part.value) is acb for pair in parts for part in pair):
            return Complex(UNKNOWN, UNKNOWN)
        state.spend_at_precision(4 * self.work)
        result = self.on_complex(*(acb(x.ball, y.ball) for x, y in parts))
        return Complex(simplest(result.real), simplest(result.imag))


def _numeric_slope(f: Function, i: int) -> Function:
    """∂f/∂(argument i) as a central difference, whose error Cauchy's estimate bounds by 2·max|f|·h²/r³."""

    def on_reals(*args: Real) -> Any:
        def moved(by: Any) -> Any:
            return f(*args[:i], args[i] + Real(by), *args[i + 1 :])

        size = args[i].ball.abs_lower()
        r = (size.min(arb(1)) if size > 0 else ONE.ball).mid() * arb(2) ** -24
        h = r * arb(2) ** -(ctx.prec // 2)
        with ctx.workprec(2 * ctx.prec):
            around, above, below = moved(acb(arb(0, r), arb(0, r))), moved(h), moved(-h)
            if any(type(x) is not Real for x in (around, above, below)):
                return UNKNOWN
            error = arb(0, 2 * around.ball.abs_upper() * h * h / r**3)
            continued = any(type(x.value) is acb for x in args)
            return (above.ball - below.ball) / (2 * h) + (acb(error, error) if continued else error)

    return Function(f"the derivative of {f.name}", on_reals)


def within(x: Real, lo: int | None, hi: int | None = None) -> bool:
    """Whether x, or the real part of its continuation, certainly lies strictly between the ends."""
    value = x.value.real if type(x.value) is acb else x.value
    return (lo is None or bool(value > lo)) and (hi is None or bool(value < hi))


def on_interval(name: str, method: str, lo: int | None = None, hi: int | None = None, closed: bool = False) -> Scalar:
    """FLINT's `method`, for a function defined between `lo` and `hi`. With `closed` ends it must be monotone."""

    def on_reals(x: Real) -> Any:
        if within(x, lo, hi):
            return getattr(x.ball, method)()
        value = x.value
        if type(value) is acb or not x.ball.is_finite():
            return UNKNOWN
        beyond = (lo is not None and value < lo) or (hi is not None and value > hi)
        if beyond or (not closed and value in (lo, hi)):
            return Undefined(f"{name} of {x!r}")
        if not closed:
            return UNKNOWN
        # The ball reaches past an end. If the true value does too, the claim is undefined, and false whatever follows.
        low = x.ball.lower() if lo is None else x.ball.lower().max(arb(lo)).mid()
        high = x.ball.upper() if hi is None else x.ball.upper().min(arb(hi)).mid()
        return getattr(low, method)().union(getattr(high, method)())

    return on_reals


def flint_function(name: str, method: str, *domain: Any, **options: Any) -> Function:
    """The function of one argument that FLINT calls `method`, on the `domain` that `on_interval` takes."""
    return Function(name, on_interval(name, method, *domain), on_complex=getattr(acb, method, None), **options)


def balls(*args: Real) -> list[Any]:
    """The arguments as balls of one type."""
    found = [x.ball for x in args]
    return list(map(acb, found)) if acb in map(type, found) else found


def too_large(*parameters: Real) -> bool:
    return not all(x.ball.abs_upper() < MAX_PARAMETER for x in parameters)


def is_small_count(x: Any) -> bool:
    return type(x) is Real and x.is_integer() and bool(0 <= x.value <= _MAX_EXACT_FACTORIAL)


def monotone(on_reals: Scalar) -> Scalar:
    """For a function that is monotone in its last argument, and so is bounded by its values at a ball's ends.

    That is needed for a span, and where a series that cancels has magnified the ball's radius.
    """

    def bounded(*args: Real) -> Any:
        *parameters, x = args
        if not (isinstance(x.value, arb) and within(x, 0)):
            return on_reals(*args)
        if type(x.value) is not Span:
            result = on_reals(*args)
            if type(result) is not arb or result.rel_accuracy_bits() > min(x.value.rel_accuracy_bits(), ctx.prec) - 40:
                return result
        span = x.value if type(x.value) is Span else hull(x.value)
        ends = [on_reals(*parameters, Real(end)) for end in (span.lo, span.hi)]
        if not all(isinstance(end, arb) for end in ends):
            return UNKNOWN
        return hull(*ends) if span is x.value else arb(hull(*ends))

    return bounded
