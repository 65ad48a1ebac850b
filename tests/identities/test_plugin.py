"""The plugin as a pytest citizen, and its reports."""

import base64
import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from hypothesis.database import DirectoryBasedExampleDatabase

from identities import Result

HEADER = "import numpy as np, pytest\nfrom hypothesis import strategies as st\nfrom identities import *\n"
MIXED = '''
@claim(x=real())
def true_claim(x):
    """x² ≥ 0 <script>alert(1)</script>"""
    return at_least(x * x, 0)

@claim(x=real(), k=st.floats(2, 3))
def false_claim(x, k):
    """x < k <b>always</b>"""
    plot("<i>title</i>", lines={"$_<u>": ([0, 1], [0, 1])})
    return less(x, k)

@erratum("it is not")
@claim
def known_to_be_false():
    return equal(1, 2)

@simulation
def coin(rng, size):
    return probability_is(rng.random(size) < 0.5, 0.5, within=0.05)

def test_plain():
    pass
'''


@pytest.fixture
def run(pytester):
    def run(source, *options):
        if source:
            pytester.makepyfile(test_it=HEADER + source)
        return pytester.runpytest_subprocess(*options)

    return run


def test_failure_report_and_summary(run):
    result = run(MIXED, "-v", "-W", "error", "--claims-seed=7")
    result.assert_outcomes(passed=4, failed=1)
    result.stdout.fnmatch_lines(
        [
            "false_claim is refuted: x < k*",
            "    at x = *, k = 2*",
            "To keep this case: @example(x=*)",
            "To repeat this run: --claims-seed=7",
            "true_claim: holds: * inputs judged, 0 unsettled;*tightest margin *",
            "coin: holds: a chance of 0.5, within 0.05: measured 0.* ± *samples",
            "erratum confirmed: known_to_be_false: it is not",
            "2 hold, 1 refuted, 0 undecided, 1 erratum confirmed. To repeat this run: --claims-seed=7",
        ]
    )
    result.stdout.no_fnmatch_line("*identities/checking*")


def test_selection(run):
    run(MIXED, "-m", "claim and not erratum", "-x").assert_outcomes(passed=1, failed=1, deselected=3)
    run(None, "--lf").assert_outcomes(failed=1)
    run(None, "-m", "simulation or erratum", "-k", "coin").assert_outcomes(passed=1, deselected=4)


def test_marks_fixtures_classes_and_imports(run, pytester):
    pytester.makepyfile(elsewhere=HEADER + "@claim\ndef imported():\n    return False")
    source = """
from elsewhere import imported

@pytest.fixture
def half():
    return 0.5

@pytest.mark.parametrize("power", [2, 4])
@effort(0.1)
@claim(x=real())
@pytest.mark.parametrize("sign", [1, -1])
def test_even(x, half, power, sign):
    return at_least((sign * x) ** power * half, 0)

@example(x=1)
@pytest.mark.skip
@claim(x=real())
def skipped(x):
    return False

@pytest.mark.xfail(strict=True)
@claim
def expected_to_fail():
    return False

@erratum("but it is true")
@claim
def no_erratum():
    return True

@erratum("a typo is no refutation")
@claim
def typo():
    return equl(1, 2)

class Grouped:
    limit = 3

    @claim(n=integer(0, 3))
    def method(self, n, tmp_path):
        assert n <= self.limit and tmp_path.exists()

class TestGrouped:
    @simulation
    def sampler(self, rng, size, half):
        return probability_is(rng.random(size) < half, half, within=0.1)
"""
    result = run(source, "-W", "error")
    result.assert_outcomes(passed=6, skipped=1, xfailed=1, failed=2)
    result.stdout.fnmatch_lines(["*had to be refuted*", "*NameError at test_it.py*"])


def results_of(pytester, name):
    report = json.loads((pytester.path / name).read_text())
    assert (report["format"], report["seed"]) == (1, 11)
    return {record["name"]: record for record in report["results"]}


