"""The ways in which evaluating a statement can stop short of an answer."""


class StatementError(ValueError):
    """The statement is written wrongly. The message names the mistake and the fix."""


class Interruption(BaseException):
    """Ends one evaluation. Not an `Exception`, so that a claim's own `except` clause cannot swallow it."""


class Rejected(Interruption):
    """`assume` put the input outside the premises."""


class Unsettled(Interruption):
    """The working precision is too low to go on."""


class Exhausted(Interruption):
    """The input needs more work or memory than any one input is given."""


class NotDefined(ArithmeticError):
    """An undefined value, such as 0/0, was compared or converted."""
