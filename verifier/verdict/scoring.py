"""The learned model: how likely a note is to present a vanished thing as existing today.

model.json holds weights of terms and small decision trees. benchmarks/verdicts/train.py writes it.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from verifier.verdict.wording import Features


class Node(msgspec.Struct, array_like=True, frozen=True, gc=False):
    value: float  # the log-odds that it adds, on average over the cases that come here
    feature: str = ""  # none in a leaf
    limit: float = 0.0
    at_most: Node | None = None
    above: Node | None = None


class Score(NamedTuple):
    probability: float
    by_topic: Mapping[str, float]  # what each added to the log-odds


class Model(msgspec.Struct, frozen=True):
    weights: dict[str, float]
    bias: float
    trees: list[Node]

    def score(self, topics: Mapping[str, Features]) -> Score:
        known = {name: (topic, x) for topic, each in topics.items() for name, x in each.items()}
        odds, by_topic = self.bias, defaultdict[str, float](float)
        for node in self.trees:
            while node.at_most and node.above:
                topic, value = known[node.feature]
                child = node.at_most if value <= node.limit else node.above
                by_topic[topic] += child.value - node.value
                node = child
            odds += node.value
        return Score(round(1 / (1 + math.exp(-odds)), 2), by_topic)


@cache
def model() -> Model:
    return msgspec.json.decode(Path(__file__).with_name("model.json").read_bytes(), type=Model)
