"""The column names that people use for each role, in order of preference."""

import re
import unicodedata
from functools import lru_cache

NAMES: dict[str, tuple[str, ...]] = {
    "item": (
        "item", "item_id", "task", "task_id", "subject_id", "sample_id", "example_id",
        "instance_id", "image_id", "object_id", "doc_id", "document_id", "question_id", "id",
        "uuid",
    ),
    "annotator": (
        "annotator", "annotator_id", "worker", "worker_id", "rater", "rater_id", "labeler",
        "labeler_id", "labeller", "labeller_id", "coder", "coder_id", "judge", "performer",
        "user", "user_id", "user_name", "username",
    ),
    "candidates": (
        "candidates", "candidate_labels", "candidate_set", "candidate", "partial_labels",
        "partial_target", "label_set",
    ),
    "label": (
        "label", "labels", "answer", "answers", "vote", "choice", "choices", "tag", "tags",
        "response", "annotation", "category", "class", "rating",
    ),
    "time": (
        "updated_at", "submitted_at", "submitted", "timestamp", "time", "datetime", "created_at",
        "date",
    ),
    "annotation": ("annotation_id", "answer_id", "vote_id", "response_id"),
    "status": ("status", "assignment_status"),
    "count": ("count", "votes", "n_votes", "num_votes"),
    "truth": ("truth", "true_label", "ground_truth", "true_class"),
    "gold": ("gold", "gold_label", "golden"),
    "group": ("group", "group_id"),
    "image": (
        "image", "image_path", "image_file", "image_url", "img", "picture", "photo", "filename",
        "file_name", "file", "path", "url",
    ),
    "text": ("text", "sentence", "content", "document", "body", "review", "caption"),
}  # fmt: skip
MANY_COLUMNS = (
    "features", "labels", "annotators", "annotator_names", "items", "candidates", "box", "metadata",
)  # fmt: skip
ITEM_ROLES = ("features", "image", "text", "group", "truth", "gold", "parent", "box")
ANSWER_ROLES = ("label", "candidates", "annotators", "labels", "items")  # one of these has them
ROLES = tuple(dict.fromkeys((*NAMES, *MANY_COLUMNS, "parent")))
FILE_NAME = "(file name)"  # in the place of the annotator's column, where each has their own file
FEATURE_NAME = re.compile(
    r"(f|x|v|feat|feature|dim|emb|embedding|pc|pixel|px)_?\d+|(feat|feature)_.*"
)
# These mean a picture whatever the cells look like; "file" or "url" could be anything.
PICTURE_NAMES = NAMES["image"][: NAMES["image"].index("filename")]
_CORE = {
    name.replace("_", "")
    for role in ("item", "annotator", "candidates", "label")
    for name in NAMES[role]
}
_TOOL_PREFIX = re.compile(r"(input|output|assignment):(?=[^_])")  # Toloka's
_ALL = {name.replace("_", "") for names in NAMES.values() for name in names}


@lru_cache(maxsize=2**16)
def key(column: str) -> str:
    """A column's name in lower snake case, so that "Item ID" and "itemId" compare equal."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unicodedata.normalize("NFC", column).strip())
    return re.sub(r"[\s_-]+", "_", spaced.casefold())


@lru_cache(maxsize=2**16)
def bare(column: str) -> str:
    """The same without any mark between the words, so that "itemid" is equal too."""
    return key(column).replace("_", "")


def header_score(cells: list[str]) -> int:
    """How much a row looks like a header: 2 for each central name, 1 for each other known one."""
    keys = {key(cell) for cell in cells[:200] + cells[-20:] if len(cell) < 40}
    tools = {found[0] for name in keys if (found := _TOOL_PREFIX.match(name))}
    keys = {name.replace("_", "") for name in keys}
    return len(keys & _CORE) + len(keys & _ALL) + 2 * len(tools)