def test_reports_are_whole_and_the_same_on_any_worker(run, pytester):
    run(MIXED, "--claims-seed=11", "--claims-json=one.json")
    run(None, "--claims-seed=11", "--claims-json=part.json", "-k", "false_claim or coin")
    result = run(
        None, "--claims-seed=11", "-n2", "--claims-json=out/two.json", "--junitxml=j.xml", "--claims-report=r.html"
    )
    result.stdout.fnmatch_lines(["2 hold, 1 refuted*"])
    one, part = results_of(pytester, "one.json"), results_of(pytester, "part.json")
    assert results_of(pytester, "out/two.json") == one
    assert part == {name: one[name] for name in ("false_claim", "coin")}

    cases = {case.get("name"): case for case in ElementTree.parse(pytester.path / "j.xml").iter("testcase")}
    assert cases["false_claim"].find("failure").text == one["false_claim"]["report"]
    assert one["coin"]["report"] in [p.get("value") for p in cases["coin"].iter("property")]

    page = (pytester.path / "r.html").read_text()
    assert page.index("false_claim") < page.index("true_claim")
    assert "&lt;script&gt;" in page
    assert not re.search(r"<(script|b|i|u)>|(src|href)=\"(?!data:|#)", page)
    assert page.count("data:image/svg+xml") == 2


def test_workers_share_one_fresh_seed(run, pytester):
    seeds = []
    for _ in range(2):
        run(MIXED, "-n2", "--claims-json=r.json", "--claims-effort=0.1")
        seeds += {record["seed"] for record in json.loads((pytester.path / "r.json").read_text())["results"]}
    assert len(seeds) == len(set(seeds)) == 2


NEEDLE = "@claim(x=real(), f=st.sampled_from([np.sin, np.cos]))\ndef needle(x, f):\n    return {}"


def test_a_failure_is_saved_replayed_and_dropped_once_fixed(run, pytester, monkeypatch):
    monkeypatch.setenv("CI", "true")
    source = NEEDLE.format("bool(x != 790123.5 or f is np.sin)")
    run("@example(x=790123.5, f=np.cos)\n" + source).assert_outcomes(failed=1)
    run(source).stdout.fnmatch_lines(["    at x = 790123.5, f = np.cos"])
    run(NEEDLE.format("True")).assert_outcomes(passed=1)
    run(source).assert_outcomes(passed=1)


def test_format_1_of_a_saved_failure_opens(run, pytester):
    database = DirectoryBasedExampleDatabase(pytester.path / ".hypothesis" / "examples")
    database.save(b"identities:test_it.py::needle", b"damaged")
    database.save(
        b"identities:test_it.py::needle", b'{"format": 1, "seed": 5, "arguments": {"x": "7901.5", "f": "np.cos"}}'
    )
    run(NEEDLE.format("bool(x != 7901.5)")).stdout.fnmatch_lines(["    at x = 7901.5, f = np.cos"])


def test_format_1_of_a_saved_array_of_draws_opens(run, pytester):
    database = DirectoryBasedExampleDatabase(pytester.path / ".hypothesis" / "examples")
    database.save(b"identities:test_it.py::needle", b'{"format": 1, "seed": 5, "arguments": {"v": "[7901.5, 2]"}}')
    source = "@claim(v=vector('n', st.floats()))\ndef needle(v):\n    return bool(np.isnan(v[0]) or v[0] != 7901.5)"
    run(source).stdout.fnmatch_lines(["    at v = [[]7901.5, 2]"])


def test_format_1_of_a_result_opens():
    record = json.loads("""{
        "name": "n", "kind": "claim", "statement": "s", "seed": 1, "verdict": "refuted", "samples": 2, "evidence": "e",
        "details": ["d"], "measures": {"margin": -1}, "example": {"x": "1"}, "erratum": null, "module": "m",
        "topic": "t", "source": "", "passed": false,
        "figures": [{"title": "f", "x_label": "x", "y_label": "y", "log_x": false,
                     "series": [{"label": "l", "style": "line", "x": [0], "y": [1]}]}]}""")
    assert Result.from_json(record).to_json().items() >= record.items()


@pytest.mark.parametrize(
    ("source", "absent"),
    [
        ("def test_plain():\n    pass", ["numpy", "scipy", "flint", "numba", "sklearn", "identities.checking"]),
        (HEADER + "@claim\ndef plain():\n    return True", ["numba", "sklearn", "matplotlib"]),
    ],
)
def test_nothing_heavy_is_loaded_without_need(pytester, source, absent):
    pytester.makepyfile(
        source + f"\n\ndef test_modules():\n    import sys\n    assert not set({absent}) & set(sys.modules)"
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=2)


