"""The ways in which evaluating a statement can stop short of an answer."""


class StatementError(ValueError):
    """The statement is written wrongly. The message names the mistake and the fix."""


class OutOfRange(StatementError):
    """A number that a simulation states is unfit. At extreme parameters, that may come of overflow or underflow."""


class Interruption(BaseException):
    """Ends one evaluation. Not an `Exception`, so that a claim's own `except` clause cannot swallow it."""


class Rejected(Interruption):
    """`assume` put the input outside the premises."""


class Unsettled(Interruption):
    """The working precision is too low to go on."""


class Opaque(Unsettled):
    """Floating-point code needs one double, and the value is a wide ball."""


class NeedsOneDirection(Interruption):
    """A step cannot carry all the slopes of a gradient at once."""


class Exhausted(Interruption):
    """The input needs more work or memory than any one input is given."""


class TooLarge(Exhausted):
    """It would build an array, a range or an integer past the limit."""


class Overdue(Exhausted):
    """Its time has run out."""

    def __str__(self) -> str:
        return "it needs more time than one input is given"


class NotDefined(ArithmeticError):
    """An undefined value, such as 0/0, was compared or converted."""


class NotANumber(NotDefined):
    """The same, where the value is a NaN from floating-point code."""


def unsupported(name: str) -> str:
    """The message for a function that has no exact version."""
    return (
        f"{name} is not supported on exact values. Write it with supported functions, "
        "or test it as floating-point code with floating()."
    )


def handed_to_floating_point(name: str) -> str:
    """The message for floating-point code that was called with an exact value."""
    return (
        f"{name} was handed an exact value, but it computes in floating point. "
        "To test it, call it as floating(f)(x). To use it, pass float(x), int(n) or np.asarray(x, dtype=float), "
        "or take the function of NumPy or scipy.special."
    )
