import nbformat
import pandas as pd
from nbclient import NotebookClient
from support import ROOT

NOTEBOOK = ROOT / "examples" / "reviewed_labels.ipynb"


def test_the_notebook_is_kept_without_outputs():
    code = [cell for cell in nbformat.read(NOTEBOOK, 4).cells if cell.cell_type == "code"]
    assert code
    assert not any(cell.outputs or cell.execution_count for cell in code)


def test_the_notebook_goes_from_frames_to_reviewed_labels_with_its_plots(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(NOTEBOOK, 4)
    notebook.cells.append(nbformat.v4.new_code_cell("print(*scores.values())"))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("application/vnd.plotly.v1+json" in each.get("data", {}) for each in outputs) == 4
    assert [each.text for each in outputs if each.get("name") == "stderr"] == []
    vote, model, reviewed = map(float, outputs[-1].text.split())
    assert vote < model < reviewed
    table = pd.read_csv(next(tmp_path.glob("*/labels.csv")))
    assert table["decided_by"].value_counts().to_dict() == {"model": 570, "simulated reviewer": 30}
