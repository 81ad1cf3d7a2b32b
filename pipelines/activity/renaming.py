"""Telling which state of edited rules carries on which earlier one, so that what refers to it can follow."""

from learnmap.pipelines.activity.rules import RuleSet


def forerunners(before: RuleSet, after: RuleSet) -> dict[str, str]:
    """Returns, for each label that is new, the label that its first known rule had before."""
    found = {after.default: before.default}
    for rule in reversed(after.rules):
        alike = [old for old in before.rules if old.reason == rule.reason] or [
            old for old in before.rules if (old.pattern, old.counts) == (rule.pattern, rule.counts)
        ]
        if alike:
            found[rule.label] = alike[0].label
    return {new: old for new, old in found.items() if new not in before.labels}


def renamed_states(before: RuleSet, after: RuleSet) -> dict[str, str]:
    """Returns the new name of each state that is gone, unless it was split into several."""
    earlier = forerunners(before, after)
    heirs = list(earlier.values())
    return {old: new for new, old in earlier.items() if old not in after.labels and heirs.count(old) == 1}
