"""The three stages of the model: weights of terms, trees on wording, and trees on the evidence.

Each stage learns from what the one before says about owners that it has not seen, or it would trust
that stage too much.
"""

import hashlib
import math
from collections import Counter, defaultdict
from typing import NamedTuple

import lightgbm
import numpy
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

FOLDS = 5
OWNERS_A_TERM = 6  # a word that fewer use is one project's own
COMMON = {
    "objective": "binary",
    "use_missing": False,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
    "feature_fraction": 0.5,
    "learning_rate": 0.06,
}
WORDING_TREES = {"num_iterations": 90, "num_leaves": 8, "min_data_in_leaf": 80, "lambda_l2": 20}
EVIDENCE_TREES = {"num_iterations": 90, "num_leaves": 5, "min_data_in_leaf": 120, "lambda_l2": 30}
# Whatever a sample happens to show, these can only speak for an alarm, or against one.
FOR = """lead known_lead age_when_written lean clause_lean setting_lean note_lean nearby_lean
held_when_written
lowest_lean_of_name stance_current others_held_when_written distinctive is_instructions form_marked
form_tree name_parts name_length""".split()
AGAINST = """cue_excuses stance_history stance_plan stance_example others_recounted nearby_recounted
successor_in_note successor_in_passage unknown_words occasions past_tense tasks is_diary
named_after_work_item names_an_occasion namesake_left written_with_the_change form_quoted
was_used was_quoted was_in_sample was_prose""".split()


class Rows(NamedTuple):
    features: list[dict]
    labels: numpy.ndarray
    weights: numpy.ndarray
    folds: numpy.ndarray


def fold_of(owner):
    return hashlib.sha256(owner.encode()).digest()[0] % FOLDS


def evened(groups, most):
    """Weights by which no group counts for more than `most` rows, since its rows are all alike."""
    sizes = Counter(groups)
    return numpy.array([min(1, most / sizes[group]) for group in groups])


def learn_weights(owners, term_groups, labels, weights, strength=1.0):
    """One table of weights a fold, learned without it, and then one learned from all."""
    users = defaultdict(set)
    for owner, groups in zip(owners, term_groups, strict=True):
        for term in set().union(*groups):
            users[term].add(owner)
    common = {term for term, each in users.items() if len(each) >= OWNERS_A_TERM}
    columns = DictVectorizer()
    table = columns.fit_transform(
        {term: 1 / math.sqrt(len(terms)) for terms in groups for term in terms & common}
        for groups in term_groups
    )
    folds = numpy.array(list(map(fold_of, owners)))
    for fold in range(FOLDS + 1):
        own = folds != fold
        line = LogisticRegression(C=strength, solver="liblinear", random_state=0)
        line.fit(table[own], labels[own], sample_weight=weights[own])
        learned = zip(columns.feature_names_, line.coef_[0].round(2).tolist(), strict=True)
        # A sentence's word stays even without weight: it shows that the language is known.
        yield {t: w for t, w in learned if abs(w) >= 0.05 or t.startswith("sentence:")}


def as_table(features, names):
    return numpy.array([[row[name] for name in names] for row in features], dtype=float)


def learn_trees(rows, settings, start=None):
    """One set of trees a fold, learned without it, and then one learned from all."""
    names = list(rows.features[0])
    table = as_table(rows.features, names)
    directions = [(name in FOR) - (name in AGAINST) for name in names]
    for fold in range(FOLDS + 1):
        own = rows.folds != fold
        data = lightgbm.Dataset(table[own], rows.labels[own], feature_name=names)
        data.set_weight(rows.weights[own]).set_init_score(None if start is None else start[own])
        yield lightgbm.train({**COMMON, **settings, "monotone_constraints": directions}, data)


def unseen_odds(forests, rows):
    """The log-odds of each row, by the trees that never saw its owner."""
    table, odds = as_table(rows.features, forests[0].feature_name()), numpy.zeros(len(rows.labels))
    for fold in range(FOLDS):
        odds[rows.folds == fold] = forests[fold].predict(table[rows.folds == fold], raw_score=True)
    return odds


def as_nodes(forest, scale):
    dump = forest.dump_model()

    def node(tree):
        if "leaf_value" in tree:
            return [round(tree["leaf_value"] * scale, 3)]
        name, limit = dump["feature_names"][tree["split_feature"]], round(tree["threshold"], 4)
        branches = (node(tree[side]) for side in ("left_child", "right_child"))
        return [round(tree["internal_value"] * scale, 3), name, limit, *branches]

    return [node(tree["tree_structure"]) for tree in dump["tree_info"]]
