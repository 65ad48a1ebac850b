"""The pytest plugin. Every pytest run imports it, so it loads the checker only when a statement runs."""

import argparse
import functools
import inspect
import os
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TextIO, TypeAlias

import pytest

from identities.errors import StatementError
from identities.statements import SEEDS, Statement, as_seed, check_effort

if TYPE_CHECKING:
    from identities.result import Result

_CATALOGUE = Path(__file__).parent / "catalogue"
_SEED = pytest.StashKey[int]()
_IS_SEED_GIVEN = pytest.StashKey[bool]()
_RESULT = pytest.StashKey["Result"]()
_TERMINAL = pytest.StashKey[TextIO]()
_STDERR = 2
_VERY_VERBOSE = 2


_Collected: TypeAlias = pytest.Item | pytest.Collector | list[pytest.Item | pytest.Collector] | None


class _Worker(Protocol):
    """What pytest-xdist knows of one of its processes."""

    config: pytest.Config
    workerinput: dict[str, object]


def _effort(text: str) -> float:
    try:
        return check_effort(float(text))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number") from None


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("claims", "claims and simulations")
    group.addoption("--claims-seed", type=int, metavar="N", help="repeat a run (default: a fresh seed, printed)")
    group.addoption("--claims-effort", type=_effort, default=1.0, metavar="FACTOR", help="scale every budget")
    group.addoption("--claims-json", metavar="FILE", help="write the results as JSON")
    group.addoption("--claims-report", metavar="FILE.html", help="write the results as one HTML page")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "claim: a statement checked in exact arithmetic")
    config.addinivalue_line("markers", "simulation: a statement checked by sampling")
    config.addinivalue_line("markers", "erratum: a statement known to be false, which passes only when refuted")
    seed = config.getoption("claims_seed")
    if seed is None and config.getoption("hypothesis_seed", None) is not None:
        seed = as_seed(config.getoption("hypothesis_seed"))
    config.stash[_IS_SEED_GIVEN] = seed is not None
    if hasattr(config, "workerinput"):
        config.stash[_SEED] = config.workerinput["claims_seed"]
        return
    config.stash[_SEED] = int.from_bytes(os.urandom(4)) % SEEDS if seed is None else seed
    config.pluginmanager.register(_Reporter(config))
    if os.isatty(_STDERR):  # Once a test runs, pytest has redirected it.
        config.stash[_TERMINAL] = os.fdopen(os.dup(_STDERR), "w", errors="replace")
        config.add_cleanup(config.stash[_TERMINAL].close)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: _Worker) -> None:
    node.workerinput["claims_seed"] = node.config.stash[_SEED]


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    """The catalogue's files are named for their topics. One named on the command line is collected by pytest itself."""
    is_topic = file_path.parent == _CATALOGUE and file_path.suffix == ".py" and not file_path.name.startswith("_")
    if is_topic and not parent.session.isinitpath(file_path):
        return pytest.Module.from_parent(parent, path=file_path)
    return None


@pytest.hookimpl(wrapper=True)
def pytest_pycollect_makeitem(
    collector: pytest.Module | pytest.Class, name: str, obj: object
) -> Generator[None, _Collected, _Collected]:
    """pytest itself makes the items of a statement, because of its `__test__`."""
    made = yield
    if type(obj) is Statement and isinstance(made, list):
        if _is_imported(obj, collector):
            return []
        obj.take_decorations(obj)
        for item in made:
            item.add_marker(obj.kind)
            if obj.erratum is not None:
                item.add_marker("erratum")
    is_own_class = inspect.isclass(obj) and obj.__module__ == collector.module.__name__
    if made is None and is_own_class and Statement in map(type, vars(obj).values()):
        return pytest.Class.from_parent(collector, name=name)
    return made


