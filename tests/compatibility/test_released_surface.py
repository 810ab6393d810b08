"""A program that was written against release 31a56db keeps working.

The files in `fixtures/release` were recorded from that release. Later releases may add to them.
"""

import io
import json

import pandas as pd
import pytest
import surface
from support import ROOT, SAMPLES

import pll_core
from pll_core.cli.main import main

RELEASE = ROOT / "tests" / "fixtures" / "release"
RECORDED = json.loads((RELEASE / "surface.json").read_text("utf-8"))
COLUMNS = [
    "item", "label", "confidence", "decided_by", "candidates", "runner_up", "flags", "reason",
]  # fmt: skip
JOBS = {
    "points": ["points/candidates.csv"],
    "digits": ["digits/votes.csv", "--items", "digits/items.csv"],
    "faces": [
        *("faces/captions.csv", "--items", "faces/pictures.zip"),
        *("--image-encoder", "builtin", "--distinct-groups"),
    ],
}
LABELS = pd.read_csv(RELEASE / "labels.csv.gz", dtype={"label": str}).groupby(["job", "method"])


@pytest.fixture
def printed(capsys, monkeypatch):
    monkeypatch.chdir(SAMPLES)

    def run(*arguments):
        assert main(list(map(str, arguments))) == 0
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("command", RECORDED["commands"])
def test_every_flag_is_still_taken(command):
    released, present = RECORDED["commands"][command], surface.commands()[command]
    for name, was in released.items():
        now = present[name]
        assert now["action"] == was["action"], name
        assert now["nargs"] == was["nargs"] or (was["nargs"], now["nargs"]) == ("+", "*"), name
        assert was["required"] or (not now["required"] and now["default"] == was["default"]), name
        assert set(was["choices"]) <= set(now["choices"]), name
    assert not any(present[name]["required"] for name in present.keys() - released.keys())


@pytest.mark.parametrize("name", RECORDED["signatures"])
def test_every_call_still_binds_alike(name):
    released, present = RECORDED["signatures"][name], surface.signatures()[name]
    defaults = {(parameter, kind): default for parameter, kind, default in present}
    for parameter, kind, default in released:
        assert default in ("required", defaults.pop((parameter, kind))), parameter
    assert "required" not in [d for (_, kind), d in defaults.items() if not kind.startswith("VAR")]
    positional = [entry[0] for entry in released if entry[1] == "POSITIONAL_OR_KEYWORD"]
    assert [entry[0] for entry in present[: len(positional)]] == positional


@pytest.mark.parametrize("method", RECORDED["settings"])
def test_every_setting_keeps_its_name_and_default(method):
    assert RECORDED["settings"][method].items() <= surface.settings()[method].items()


def test_the_documented_attributes_keep_their_types():
    dataset = pll_core.load(SAMPLES / "digits/votes.csv", items=SAMPLES / "digits/items.csv")
    assert {type(dataset.items), type(dataset.labels), type(dataset.annotators)} == {tuple}
    assert (dataset.candidates.dtype, dataset.candidates.shape) == (bool, (500, 10))
    assert (dataset.features.shape, "long votes" in str(dataset.receipt)) == ((500, 64), True)
    result = pll_core.disambiguate(dataset, "pl-le", exclude=["sim-12"])
    assert (type(result.labels), type(result.labels[0])) == (list, str)
    assert (type(result.notes), type(result.history), result.accuracy) == (list, list, None)
    matrices = result.distributions, result.influence, result.generalized_distributions
    assert [(type(m), m.shape) for m in matrices] == [(type(dataset.candidates), (500, 10))] * 3
    assert (result.confidence.shape, result.label_impacts) == ((500,), None)
    assert list(result.to_frame(probabilities=True)) == [*COLUMNS, *(f"p:{n}" for n in range(10))]
    assert issubclass(pll_core.InputError, ValueError)


def test_tables_begin_with_the_released_columns(printed, tmp_path):
    chances = ["p:east", "p:north", "p:south", "p:west"]
    for command, columns in (
        (["run", *JOBS["points"], "--project", tmp_path / "p"], COLUMNS),
        (["export", tmp_path / "p"], COLUMNS),
        (["predict", tmp_path / "p", *JOBS["points"]], COLUMNS[:3]),
    ):
        header = printed(*command, "--probabilities").splitlines()[0].split(",")
        assert header[: len(columns) + 4] == columns + chances


def test_json_output_keeps_its_keys(printed):
    inspected = json.loads(printed("inspect", *JOBS["points"], "--json"))
    compared = json.loads(
        printed("compare", *JOBS["points"], "--method", "pl-knn", "--folds", 2, "--json")
    )
    objects = inspected, inspected["files"][0], compared, compared["methods"][0]
    for keys, found in zip(RECORDED["json keys"].values(), objects, strict=True):
        assert set(keys) <= found.keys()


@pytest.mark.parametrize(("job", "method"), LABELS.groups)
def test_the_samples_get_the_same_labels(job, method, printed):
    """Another processor rounds differently, which may turn a label that was nearly a tie."""
    released = LABELS.get_group((job, method)).reset_index()
    table = pd.read_csv(io.StringIO(printed("run", *JOBS[job], "--method", method)), dtype=str)
    assert table["item"].tolist() == released["item"].tolist()
    turned = table["label"] != released["label"]
    if (job, method) == ("digits", "auto"):  # its model of votes is another than the release's
        truth = pd.read_csv(SAMPLES / "digits" / "truth.csv", dtype=str).set_index("item")["label"]
        right = [(each["label"] == each["item"].map(truth)).mean() for each in (table, released)]
        assert right[0] >= right[1]
        assert turned.mean() < 0.03
        return
    assert turned.mean() < 0.01
    assert (released["confidence"][turned] < 0.6).all()
    confidence = table["confidence"].astype(float)
    if method in ("pl-le", "pll-if-svm"):  # the release did not calibrate their confidence
        assert confidence.corr(released["confidence"], method="spearman") > 0.98
        return
    assert (confidence - released["confidence"]).abs().mean() < 0.005
