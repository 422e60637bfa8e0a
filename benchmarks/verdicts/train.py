"""Rebuilds verifier/verdict/model.json from the labels and from history, and prints its figures.

    python benchmarks/verdicts/train.py --clones DIR --work DIR

Needs the `train` extra. The figures are cross-validated by owner; the test split is not read.
"""

import argparse
import hashlib
import json
import math
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import lightgbm
import numpy
from examples import closest, labels_by_repository
from mine import Sentence, mined
from observe import DATINGS, observed_notes
from repositories import checkout, pinned
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from verifier.model import Stance
from verifier.verdict import features
from verifier.verdict.features import NoteFeatures, Vocabulary, features_of

MODEL = Path(features.__file__).with_name("model.json")
FOLDS = 5
OWNERS_A_TERM = 5  # a word that fewer use is one project's own
LABEL_OVER_MINED = 4
TREES = {
    "objective": "binary",
    "num_iterations": 160,
    "learning_rate": 0.06,
    "num_leaves": 8,
    "min_data_in_leaf": 60,
    "feature_fraction": 0.35,
    "lambda_l2": 20,
    "use_missing": False,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}
# Whatever a sample happens to show, these can only speak for an alarm, or against one.
FOR = """lead known_lead age_when_written clause_lean setting_lean nearby_lean note_lean firm
lowest_lean_of_name stance_current others_held_when_written distinctive is_instructions""".split()
AGAINST = """cue_points_at_it cue_excuses stance_history others_recounted nearby_recounted
successor_in_note successor_in_passage unknown_words occasions past_tense tasks is_diary
named_after_work_item names_an_occasion namesake_left written_with_the_change""".split()


class Example(NamedTuple):
    label: object
    dating: str
    note: object  # an ObservedNote
    position: tuple | None  # of the vanished reference; None if the product sees no such thing

    @property
    def is_stale(self):
        return self.label.label == "stale"


def fold_of(owner):
    return hashlib.sha256(owner.encode()).digest()[0] % FOLDS


def examples_of(labels, notes):
    for dating in DATINGS:
        by_file = {each.note.file: each for each in notes[dating]}
        for label in labels:
            if label.label != "unclear" and (note := by_file.get(label.file)):
                cases = NoteFeatures(note, Vocabulary({}, {})).cases
                claims = [(*key, len(case.claim.text), key) for key, case in cases.items()]
                yield Example(label, dating, note, closest(label, claims))


def labelled_sentences(examples):
    for each in examples:
        if each.dating == "git" and each.position and each.label.label != "fresh":
            case = NoteFeatures(each.note, Vocabulary({}, {})).cases[each.position]
            sentence = Sentence(each.is_stale, case.clause, case.setting)
            yield each.label.owner, sentence, LABEL_OVER_MINED


def learn_vocabulary(sentences):
    """`sentences` are (owner, Sentence, weight). Both labels weigh the same in all."""
    labels = numpy.array([sentence.is_current for _, sentence, _ in sentences])
    per_owner = Counter((owner, s.is_current, weight) for owner, s, weight in sentences)
    weights = numpy.array([w * min(1, 40 / per_owner[o, s.is_current, w]) for o, s, w in sentences])
    weights[~labels] *= weights[labels].sum() / weights[~labels].sum()
    tables = []
    for part in ("clause", "setting"):
        terms = [getattr(sentence, part) for _, sentence, _ in sentences]
        users = defaultdict(set)
        for (owner, _, _), each in zip(sentences, terms, strict=True):
            for term in each:
                users[term].add(owner)
        common = {term for term, owners in users.items() if len(owners) >= OWNERS_A_TERM}
        rows = [dict.fromkeys(each & common, 1 / math.sqrt(len(each) or 1)) for each in terms]
        columns = DictVectorizer()
        fitted = LogisticRegression(C=1.0 if part == "clause" else 0.3, max_iter=300)
        fitted.fit(columns.fit_transform(rows), labels, sample_weight=weights)
        tables.append(dict(zip(columns.feature_names_, fitted.coef_[0].round(2).tolist())))
    return Vocabulary(*tables)


def in_an_unknown_language(note, vocabulary):
    """The same note as if none of its words were known, to teach how far the rest carries."""
    unread = {"stance": Stance.CURRENT, "cue": "", "pointed": False, "excused": False}
    observed = [each._replace(claim=replace(each.claim, **unread)) for each in note.observed]
    signs = ({t: w for t, w in table.items() if not t[-1].isalpha()} for table in vocabulary)
    return NoteFeatures(replace(note, observed=observed), Vocabulary(*signs))


def rows_of(examples, vocabulary, unknown=False):
    notes = {}
    for each in examples:
        if id(each.note) not in notes:
            read = in_an_unknown_language if unknown else NoteFeatures
            notes[id(each.note)] = read(each.note, vocabulary)
        topics = features_of(notes[id(each.note)].cases[each.position])
        row = {name: value for topic in topics.values() for name, value in topic.items()}
        yield row | {"past_tense": 0} if unknown else row
