import subprocess
import sys

import numpy as np
import pytest

from identities.arithmetic.dispatch import merged


def test_a_function_in_two_tables_is_refused():
    with pytest.raises(ValueError, match="exp"):
        merged({np.exp: abs, np.log: abs}, {np.exp: abs})


def test_operators_work_whatever_has_been_imported():
    program = "from identities.arithmetic.numbers import HALF, ONE; print(HALF < ONE, HALF**2)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["True", "1/4"]
