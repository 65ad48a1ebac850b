"""The HTML report: one page that needs no network."""

import warnings
from collections.abc import Sequence

import jinja2

from identities.reports.plots import as_data_url
from identities.reports.terminal import in_reading_order, tally
from identities.result import Result

_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("identities.reports"), autoescape=True, trim_blocks=True)


def as_page(results: Sequence[Result], seed: int) -> str:
    topics: dict[str, list[Result]] = {}
    for result in in_reading_order(results):
        if result.passed:
            topics.setdefault(result.topic, []).append(result)
    with warnings.catch_warnings(action="ignore"):  # Such as a glyph that matplotlib lacks, and the browser has.
        return _TEMPLATES.get_template("page.html").render(
            failures=[result for result in results if not result.passed],
            topics=topics,
            tally=tally(results),
            seed=seed,
            as_data_url=as_data_url,
        )
