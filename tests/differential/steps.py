"""Transform text, taken apart for the libraries that are its references."""

import ast

import numpy as np


def plain_steps(text):
    """The name and the arguments of each step."""

    def value(node):
        return node.id if isinstance(node, ast.Name) else ast.literal_eval(node)

    calls = [ast.parse(call.strip(), mode="eval").body for call in text.split("|") if call]
    return [(call.func.id, {k.arg: value(k.value) for k in call.keywords}) for call in calls]


def assert_same_distribution(ours, theirs):
    """Kolmogorov and Smirnov's test on each column, at a level of about one in a million."""
    for a, b in zip(np.sort(ours, axis=0).T, np.sort(theirs, axis=0).T, strict=True):
        points = np.concatenate([a, b])
        shares = [np.searchsorted(side, points, "right") / len(side) for side in (a, b)]
        assert np.abs(shares[0] - shares[1]).max() < 2.7 * np.sqrt(1 / len(a) + 1 / len(b))
