import random

import pytest

from pll_core.readers.captions.find_names import find_names
from pll_core.readers.captions.name_list import read_name_list
from pll_core.readers.tables.source import Source
from pll_core.runtime.errors import InputError

LIST = [
    "Robert Lee|Bob Lee|Grandpa",
    "Smith, John",
    "Mary Smith",
    "José Núñez",
    "Ruud van der Velde",
    "Ann K. Brown",
    "May Chen",
    "王小明",
    "King, Martin L., Jr., 1929-1968",
    "fox",
]


@pytest.mark.parametrize(
    ("caption", "names"),
    [
        ("Grandpa and BOB LEE's dog", ["Robert Lee"]),
        ("John and Mary Smith", ["Smith, John", "Mary Smith"]),
        ("jose nunez at home", ["José Núñez"]),
        ("Coach Van der Velde waves", ["Ruud van der Velde"]),
        ("Ann Brown with Robert E. Lee", ["Ann K. Brown", "Robert Lee"]),
        ("Ann T. Brown and Peter Chen", []),
        ("A brown dog in May 1970", []),
        ("M. Smith and May", ["Mary Smith", "May Chen"]),
        ("Mary Smith speaks. Smith won.", ["Mary Smith"]),
        ("Smith speaks.", []),
        ("At the Robert Lee Memorial Bridge. Photo: Mary Smith and May Chen", []),
        ("Photo: Mary Smith opens the fair", ["Mary Smith"]),
        ("Smith, John; Lee, Robert", ["Smith, John", "Robert Lee"]),
        ("Chen, Peter", []),
        ("Mrs. Lee and Mrs. Robert Lee", []),
        ("Martin King speaks", ["King, Martin L., Jr., 1929-1968"]),
        ("Two foxes", ["fox"]),
        ("图为王小明在北京", ["王小明"]),
    ],
)
def test_listed_names(caption, names):
    (mentions,), _ = find_names([caption], LIST)
    assert [mention.name for mention in mentions] == names


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("n.txt", "Zoë Lee | Zo | Mum\r\n\r\nBo Diaz\r\nbo diaz"),
        ("n.txt", "Name\nZoë Lee; Zo; Mum\nBo Diaz\n"),
        ("n.csv", 'id,Name,Aliases\n1,Zoë Lee,"Zo, Mum"\n2,Bo Diaz,\n'),
        ("n.csv", "First name;Surname;Nickname;Alias\nZoë;Lee;Zo;Mum\nBo;Diaz;;\n"),
        ("n.csv", "name\taka\nZoë Lee\tZo|Mum\nBo Diaz\t\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_of_names(name, content, encoding):
    assert read_name_list(Source.of(name, content.encode(encoding))) == [
        "Zoë Lee|Zo|Mum",
        "Bo Diaz",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [("Lee,Ann\nDiaz,Bo\n", 'header "name"'), ("name,aliases\n,x\n", "holds no names")],
)
def test_unclear_files_are_refused(content, message):
    with pytest.raises(InputError, match=message):
        read_name_list(Source.of("n.csv", content.encode()))


def test_a_list_needs_no_header_but_a_line_for_each_person():
    assert read_name_list(Source.of("n.csv", b"Ann Lee\nBo Diaz\n")) == ["Ann Lee", "Bo Diaz"]
    for mark in (b", ", b"; "):
        with pytest.raises(InputError, match=r"line 1: .* several people"):
            read_name_list(Source.of("n.txt", mark.join([b"Ann Lee", b"Bo Diaz", b"Cy Wu"])))


def test_any_text_is_read_and_its_order_does_not_matter():
    pieces = [
        *LIST,
        *[
            "from left",
            "(R)",
            ", ",
            ". ",
            " and ",
            "back row:",
            "not pictured",
            "Mr. and Mrs. ",
            "?",
            "Photo by",
            "'s",
            "(",
            ")",
        ],
        *["\n", "ß", "İ", "Smith", "John", "2nd", "row", " ", " ", "/", "Jr.", "²", "-"],
    ]
    rng = random.Random(0)
    captions = [rng.choice(["", " "]).join(rng.choices(pieces, k=9)) for _ in range(1500)]
    mentions, notes = find_names(captions, LIST)
    assert (mentions[::-1], notes) == find_names(captions[::-1], LIST[::-1])
    assert {m.name for own in mentions for m in own} == {n.split("|")[0] for n in LIST}