def test_the_catalogue_runs_from_any_folder_and_loads_numba_only_for_a_fit(pytester):
    program = "import pytest, sys; code = pytest.main(sys.argv[1:]); sys.exit(code or 'numba' in sys.modules)"
    options = ["--pyargs", "identities.catalogue", "-k", "linkage_rate or linkage_is_found"]
    done = subprocess.run([sys.executable, "-c", program, *options], cwd=pytester.path, capture_output=True, text=True)
    assert done.returncode == 0
    assert "2 passed" in done.stdout


def test_bad_options_are_refused_before_the_run(run, pytester):
    run(MIXED, "--claims-effort=0").stderr.fnmatch_lines(["*'0' is not a positive number*"])
    run(None, "--claims-json=test_it.py/x").stderr.fnmatch_lines(["*cannot be written*"])
    pytester.makeconftest("import sys; sys.modules['jinja2'] = None")
    run(None, "--claims-report=r.html").stderr.fnmatch_lines(['*pip install "pytest-identities?report?"'])


AWKWARD = r"""
@claim
def awkward():
    plot("\0 \udfff", lines={"a\0": ([-1.7e308, 1.7e308], [1.7e308, -1.7e308])}, x_label="\ud800")
    raise ValueError("Half a pair \ud800 and a NUL \0")

@claim
def fine():
    plot("tiny", points={"a": ([0, 5e-324], [1e308, 1e308])})
    return True
"""


def test_awkward_text_and_numbers_reach_every_report(run, pytester):
    result = run(AWKWARD, "--claims-json=r.json", "--claims-report=r.html", "--junitxml=r.xml")
    result.assert_outcomes(failed=1, passed=1)
    assert result.ret == 1
    assert r"Half a pair \ud800 and a NUL \x00" in (pytester.path / "r.html").read_text(encoding="utf-8")
    assert len(json.loads((pytester.path / "r.json").read_text())["results"]) == 2
    images = re.findall(r"base64,([^\"]+)", (pytester.path / "r.html").read_text(encoding="utf-8"))
    assert len([ElementTree.fromstring(base64.b64decode(image)) for image in images]) == 2


def test_a_report_that_cannot_be_written_costs_nothing_else(run, pytester):
    pytest.importorskip("resource")
    (pytester.path / "r.html").write_text("the last report")
    pytester.makeconftest(
        "import resource, signal\n"
        "def pytest_runtest_setup():\n"
        "    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)\n"
        "    resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))\n"
    )
    source = "@claim\ndef fine():\n    plot('p', lines={'a': ([0, 1], [0, 1])})\n    return True"
    result = run(source, "--claims-json=r.json", "--claims-report=r.html")
    result.stdout.fnmatch_lines(["Wrote *r.json", "Could not write *r.html: *", "*1 passed*"])
    assert result.ret == pytest.ExitCode.INTERNAL_ERROR
    assert (pytester.path / "r.html").read_text() == "the last report"
    assert not list(pytester.path.glob("*.partial"))


@pytest.mark.parametrize(
    "entry",
    [
        b'{"format": 2, "seed": 5, "arguments": {"x": "7901.5", "f": "np.cos"}}',
        b'{"format": 1, "seed": 5, "arguments": ["x"]}',
        b'{"format": 1, "seed": 5, "arguments": {"x": "\'1/0\'", "f": 3}}',
        b"[" * 100_000,
        b"\xff\xfe\x00",
        b"null",
    ],
    ids=range(6),
)
def test_a_saved_entry_that_cannot_be_read_is_passed_over_and_kept(run, pytester, entry):
    database = DirectoryBasedExampleDatabase(pytester.path / ".hypothesis" / "examples")
    database.save(b"identities:test_it.py::needle", entry)
    run(NEEDLE.format("bool(x != 7901.5)")).assert_outcomes(passed=1)
    assert list(database.fetch(b"identities:test_it.py::needle")) == [entry]


def test_a_claim_of_assertions_alone_is_exact_and_explained(run):
    source = "@claim(x=real(0, 1))\ndef {}(x):\n    assert 0.1 * x + 0.2 * x {} 0.3 * x\n"
    several = "@claim(x=real())\ndef several(x):\n    assert [x < 0, x > 0]\n"
    result = run(source.format("tenths", "==") + source.format("unequal", "<") + several)
    result.assert_outcomes(passed=1, failed=2)
    result.stdout.fnmatch_lines(["The assertion at test_it.py:* failed.", "*checks nothing: write assert all*"])


