import subprocess
import sys

import pytest
from support import SAMPLES as FOLDER

from pll_core import disambiguate
from pll_core.readers.samples import SAMPLES


def test_the_script_makes_the_committed_tables(tmp_path):
    subprocess.run([sys.executable, FOLDER / "make_samples.py", tmp_path], check=True)
    tables = list(tmp_path.glob("*/*.csv"))
    assert len(tables) == 10
    for table in tables:
        assert table.read_text() == (FOLDER / table.relative_to(tmp_path)).read_text()


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_each_sample_is_solvable_but_leaves_doubt(sample):
    dataset = sample.load()
    result = disambiguate(dataset)
    assert disambiguate(dataset, "majority").accuracy + 0.1 < result.accuracy < 0.99
    assert (result.confidence < 0.8).sum() >= 10
    assert "simulated" in dataset.receipt.notes[0]
