"""What an exception in the user's code says about their statement."""

import linecache
import traceback
from dataclasses import dataclass
from types import FrameType

from hypothesis.errors import HypothesisException

from identities.arithmetic.callers import is_engine, module_of, package_of, place
from identities.errors import StatementError

FLOATING_POINT_LIBRARIES = ("scipy", "sklearn", "numba", "pandas", "jax", "torch")

ONLY_UNDER_GIVEN = (
    "target(), and values that go on drawing as st.randoms() does, work only under @given, since here each input is "
    "run more than once. Remove target(): the search already follows the margin of each inequality. For randomness, "
    "draw a seed with integer(0, 2**32 - 1)."
)

_MOST_FRAMES = 12
_SLIPS = (TypeError, NameError, AttributeError, ImportError)


@dataclass(frozen=True)
class Raised:
    kind: type[Exception]
    message: str
    line: str
    """The innermost line of the user's code in the traceback."""
    traceback: tuple[str, ...]
    """Its lines of text, through the user's frames."""

    def __str__(self) -> str:
        head = f"{self.kind.__name__} at {self.line}"
        return f"{head}: {self.message}" if self.message else head


def _steps_outside_libraries(error: BaseException) -> list[tuple[FrameType, int]]:
    steps = list(traceback.walk_tb(error.__traceback__))
    libraries = ("numpy", "hypothesis", *FLOATING_POINT_LIBRARIES)
    return [(frame, line) for frame, line in steps if package_of(frame) not in libraries] or steps


def where_raised(error: BaseException) -> str:
    steps = _steps_outside_libraries(error)
    users = [(frame, line) for frame, line in steps if not is_engine(module_of(frame))]
    return place(*(users or steps)[-1])


def is_raised_by_us(error: BaseException) -> bool:
    """Whether it arose in a function of this package that the user's code called."""
    steps = _steps_outside_libraries(error)
    are_ours = [is_engine(module_of(frame)) for frame, _ in steps]
    return are_ours[-1] and not all(are_ours)


def _traceback_lines(error: BaseException) -> tuple[str, ...]:
    steps = [(frame, line) for frame, line in _steps_outside_libraries(error) if not is_engine(module_of(frame))]
    lines = []
    for frame, line in steps[-_MOST_FRAMES:]:
        lines.append(f"    {place(frame, line)}, in {frame.f_code.co_name}")
        if source := linecache.getline(frame.f_code.co_filename, line).strip():
            lines.append(f"        {source}")
    return tuple(lines)


def as_failure(error: Exception) -> Raised:
    """Refuses an exception that shows a slip in the code, since that says nothing of the mathematics."""
    raised = Raised(type(error), str(error), where_raised(error), _traceback_lines(error))
    if isinstance(error, HypothesisException):
        raise StatementError(f"At {raised.line}, Hypothesis raised {raised.kind.__name__}: {error}\n{ONLY_UNDER_GIVEN}")
    if isinstance(error, _SLIPS):
        raise StatementError("\n".join([f"The code raised {raised}", *raised.traceback])) from error
    return raised
