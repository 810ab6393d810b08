import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from pll_core.features.encoders import onnx_models
from pll_core.features.encoders.download import EncoderUnavailableError
from pll_core.features.encoders.name_tagger import DEFAULT_TAGGER, NameTagger
from pll_core.readers.captions.find_names import find_names
from pll_core.runtime.errors import InputError

transformers = pytest.importorskip("transformers")


def read_styles():
    rows = [
        line.split("=>")
        for line in (Path(__file__).parent / "styles.txt").read_text("utf-8").splitlines()
        if "=>" in line and not line.startswith("#")
    ]
    return {
        caption.strip(): [
            tuple(part.strip() for part in f"{person}@".split("@")[:2])
            for person in people.split(";")
            if person.strip()
        ]
        for caption, people in rows
    }


STYLES = read_styles()
CATALOGUE = {
    "Thornton, Edith M.; Fry, Carl H.; Wu, Lien": "Edith M. Thornton|Carl H. Fry|Lien Wu",
    "Van der Berg, Pieter (left); De la Cruz, Maria": "Pieter Van der Berg|Maria De la Cruz",
    "Gorse, J., Pym, B. and Tull, C. R.": "J. Gorse|B. Pym|C. R. Tull",
    "Okonkwo, Chinedu (1921-1990) at his desk": "Chinedu Okonkwo",
    "Whitcombe, Mrs. Henry": "Mrs Henry Whitcombe",
    "LAMBERT Sylvie": "Sylvie Lambert",
    "Hobbs, Sutcliffe, Tate and Geary": "Hobbs|Sutcliffe|Tate|Geary",
    "Left to right: Ramadan, Sutton, Geary.": "Ramadan|Sutton|Geary",
    "Richmond, Virginia. Ann Lee in Albany, N.Y.": "Ann Lee",
    "Anna, Peter": "Anna|Peter",
    "Front: Hobbs, Tate": "Hobbs|Tate",
}
LONG = "The hall was full and the speeches were long. " * 70 + "Then Greta Olsen (left) sang."


@pytest.fixture(scope="module")
def found():
    """One call for all tests, since loading the model takes most of the time."""
    try:
        NameTagger(DEFAULT_TAGGER)
    except EncoderUnavailableError as error:
        pytest.skip(f"The tagger cannot be used: {error}")
    captions = [*STYLES, *map(str.lower, STYLES), *CATALOGUE, LONG, "", "Ashby at the fair"]
    mentions, notes = find_names(captions)
    pairs = [[(m.name, m.cue) for m in own] for own in mentions]
    return dict(zip(captions, pairs, strict=True)), notes


@pytest.mark.parametrize("case", [str, str.lower])
def test_the_tagger_reads_all_styles(found, case):
    """Its 8-bit sums differ between processors, which may tip a doubtful word."""
    wrong = {c: found[0][case(c)] for c, people in STYLES.items() if found[0][case(c)] != people}
    assert len(wrong) <= 0.05 * len(STYLES), wrong


def test_a_surname_before_a_comma_is_told_from_a_list_and_a_town(found):
    assert {c: "|".join(name for name, _ in found[0][c]) for c in CATALOGUE} == CATALOGUE


def test_a_lone_pair_is_one_person_unless_another_caption_shows_two(found):
    captions = ["Tanaka, Hiroko", "Lennon, McCartney", "Paul McCartney sings", "Eugene, Oregon"]
    assert [[m.name for m in own] for own in find_names(captions)[0]] == [
        ["Hiroko Tanaka"],
        ["Lennon", "Paul McCartney"],
        ["Paul McCartney"],
        [],
    ]


def test_letters_after_a_name_are_no_part_of_it(found):
    (mentions,), _ = find_names(["Bruce Kerr AO MP (left), Frank Page MC and George HW Bush"])
    assert [(m.name, m.cue) for m in mentions] == [
        ("Bruce Kerr", "left"),
        ("Frank Page", ""),
        ("George HW Bush", ""),
    ]


def test_a_short_name_may_mean_someone_who_is_known_already(found):
    mentions, _ = find_names(["Ashby at the fair"], known=["Zoë Ashby"])
    assert mentions[0][0].name == "Zoë Ashby"


def test_a_name_at_the_end_of_a_long_caption_is_found(found):
    assert found[0][LONG] == [("Greta Olsen", "left")]
    assert found[0][""] == []


def test_a_surname_of_several_people_is_not_guessed(found):
    assert found[0]["Ashby at the fair"] == [("Ashby", "")]
    assert any("several people" in note and '"Ashby"' in note for note in found[1])


def test_a_list_of_the_same_names_reads_all_styles():
    mentions, _ = find_names(list(STYLES), [name for own in STYLES.values() for name, _ in own])
    assert [[(m.name, m.cue) for m in own] for own in mentions] == list(STYLES.values())


@pytest.fixture
def small_tagger(tmp_path):
    transformers.set_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "Ann", "Lee", "sings"]
    config = transformers.BertConfig(
        vocab_size=len(words),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        initializer_range=0.2,
        id2label={0: "O", 1: "B-PERSON", 2: "I-PERSON"},
    )
    transformers.BertForTokenClassification(config).save_pretrained(folder := tmp_path / "tagger")
    (folder / "vocab.txt").write_text("\n".join(words))
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    return folder


def test_onnx_agrees_with_pytorch_and_the_cache_with_both(small_tagger, monkeypatch):
    texts = ["Ann Lee sings", "Lee " * 500]
    quick = NameTagger(str(small_tagger))(texts)
    with monkeypatch.context() as patch:
        patch.setattr(NameTagger, "_load", None)
        assert all(map(np.array_equal, NameTagger(str(small_tagger))(texts), quick))
    monkeypatch.setattr(onnx_models, "missing_packages", lambda: ["onnx"])
    full = NameTagger(str(small_tagger))(texts)
    assert quick[0][:, :2].tolist() == [[0, 3], [4, 7], [8, 13]]
    assert len(quick[1]) == 500
    assert np.concatenate(quick) == pytest.approx(np.concatenate(full), abs=0.03)


def test_a_model_without_people_or_weights_is_refused(small_tagger):
    broken = shutil.copytree(small_tagger, small_tagger.with_name("broken"))
    (broken / "model.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match=r"could not be loaded.*list of the names"):
        find_names(["Ann Lee"], tagger=str(broken))
    (small_tagger / "config.json").write_text(json.dumps({"id2label": {"0": "POSITIVE"}}))
    with pytest.raises(InputError, match="no class for people"):
        find_names(["Ann Lee"], tagger=str(small_tagger))
