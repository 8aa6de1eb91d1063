"""The manual's examples, run as a reader would run them: in order, in a folder with instances/."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LOOSE = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_shell_block(block):
    """Standard output must match, where ... stands for anything."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for example in re.split(r"(?m)^\$ ", block)[1:]:
        line, _, expected = example.partition("\n")
        ran = subprocess.run(
            line, shell=True, capture_output=True, text=True, env=os.environ | {"PATH": path}
        )
        matches = doctest.OutputChecker().check_output(expected, ran.stdout, LOOSE)
        assert matches, f"$ {line}\n{ran.stdout}{ran.stderr}"
        assert expected or ran.returncode == 0, f"$ {line}\n{ran.stderr}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_the_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "instances", tmp_path / "instances", ignore=lambda *_: ["large"])
    (tmp_path / "oigsat").mkdir()
    shutil.copy(ROOT / "oigsat/checker.py", tmp_path / "oigsat")
    shutil.copytree(ROOT / "oigsat/checks", tmp_path / "oigsat/checks")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in BLOCK.findall(page.read_text()):
        if language == "console":
            run_shell_block(block)
            continue
        test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
        assert not doctest.DocTestRunner(optionflags=LOOSE).run(test, clear_globs=False).failed
        names = test.globs


def test_every_link_leads_somewhere():
    pages = [*PAGES, *ROOT.glob("encodings/*.md"), *ROOT.glob("instances/**/*.md")]
    broken = [
        f"{page.name}: {target}"
        for page in pages
        for target in re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", page.read_text())
        if not (page.parent / target).exists()
    ]
    assert not broken
