"""Why an item got its label, in words."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pll_core.result import Result

_FLAG_REASONS = {
    "gold": "It was given as a known label.",
    "reviewed": "A reviewer chose it.",
    "no evidence": "It has no annotation, and no features that could stand in.",
    "no annotation": "It has no annotation; the label is predicted from its features.",
    "tie": "The evidence is level, so the label was drawn by lot.",
}


def reason(result: "Result", row: int) -> str:
    for flag, sentence in _FLAG_REASONS.items():
        if result.flags[flag][row]:
            return sentence
    label, rival = result.fit.labels[row], result.runner_up[row]
    votes = result.dataset.votes[row]
    if result.dataset.answers is None:
        if rival < 0 or votes.sum() == 1:
            return (
                "It is the only candidate left." if votes.sum() > 1 else "It is the only candidate."
            )
        opening = f"It is one of {votes.sum():.0f} candidates."
    else:
        own, given = f"{votes[label]:.0f}", f"{result.answer_counts[row]:.0f}"
        share = "the only vote" if given == "1" else f"{own} of {given} votes"
        opening = f"It has {share}." if votes[label] else "No vote names it."
    return opening if rival < 0 else f"{opening} {_contest(result, row, label, rival)}".strip()


def _contest(result: "Result", row: int, label: int, rival: int) -> str:
    """What decided between the label and its runner-up."""
    other, votes = f'"{result.dataset.labels[rival]}"', result.dataset.votes[row]
    ours, theirs = result.influence[row, [label, rival]]
    if result.distributions[row, label] < result.distributions[row, rival]:
        return f"{other} went to another item of its group."
    if result.recipe.settings.get("rule") == "max-impact":
        return f"It has a larger label impact than {other}."
    by_features = bool(result.fit.model["uses_features"])
    scores = f"influence {ours:+.2f} against {theirs:+.2f}"
    if by_features and ours > theirs:
        return f"Similar items favour it over {other} ({scores})."
    if votes[label] > votes[rival]:
        return (
            f"That outweighs similar items, which favour {other} ({scores})." if by_features else ""
        )
    if result.recipe.distinct_groups:
        grounds = "the rest of the job, its group included"
    elif result.dataset.answers is not None:
        grounds = "its voters' records and how common each label is"
    else:
        grounds = "how often each label is a false candidate"
    if by_features:
        return f"Similar items lean to {other} ({scores}), but it wins given {grounds}."
    return f"It beats {other}, given {grounds}."
