"""The manual's examples run, its links lead somewhere, and it leaves nothing out."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import typer
from PIL import Image
from support import PROGRAM, ROOT, SAMPLES

from pcacli.cli.app import app_for

PAGES = [ROOT / "README.md", SAMPLES / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.M | re.S)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_examples_run(page):
    shutil.copytree(SAMPLES, "sample_data")
    for number, face in enumerate(np.random.default_rng(0).integers(0, 255, (14, 9, 8), np.uint8)):
        Path(folder := "known" if number < 12 else "new").mkdir(exist_ok=True)
        Image.fromarray(face).save(f"{folder}/ada_{number}.png")
    path = f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}"
    for language, code in EXAMPLE.findall(page.read_text()):
        runner = ["bash", "-eo", "pipefail"] if language == "sh" else [sys.executable]
        done = subprocess.run(
            [*runner, "-c", code], capture_output=True, text=True, env={**os.environ, "PATH": path}
        )
        assert done.returncode == 0, f"{code}\n{done.stderr}"


def transcripts(page):
    blocks = re.findall(r"^```console\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    return [
        pytest.param(Path(page).stem, own, id=f"{page} {at}")
        for at, own in enumerate(blocks)
        if "$ pcacli" in own
    ]


@pytest.mark.parametrize(
    "topic, recipe",
    [own for page in ("README.md", "docs/tutorial.md", "docs/recipes.md") for own in transcripts(page)],
)
def test_a_command_prints_what_the_page_shows(topic, recipe):
    """A line of three dots stands for any lines."""
    shutil.copytree(SAMPLES, "sample_data" if topic == "README" else ".", dirs_exist_ok=True)
    path = f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}"
    for step in recipe.replace("\\\n", "").split("$ ")[1:]:
        command, _, shown = step.partition("\n")
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", f"({command}) 2>&1"],
            capture_output=True,
            text=True,
            env={**os.environ, "PATH": path},
        )
        assert done.returncode == 0
        assert re.fullmatch(".*".join(map(re.escape, shown.split("...\n"))), done.stdout, re.S), done.stdout
        for figure in re.findall(r"--plot (\S+)", command):
            kept = (ROOT / "docs" / topic / figure).read_text()
            assert set(re.findall(">([^<>]+)</text>", Path(figure).read_text())) >= set(
                re.findall(r">(.C\d \(.*)</text>", kept)
            )


def test_every_command_and_option_has_help_and_is_in_the_manual():
    manual, group = "".join(page.read_text() for page in PAGES), typer.main.get_command(app_for([]))
    for name, command in {"pcacli": group, **group.commands}.items():
        assert command.help and (command is group or f"`{name}`" in manual)
        for option in command.params:
            assert option.help, option.name
            for flag in (flag for flag in [*option.opts, *option.secondary_opts] if flag.startswith("-")):
                assert re.search(rf"[` ]{flag}[` ]", manual), flag


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text()):
        assert (target := page.parent / file).exists()
        if anchor:
            assert re.search(rf"^#+ {anchor.replace('-', ' ')}$", target.read_text(), re.I | re.M)
