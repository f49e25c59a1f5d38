"""The manual's examples run, and its links lead somewhere.

A page's `console` and `python` blocks run in order, in a folder where `rashomon demo` has been run.
"""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from contextlib import chdir
from pathlib import Path
from urllib.parse import unquote

import pytest
from command import run

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"""\]\(([^)\s]+)|\b(?:src|href)="([^"]+)""")
SHELL_SYNTAX = re.compile(r"[|&;<>*?$`~]")

pages = pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with chdir(folder):
        assert run("demo").status == 0
    return folder


def run_line(line):
    """A plain `rashomon` command runs in this process, which saves its start-up; all else needs a shell."""
    if line.startswith("rashomon ") and not SHELL_SYNTAX.search(line):
        status, _, errors = run(*shlex.split(line, comments=True)[1:])
    else:
        path = {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
        done = subprocess.run(["bash", "-c", line], env=os.environ | path, capture_output=True, text=True)
        status, errors = done.returncode, done.stderr
    assert status == 0, f"$ {line}\n{errors}"


@pages
def test_the_examples_run(page, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demo, tmp_path / "work"))
    text, names = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        indent, language, code = block.groups()
        code = re.sub(f"(?m)^{indent}", "", code)
        if language == "python":
            padding = "\n" * text.count("\n", 0, block.start(3))  # for a traceback to give the page's line
            exec(compile(padding + code, page, "exec"), names)
        elif language == "console":
            commands = re.findall(r"(?m)^\$ (.*)", code.replace("\\\n", ""))
            assert commands, f"A console block has no line that starts with '$ ':\n{code}"
            for line in commands:
                run_line(line)


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    file, _, anchor = unquote(link).partition("#")
    target = page.parent / file if file else page
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))


@pages
def test_relative_links_resolve(page):
    links = ["".join(found) for found in LINK.findall(re.sub(r"`[^`\n]*`", "", prose(page)))]
    assert [link for link in links if not re.match("[a-z]+:", link) and not resolves(page, link)] == []
