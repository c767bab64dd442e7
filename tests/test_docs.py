"""The manual's examples run, and its reference is current."""

import re
import runpy
import shlex
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from helpers import TESTS
from PIL import Image
from typer.testing import CliRunner

import seasmoke as ss
from seasmoke import cli, viewer

PAGES = [*sorted(TESTS.parent.glob("*.md")), *sorted((TESTS.parent / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(*example, id=page.name)
    for page in PAGES
    for example in re.findall(r"```(python|toml)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
]
COMMAND = r"(?m)(?:^    |&& python -m )seasmoke (?!.*HOST)(.*)"
SHORTER = {"render": "--size 64x36", "export": "", "report": ""}


@pytest.mark.parametrize(("language", "text"), EXAMPLES)
def test_an_example_makes_something(language, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if language == "python":
        exec(text, names := {})
        sim = names["sim"]
    else:
        sim = ss.Simulation(tomllib.loads(text), quality="draft")
        sim.advance(0.2)
    assert all(max(stats.values()) > 0 for stats in sim.stats().values())


@pytest.mark.parametrize(
    "page", [page for page in PAGES if re.search(COMMAND, page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_the_commands_of_a_page_run_on_its_files(page, tmp_path, monkeypatch):
    """Each is cut to two coarse frames. `test_viewer` serves pages, and `test_batch` has a cluster."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(viewer, "view", lambda scene, **_: print(ss.load(scene).duration))
    Image.new("RGB", (64, 36), "grey").save("yard.jpg")
    hours = pd.date_range("2023-12-01", "2023-12-09", freq="h")
    pd.DataFrame({"time": hours, "precipitation": 0.2, "temperature": -3}).to_csv("winter.csv", index=False)
    for name, text in re.findall(r"```\w+ file=(\S+)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        Path(name).write_text(text, "utf-8")
    for line in re.findall(COMMAND, page.read_text("utf-8")):
        if (name := line.split()[0]) in SHORTER:
            line = re.sub(r"--seconds \S+", "", f"{line} {SHORTER[name]} --frames 2 --quality live")
        done = CliRunner().invoke(cli.app, shlex.split(line), catch_exceptions=False)
        assert done.exit_code == 0 and done.stdout, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_reference_is_current():
    script = runpy.run_path(str(TESTS.parent / "docs" / "make_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"]()
