"""The manual's examples run, and its reference is current."""

import re
import runpy
import tomllib

import pytest
from helpers import TESTS

import seasmoke as ss

PAGES = [TESTS.parent / "README.md", *sorted((TESTS.parent / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(*example, id=page.name)
    for page in PAGES
    for example in re.findall(r"```(python|toml)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
]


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


def test_the_reference_is_current():
    script = runpy.run_path(str(TESTS.parent / "docs" / "make_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"]()
