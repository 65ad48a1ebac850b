"""The docs run, the catalogue is whole, and imports flow one way."""

import ast
import importlib
import re
from pathlib import Path

import pytest

import identities
from identities.catalogue import TOPICS
from identities.reports.listing import as_markdown
from tests.practice.measure import statements

ROOT = Path(__file__).parents[1]


def blocks(page, language="python"):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [path.name for path in sorted(ROOT.glob("docs/*.md")) if blocks(path)])
def test_the_examples_of_a_page_run(page, pytester):
    examples = {f"test_{i}": f"{code}\n\ndef test_ran():\n    pass" for i, code in enumerate(blocks(f"docs/{page}"))}
    pytester.makepyfile(**examples)
    assert pytester.runpytest_subprocess("--claims-seed=1").ret == 0


def test_the_readme_shows_real_output(pytester):
    pytester.makepyfile(test_readme=blocks("README.md")[0])
    result = pytester.runpytest_subprocess("--claims-seed=1")
    result.assert_outcomes(passed=1, failed=1)
    assert blocks("README.md", "text")[0] in result.stdout.str()


def test_the_catalogues_page_is_current():
    assert (ROOT / "docs/catalogue.md").read_text(encoding="utf-8") == as_markdown(), "run make docs"


def test_every_topic_is_listed_and_every_fact_has_a_near_miss():
    assert {path.stem for path in ROOT.glob("identities/catalogue/[!_]*.py")} == set(TOPICS)
    for topic in TOPICS:
        entries = statements(importlib.import_module(f"identities.catalogue.{topic}"))
        facts = {s.name for s in entries if s.erratum is None}
        if facts:
            misses = statements(importlib.import_module(f"tests.near_misses.test_{topic}"))
            assert {f"{name}_near_miss" for name in facts} <= {s.name for s in misses if s.erratum and not s.examples}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from [node.module] if isinstance(node, ast.ImportFrom) else (alias.name for alias in node.names)


@pytest.mark.parametrize(
    ("files", "forbidden"),
    [
        ("simulations/**/*.py", r"identities|_?pytest"),
        ("identities/[!p]*/**/*.py", r"_?pytest"),
        ("identities/arithmetic/**/*.py", r"identities\.(?!annotations|arithmetic|errors|private)"),
        ("identities/catalogue/*.py", r"identities\.(?!catalogue)"),
    ],
)
def test_imports_flow_one_way(files, forbidden):
    assert not [(path.name, name) for path in ROOT.glob(files) for name in imports(path) if re.match(forbidden, name)]


def test_each_public_name_is_the_one_that_type_checkers_see():
    tree = ast.parse((ROOT / "identities/__init__.py").read_text(encoding="utf-8"))
    declared = [n for n in ast.walk(tree) if isinstance(n, ast.ImportFrom) and n.module.startswith("identities")]
    homes = {alias.name: node.module for node in declared for alias in node.names}
    assert sorted(homes) == sorted(identities.__all__)
    assert all(
        getattr(identities, name) is getattr(importlib.import_module(home), name) for name, home in homes.items()
    )


def test_no_submodule_hides_a_public_name():
    assert not {path.stem for path in ROOT.glob("identities/*")} & set(identities.__all__)
