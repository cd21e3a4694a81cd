"""Putting the page together. Every value is escaped, and the page's policy admits no other code."""

import base64
import hashlib
from importlib import resources

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ...core.findings.replay import Replay
from ...core.findings.wording import counted
from ...core.model.report import Report
from .. import forest
from ..overview import parts_of
from ..screen import screen_of
from ..sections.audit import terms_of
from ..sources import Sources
from ..text import printable, rows_of
from .bars import study_plots
from .listings import listings
from .matrix import matrix
from .picture import picture
from .roster import roster


def html(report: Report, sources: Sources, replay: Replay) -> str:
    files = listings(report.mutation, report.findings, sources)
    style, script = _asset("page.css"), _asset("page.js")
    comparison = report.comparison
    has_forest = comparison and any(arm.difference is not None for arm in comparison.arms)
    return (
        _environment()
        .get_template("page.html")
        .render(
            report=report,
            screen=screen_of(report, replay),
            checks=parts_of(report, replay),
            terms=terms_of(report.audit) if report.audit else None,
            matrix=matrix(report, sources),
            picture=picture(report.audit),
            listings=files,
            anchors={(f.path, n): f.anchor(n) for f in files for n in f.marked},
            roster=roster(report),
            plots=study_plots(report.study),
            forest=Markup(forest.svg(comparison)) if comparison and has_forest else None,
            style=Markup(style),
            script=Markup(script),
            policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}",
        )
    )


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(counted=counted, rows=rows_of)
    return environment


def _asset(name: str) -> str:
    return (resources.files(__package__) / "templates" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
