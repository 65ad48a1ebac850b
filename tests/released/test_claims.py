"""What people wrote and stored with 0.1.0 still works. The files beside this one were made by that release."""

import json
import re
import shutil
from pathlib import Path

from identities import Result

HERE = Path(__file__).parent
NEEDLE = """
import numpy as np
from hypothesis import strategies as st

from identities import claim, probabilities, vector


@claim(x=vector("n"), p=probabilities(2), f=st.sampled_from([np.sin, np.cos]))
def needle(x, p, f):
    return bool(x[0] != 7901.5 or 3 * p[0] != 1 or f is np.sin)
"""


def test_the_examples_of_the_manual_run_and_only_the_readmes_false_claim_fails(pytester):
    examples = re.split(r"^### .*\n", (HERE / "examples-0.1.0.txt").read_text("utf-8"), flags=re.MULTILINE)[1:]
    pytester.makepyfile(**{f"test_{i}": f"{code}\n\ndef test_ran():\n    pass" for i, code in enumerate(examples)})
    result = pytester.runpytest_subprocess("--claims-seed=1")
    assert (result.parseoutcomes()["failed"], result.parseoutcomes().get("errors", 0)) == (1, 0)
    result.stdout.fnmatch_lines(["FAILED test_0.py::norm_is_additive*"])


def test_a_saved_counterexample_is_replayed(pytester):
    pytester.makepyfile(test_stored=NEEDLE)
    options = ("--claims-seed=1", "--hypothesis-profile=default")
    pytester.runpytest_subprocess(*options).assert_outcomes(passed=1)
    shutil.copytree(HERE / "counterexamples-0.1.0", pytester.path / ".hypothesis/examples", dirs_exist_ok=True)
    result = pytester.runpytest_subprocess(*options)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*x = [[]7901.5, *"])


def test_a_report_opens_whole():
    stored = json.loads((HERE / "report-0.1.0.json").read_text("utf-8"))["results"]
    results = [Result.from_json(entry) for entry in stored]
    assert sorted(result.verdict for result in results) == ["holds", "holds", "refuted"]
    for result, entry in zip(results, stored, strict=True):
        written = {"test": entry["test"], **json.loads(json.dumps(result.to_json()))}
        assert {name: written[name] for name in entry} == entry
