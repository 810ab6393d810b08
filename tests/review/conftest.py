from contextlib import closing

import pytest
from support import crowd

from pll_core.project.store import Project
from pll_core.project.workbench import Workbench
from pll_core.result import Recipe


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """A project with one run of auto. Tests update the model themselves."""
    monkeypatch.setattr(Workbench, "learn_soon", lambda self, run: None)
    project = Project.create(
        tmp_path / "job", "Job", crowd([0.8, 0.6, 0.5], n=200, votes=2, spread=1.1)
    )
    with closing(Workbench(project)) as bench:
        bench.add_run(Recipe())
        yield bench
