"""The docs run, the catalogue is whole, and imports flow one way."""

import ast
import importlib
import inspect
import itertools
import re
from pathlib import Path

import pytest

import identities
import simulations
from identities.catalogue import TOPICS
from identities.reports import reference
from identities.reports.listing import as_markdown
from tests.practice.measure import statements

ROOT = Path(__file__).parents[1]


def blocks(text):
    """The language and the text of each fenced block."""
    return re.findall(r"```(\w*)\n(.*?)```", text, re.DOTALL)


PAGES = [
    path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```python" in path.read_text("utf-8")
]


def pinned(output):
    """A line of code that makes a claim fail at the input that `output` shows, whichever one a search would find."""
    name, at = re.match(r"(\w+) is refuted.*\n +at (.*)", output).groups()
    return f"from identities import example\n{name} = example({at})({name})"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run_and_fail_only_as_shown(page, pytester):
    found, shown = blocks(page.read_text("utf-8")), []
    head = reference.IMPORTS if page.name == "reference.md" else ""
    for i, ((language, code), (_, following)) in enumerate(itertools.pairwise([*found, ("", "")])):
        if language == "python":
            pytester.makepyfile(**{f"test_{i}": f"{head}{code}\n\ndef test_ran():\n    pass"})
            if " is refuted" in following:
                pytester.makepyfile(**{f"test_{i}_pinned": f"{code}\n{pinned(following)}"})
                shown.append(following)
    result = pytester.runpytest_subprocess("--claims-seed=1")
    outcomes = result.parseoutcomes()
    assert (outcomes.get("failed", 0), outcomes.get("errors", 0)) == (2 * len(shown), 0)
    assert [line for text in shown for line in text.splitlines() if line not in result.outlines] == []


def test_the_reference_is_current_and_has_every_public_name():
    page = reference.as_markdown()
    assert (ROOT / "docs/reference.md").read_text(encoding="utf-8") == page, "run make docs"
    assert [name for name in (*identities.__all__, *simulations.__all__) if f"`{name}`" not in page] == []


@pytest.mark.parametrize("package", [identities, simulations])
def test_a_docstring_gives_each_parameter_and_an_example(package):
    for thing in (getattr(package, name) for name in package.__all__):
        text = inspect.getdoc(thing) or ""
        if inspect.isfunction(thing) or "\nArgs:" in text:
            parameters = inspect.signature(thing).parameters.keys() - {"function"}
            assert set(re.findall(r"^    \**(\w+): ", text.partition("Attributes:")[0], re.MULTILINE)) == parameters
            assert "\nExample:" in text


def test_the_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\(([\w./-]*\.\w+)?(?:#([\w-]+))?\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else []
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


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
