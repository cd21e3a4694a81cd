"""Putting the page together. Every value is escaped, and the page's policy admits no other code."""

import base64
import hashlib
from importlib import resources

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ...core.findings.replay import Replay
from ...core.findings.wording import counted, listed
from ...core.model.report import Report
from .. import forest
from ..explained import cited_rules
from ..overview import parts_of
from ..screen import screen_of
from ..sections.audit import terms_of
from ..sources import Sources
from ..text import printable, rows_of
from .bars import study_plots
from .highlighting import Highlighter, with_code
from .listings import listings
from .matrix import matrix
from .picture import picture
from .roster import roster
from .treemap import treemap


def html(report: Report, sources: Sources, replay: Replay) -> str:
    code = Highlighter()
    subsystems = matrix(report, sources, code)
    files = listings(report.mutation, report.findings, sources, code)
    style, script = _assets("page.css", "treemap.css"), _assets("page.js", "treemap.js")
    comparison = report.comparison
    has_forest = comparison and any(arm.difference is not None for arm in comparison.arms)
    return (
        _environment()
        .get_template("page.html")
        .render(
            report=report,
            screen=screen_of(report, replay),
            rules=cited_rules(report),
            checks=parts_of(report, replay),
            terms=terms_of(report.audit) if report.audit else None,
            matrix=subsystems,
            treemap=treemap(report.load_map, files, sources, code),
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
    environment.filters.update(counted=counted, listed=listed, rows=rows_of, with_code=with_code)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _assets(*names: str) -> str:
    folder = resources.files(__package__) / "templates"
    return "".join((folder / name).read_text(encoding="utf-8") for name in names)


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