SETTINGS = """
import hypothesis
from hypothesis import event, settings

@settings(max_examples=7)
@hypothesis.example(x=3)
@claim(x=real())
def above(x):
    event("positive", bool(x > 0))
    return equal(x, x)

@claim(x=real())
@settings(derandomize=True)
def derandomized(x):
    return equal(x, x)

@claim(x=real())
def plain(x):
    return equal(x, x)
"""


def seeds_and_counts(run, pytester, *options):
    run(SETTINGS, "--claims-json=r.json", *options).assert_outcomes(passed=3)
    results = json.loads((pytester.path / "r.json").read_text())["results"]
    return [record["seed"] for record in results], [record["measures"]["judged"] for record in results]


def test_the_seed_of_hypothesis_yields_to_ours_and_derandomize_to_both(run, pytester, monkeypatch):
    monkeypatch.setenv("CI", "true")
    seeds, counts = seeds_and_counts(run, pytester)
    assert counts == [8, 100, 100]
    assert seeds[0] == seeds[2] != seeds[1] == 0
    assert seeds_and_counts(run, pytester, "--hypothesis-seed=4", "-n2")[0] == [4, 4, 4]
    assert seeds_and_counts(run, pytester, "--hypothesis-seed=text", "--claims-seed=5")[0] == [5, 5, 5]


def test_a_profile_sets_the_count_and_statistics_list_each_claim(run, pytester):
    pytester.makeconftest("import hypothesis\nhypothesis.settings.register_profile('quick', max_examples=12)")
    assert seeds_and_counts(run, pytester, "--hypothesis-profile=quick")[1] == [8, 12, 12]
    lines = ["test_it.py::above:", "*8 inputs judged*", "*%, positive: True", "test_it.py::plain:"]
    run(SETTINGS, "--hypothesis-show-statistics").stdout.fnmatch_lines(lines)


@pytest.mark.parametrize(("database", "folders"), [("None", []), ("DirectoryBasedExampleDatabase('own')", ["own"])])
def test_settings_choose_the_database(run, pytester, database, folders):
    source = "from hypothesis import settings\nfrom hypothesis.database import *\n"
    run(f"{source}@settings(database={database}, derandomize=False)\n{NEEDLE.format('False')}").assert_outcomes(
        failed=1
    )
    assert [name for name in ("own", ".hypothesis/examples") if list(pytester.path.glob(f"{name}/*/*"))] == folders


def test_a_saved_value_of_a_strategy_is_drawn_again(run):
    source = "@claim(k=st.integers(0, {}))\ndef large(k):\n    return {}"
    run(source.format(10**9, "bool(k < 790123)")).stdout.fnmatch_lines(["    at k = 790123"])
    run(source.format(10**9, "bool(k + 1 != 790124)")).stdout.fnmatch_lines(["    at k = 790123"])
    run(source.format(10**5, "less(k, 790123)")).assert_outcomes(passed=1)


CHATTY = """
def inner(y):
    return 1 // int(y - 3)

@claim(x=real(0, 9))
def chatty(x):
    for shift in (0, 1, 2):
        doubled = 2 * x + shift
        print("seen", x, shift)
        yield less(doubled, 100 if shift != 1 else 4)

@claim(x=integer(0, 9))
def raising(x):
    return equal(inner(x), inner(x))
"""


def test_the_output_is_that_of_the_counterexample_alone(run):
    assert [line for line in run(CHATTY).outlines if line.startswith("seen")] == ["seen 2 0", "seen 2 1"]


def test_the_debugger_stops_in_the_claim_with_its_variables(pytester):
    pytester.makepyfile(test_it=HEADER + CHATTY)
    commands = b"p ('here', x, doubled + 1, shift)\nc\np ('inside', y)\nup\np ('above', x)\nc\n"
    result = pytester.run(sys.executable, "-m", "pytest", "--pdb", stdin=commands)
    result.stdout.fnmatch_lines(["-> yield less(*", "*('here', 2, 6, 1)", "*('inside', 3)", "*('above', 3)"])


def test_a_long_counterexample_is_printed_whole_on_request(run):
    source = "@claim(x=vector(400))\ndef long(x):\n    return False"
    run(source).stdout.fnmatch_lines(["To keep this case: pytest -vv prints its @example, of * characters."])
    run(source, "-vv").stdout.fnmatch_lines(["To keep this case: @example(x=[[]0, 0, *"])
