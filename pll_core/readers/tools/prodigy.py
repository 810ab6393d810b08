"""Prodigy's JSON Lines."""

from pll_core.readers.records.file_content import FileContent, ReadOptions, drop_reason
from pll_core.readers.records.raw_answers import RawAnswer
from pll_core.readers.tables.cells import names_in, one_cell
from pll_core.readers.tables.table import Table
from pll_core.readers.tools.shared import choose, columns_of, finish, own_ids, record

TOOL = "Prodigy"
UNNAMED = "(default session)"
_ACCEPTED = "(accepted labels)"


def matches(table: Table) -> bool:
    return "_input_hash" in map(str.casefold, table.columns) or bool(
        table.find("accept") and table.find("answer") and table.find("options")
    )


def read(table: Table, options: ReadOptions) -> FileContent:
    ids, id_column = own_ids(table, options, "_input_hash")
    chosen = table.find("accept", "label")
    if chosen is None:
        choose(table, options, [], {"spans": "spans or relations"})
    annotators, sessions = table.text_of_first("_annotator_id"), table.text_of_first("_session_id")
    times, verdicts = table.text_of_first("_timestamp"), table.text_of_first("answer")
    answers = [
        RawAnswer(
            ids[row],
            annotators[row] or sessions[row] or UNNAMED,
            one_cell(cell),
            row,
            times[row],
            dropped=drop_reason(verdicts[row]),
        )
        for row, cell in enumerate(table.text(chosen))
    ]
    question, questions = None, list[str]()
    if table.find("accept") is None:
        question, questions = _binary_question(table, options, answers)
        answers = [_binary_answer(answer, question) for answer in answers]
    content = columns_of(table, table.nested(table.find("meta")))
    content |= {name: table.text_of_first(name) for name in ("text", "image") if table.find(name)}
    if table.find("path"):  # the image itself is then a data URL
        content["image"] = table.text_of_first("path")
    roles = {
        "item": [id_column or "(position)"],
        "annotator": ["_session_id"],
        "label": [chosen or ""],
    }
    parsed = finish(
        table,
        options,
        TOOL,
        ids=ids,
        answers=answers,
        content=content,
        roles=roles,
        question=question,
        questions=questions,
    )
    if table.find("versions"):
        parsed.notes.append(
            f"{table.name} is a review, so it gives only the reviewers' answers. For everyone's "
            "votes, export the dataset that was reviewed."
        )
    for row, offered in enumerate(table.nested(table.find("options"))):
        with record(table, row, TOOL):
            if names := names_in([option["id"] for option in offered or ()]):
                parsed.offered.setdefault(ids[row], set()).update(names)
    return parsed


def _binary_question(
    table: Table, options: ReadOptions, answers: list[RawAnswer]
) -> tuple[str, list[str]]:
    """Where people accept or reject a suggested label, each label is a question of yes or no.

    The labels that a person accepts are one answer instead, if that leaves no rejection unheard.
    """
    labels = list({label: None for answer in answers for label in answer.labels})
    accepting = {(answer.item, answer.annotator) for answer in answers if not answer.dropped}
    rejecting = {(a.item, a.annotator) for a in answers if a.dropped == "rejected"}
    questions = [*labels, *[_ACCEPTED] * (len(labels) != 1)]
    if len(labels) != 1 and options.question is None and rejecting <= accepting:
        return _ACCEPTED, questions
    wordings = {label: f"{label}, yes or no" for label in labels}
    wordings[_ACCEPTED] = "the labels that each person accepted; rejections are left out"
    return choose(table, options, questions, {}, wordings), questions


def _binary_answer(answer: RawAnswer, question: str) -> RawAnswer:
    if question == _ACCEPTED:
        return answer._replace(time="")  # the labels build a set, so none is superseded
    if question not in answer.labels:
        return answer._replace(dropped="another question")
    if answer.dropped == "rejected":
        return answer._replace(labels=(f"not {question}",), dropped="")
    return answer