def _is_imported(statement: Statement, collector: pytest.Collector) -> bool:
    """A statement imported from elsewhere is run there. One built by a function is run where it is named."""
    home = inspect.getmodule(statement.function)
    if not isinstance(collector, pytest.Module) or home is None or home is collector.obj:
        return False
    return any(value is statement for value in vars(home).values())


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    statement, config = pyfuncitem.obj, pyfuncitem.config
    if type(statement) is not Statement:
        return None
    from dataclasses import replace

    from identities.checking.claims.replay import Audience
    from identities.checking.configuration import Configuration
    from identities.checking.run import blank_result, run
    from identities.checking.saved import SavedFailure

    parameters = list(inspect.signature(statement).parameters)
    fixtures = {name: pyfuncitem.funcargs[name] for name in parameters if name in pyfuncitem.funcargs}
    if pyfuncitem.instance is not None:
        fixtures[parameters[0]] = pyfuncitem.instance
    test = f"{pyfuncitem.location[0]}::{pyfuncitem.location[2]}"
    # An erratum saves nothing, so that each run shows that the search can find its counterexample.
    configuration = Configuration(statement)
    database = None if statement.erratum else configuration.database(config.rootpath / ".hypothesis" / "examples")
    saved = None if database is None else SavedFailure(database, test)
    seed = config.stash[_SEED]
    if configuration.fixed_seed is not None and not config.stash[_IS_SEED_GIVEN]:
        seed = configuration.fixed_seed
    terminal = config.stash.get(_TERMINAL, None)
    audience = Audience(functools.partial(_forget_output, config), config.getoption("usepdb", False))
    try:
        result = run(statement, seed, config.getoption("claims_effort"), fixtures, saved, terminal, audience)
    except StatementError as error:
        result = replace(blank_result(statement, seed), evidence=str(error), details=[str(error)])
    result = replace(result, name=pyfuncitem.name).printable()
    pyfuncitem.stash[_RESULT] = result
    pyfuncitem.user_properties += [("verdict", result.verdict), ("report", str(result))]
    if config.getoption("hypothesis_show_statistics", False):
        from identities.reports.terminal import statistics

        # Hypothesis's plugin lists this with the statistics of its own tests.
        pyfuncitem.hypothesis_statistics = statistics(pyfuncitem.nodeid, result)  # type: ignore[attr-defined]
    if not result.passed:
        from identities.reports.terminal import full_text

        text = full_text(result, may_abridge=config.get_verbosity() < _VERY_VERBOSE)
        raise pytest.fail.Exception(text, pytrace=False).with_traceback(audience.traceback)
    return True


def _forget_output(config: pytest.Config) -> None:
    capture = config.pluginmanager.getplugin("capturemanager")
    if capture is not None:
        capture.read_global_capture()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.when == "call" and _RESULT in item.stash:
        import json

        # As text, because pytest-xdist sends only built-in types, and the record may hold NumPy's.
        report.claim_result = json.dumps(item.stash[_RESULT].to_json())  # type: ignore[attr-defined]
    return report


class _Reporter:
    """Gathers the results, from this process or from workers, and writes the reports."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.records: list[tuple[pytest.TestReport, str]] = []
        self.lines: list[str] = []
        """What became of each report."""
        self.paths = {kind: self._path(kind) for kind in ("json", "report")}
        if self.paths["report"]:
            try:
                import identities.reports.page  # noqa: F401
            except ImportError as error:
                raise pytest.UsageError(
                    f'--claims-report needs {error.name}: pip install "pytest-identities[report]"'
                ) from None

    def _path(self, kind: str) -> Path | None:
        """Make the folder now, so that a bad path is refused before the run and not after it."""
        given = self.config.getoption(f"claims_{kind}")
        if given is None or self.config.getoption("collectonly"):
            return None
        from identities.reports.files import check_writable

        path: Path = self.config.invocation_params.dir / Path(given).expanduser()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            check_writable(path)
        except OSError as error:
            raise pytest.UsageError(f"--claims-{kind}={given} cannot be written: {error.strerror}") from None
        return path

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "claim_result"):
            self.records.append((report, report.claim_result))

    def _results(self) -> list[tuple[str, "Result"]]:
        """Test ids and results, in the order of the source, whichever worker finished first."""
        import json

        from identities.result import Result

        ordered = sorted(
            self.records, key=lambda record: (record[0].location[0], record[0].location[1] or 0, record[0].nodeid)
        )
        return [(report.nodeid, Result.from_json(json.loads(text))) for report, text in ordered]

    def _text(self, kind: str) -> str:
        if kind == "json":
            from identities.reports.json_file import as_json

            return as_json(self._results(), self.config.stash[_SEED])
        from identities.reports.page import as_page

        return as_page([result for _, result in self._results()], self.config.stash[_SEED])

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """A report that cannot be written fails the run, and costs neither the other report nor the summary."""
        for kind, path in self.paths.items():
            if path is None:
                continue
            from identities.reports.files import write_whole

            try:
                write_whole(path, self._text(kind))
            except Exception as error:
                self.lines.append(f"Could not write {path}: {error}")
                session.exitstatus = session.exitstatus or pytest.ExitCode.INTERNAL_ERROR
            else:
                self.lines.append(f"Wrote {path}")

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.records:
            from identities.reports.terminal import summary

            terminalreporter.section("claims")
            for line in summary(
                [r for _, r in self._results()], self.config.stash[_SEED], self.config.get_verbosity() > 0
            ):
                terminalreporter.line(line)
        for line in self.lines:
            terminalreporter.line(line)
