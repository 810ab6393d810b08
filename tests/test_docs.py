import doctest
import inspect
import re
import shlex
import shutil

import pandas as pd
import pytest
from support import ROOT, SAMPLES

import pll_core
from pll_core.cli.main import build_parser, main
from pll_core.methods.base.settings import settings_of
from pll_core.methods.registry import METHODS

PAGES = [ROOT / "README.md", SAMPLES / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    words = (shlex.split(line, comments=True) for line in lines)
    return [line[line.index("pll") + 1 :] for line in words if "pll" in line and "|" not in line]


@pytest.fixture
def beside_the_samples(tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)


def public_objects():
    """Each public name, and the methods that the manual names."""
    objects = {name: getattr(pll_core, name) for name in pll_core.__all__ if name != "InputError"}
    objects = {name: found for name, found in objects.items() if callable(found)}
    objects["Result.to_frame"] = pll_core.Result.to_frame
    for owner in (pll_core.Project, type(pll_core.make_method())):
        methods = inspect.getmembers(owner, inspect.isroutine)
        own = (name for name, _ in methods if name in vars(owner) and name[0] != "_")
        objects |= {f"{owner.__name__}.{n}": getattr(owner, n) for n in own if "_params" not in n}
    return {name: found for name, found in objects.items() if not name.endswith("_request")}


@pytest.mark.parametrize("name", public_objects())
def test_every_public_name_has_an_example_that_runs(name, beside_the_samples):
    """Examples may use `project`, which holds the digits' votes and one run."""
    project = pll_core.Project.create("job", pll_core.load("sample_data/digits/votes.csv"))
    project.run("majority")
    names = {"pll_core": pll_core, "pd": pd, "project": project}
    text = inspect.getdoc(public_objects()[name])
    example = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    assert example.examples
    assert "Parameters\n" in text or "Attributes\n" in text or "Returns\n" in text
    assert doctest.DocTestRunner().run(example).failed == 0


def test_the_python_examples_run(beside_the_samples):
    names = {}
    for page in PAGES:
        for block in blocks(page, "python"):
            exec(block, names)
    assert (len(names["table"]), names["probabilities"].shape) == (500, (300, 10))


def test_the_commands_on_the_samples_run(beside_the_samples):
    for page in PAGES:
        for arguments in commands(page):
            build_parser().parse_args(arguments)
            walked = page.name in ("archive.md", "crowd-job.md", "projects.md")
            if arguments[0] != "app" and (walked or "sample_data" in " ".join(arguments)):
                assert main(arguments) == 0, arguments
    tables = pd.read_csv("labels.csv"), pd.read_excel("final.xlsx"), pd.read_csv("predicted.csv")
    assert [len(table) for table in tables] == [500] * 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_every_setting_is_documented():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    settings = {key for method in METHODS.values() for key in settings_of(method)}
    assert [key for key in settings if f"`{key}" not in manual] == []


@pytest.mark.parametrize(
    "command",
    [
        "app",
        "inspect",
        "run",
        "add",
        "labels",
        "history",
        "rerun",
        "export",
        "predict",
        "compare",
        "benchmark",
    ],
)
def test_every_flag_is_documented(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    flags = set(re.findall(r"--[a-z][a-z-]*[a-z]", capsys.readouterr().out))
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert len(flags) > 1
    assert {flag for flag in flags if flag not in manual} == set()
