"""Fill the templates. The page is complete without its script, which only saves the reader some scrolling."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from html import escape
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from rashomon.result import Result
from rashomon.write import prose, wording
from rashomon.write.report.view import View


def render(result: Result, documents: str | Path | None = None) -> str:
    """Return the report. `documents` is a folder of texts, named by element or document id, for spans to quote."""
    style, script = asset("report.css"), asset("report.js")
    template = environment().get_template("report.html")
    return template.render(view=View(result, documents), style=style, script=script, policy=policy(style, script))


def notebook_html(result: Result) -> str:
    """Return the report in a frame that shares neither styles nor an origin with the notebook."""
    return (
        '<iframe title="Rival accounts" sandbox="allow-scripts allow-popups allow-popups-to-escape-sandbox" '
        f'style="width:100%;height:46rem;border:1px solid #ccc" srcdoc="{escape(render(result))}"></iframe>'
    )


def policy(style: str, script: str) -> str:
    """A content security policy that lets this style and this script run, and nothing load."""
    style_hash, script_hash = (b64encode(sha256(text.encode()).digest()).decode() for text in (style, script))
    return (
        f"default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )


def asset(name: str, package: str = "rashomon.write.report") -> str:
    """The text of a style sheet or a script."""
    return files(package).joinpath("templates", name).read_text(encoding="utf-8")


@cache
def environment() -> Environment:
    """The templates. Everything is escaped unless a template marks it safe, as it does its own style and script."""
    templates = Environment(
        loader=PackageLoader("rashomon.write.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # most processes render once, so compiling costs more than running
    )
    templates.filters.update(
        capital=wording.capital,
        clause=wording.clause,
        counted=wording.count,
        named=wording.name,
        percent=prose.percent,
        sentence=prose.sentence,
        words=wording.words,
    )
    return templates
