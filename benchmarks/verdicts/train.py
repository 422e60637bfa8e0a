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
ROWS_AN_OWNER = 25
UNKNOWN_LANGUAGE = 0.15  # the weight of each example once its words are hidden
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
        learned = fitted.coef_[0].round(2).tolist()
        tables.append(dict(zip(columns.feature_names_, learned, strict=True)))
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


def fit_trees(rows, labels, weights):
    names = list(rows[0])
    assert {*FOR, *AGAINST} <= set(names)
    directions = [(name in FOR) - (name in AGAINST) for name in names]
    data = lightgbm.Dataset(as_table(rows), labels, weight=weights, feature_name=names)
    return lightgbm.train({**TREES, "monotone_constraints": directions}, data)


def as_table(rows):
    return numpy.array([list(row.values()) for row in rows], dtype=float)


def weights_of(examples):
    """No repository outweighs a few dozen rows, since its notes are all alike."""
    sizes = Counter(each.label.repo for each in examples if each.dating == "git")
    return numpy.array([min(1, ROWS_AN_OWNER / max(1, sizes[e.label.repo])) for e in examples])


def described(examples, sentences):
    """Each example with its features, as written and in an unknown language. The words are
    weighed without its own fold, or the trees would trust them too much."""
    for fold in range(FOLDS):
        vocabulary = learn_vocabulary([row for row in sentences if fold_of(row[0]) != fold])
        own = [each for each in examples if fold_of(each.label.owner) == fold]
        rows = (rows_of(own, vocabulary, unknown) for unknown in (False, True))
        yield from zip(own, *rows, strict=True)


def learn(table):
    examples, rows, unread = zip(*table, strict=True)
    weights = weights_of(examples)
    labels = [each.is_stale for each in examples]
    return fit_trees(rows + unread, labels * 2, [*weights, *weights * UNKNOWN_LANGUAGE])


def cross_validate(table):
    """The log-odds of each example, from trees that never saw its owner."""
    folds = numpy.array([fold_of(row[0].label.owner) for row in table])
    odds = numpy.zeros(len(table))
    for fold in range(FOLDS):
        trees = learn([row for row, own in zip(table, folds, strict=True) if own != fold])
        rows = [row[1] for row, own in zip(table, folds, strict=True) if own == fold]
        odds[folds == fold] = trees.predict(as_table(rows), raw_score=True)
    return odds


def as_node(tree, names, scale):
    if "leaf_value" in tree:
        return [round(tree["leaf_value"] * scale, 4)]
    branches = (as_node(tree[side], names, scale) for side in ("left_child", "right_child"))
    value, limit = round(tree["internal_value"] * scale, 4), round(tree["threshold"], 5)
    return [value, names[tree["split_feature"]], limit, *branches]


def write_model(vocabulary, trees, scale, bias):
    dump = trees.dump_model()
    nodes = [as_node(t["tree_structure"], dump["feature_names"], scale) for t in dump["tree_info"]]
    parts = {**vocabulary._asdict(), "bias": round(bias, 4), "trees": nodes}
    MODEL.write_text(json.dumps(parts, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8")


def print_figures(everything, scored):
    """`scored` are (Example, probability)."""
    for dating in DATINGS:
        rot = sum(e.is_stale and e.label.once_held for e in everything if e.dating == dating)
        own = [(each, p) for each, p in scored if each.dating == dating]
        print(
            f"{dating}: {rot} stale once held, {sum(e.is_stale for e, _ in own)} scored"
        )
        for least in (0.3, 0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.9):
            alarms = [each.is_stale for each, p in own if p >= least]
            precision, recall = sum(alarms) / max(1, len(alarms)), sum(alarms) / rot
            print(f"  from {least:.2f}: precision {precision:.1%}, recall {recall:.1%}")


def rebuild(everything, sentences):
    examples = [each for each in everything if each.position and not is_settled(each)]
    table = list(described(examples, sentences))
    odds, labels = cross_validate(table), [row[0].is_stale for row in table]
    line = LogisticRegression(C=100).fit(odds[:, None], labels, weights_of([r[0] for r in table]))
    chances = line.predict_proba(odds[:, None])[:, 1]
    print_figures(everything, [(row[0], p) for row, p in zip(table, chances, strict=True)])
    write_model(learn_vocabulary(sentences), learn(table), line.coef_[0, 0], line.intercept_[0])
    return table, chances


def is_settled(example):
    """By a cue about this very reference, so that the model is never asked."""
    claim = NoteFeatures(example.note, Vocabulary({}, {})).cases[example.position].claim
    return claim.pointed and claim.stance is not Stance.DOUBTFUL


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, required=True, help="folder of OWNER+NAME clones")
    parser.add_argument("--work", type=Path, required=True, help="for checkouts and observations")
    args = parser.parse_args()
    labels = labels_by_repository(("corpus", "train", "dev"))
    examples, sentences = [], []
    for row in pinned(("train", "dev")):
        tree = checkout(row, args.clones.resolve(), args.work.resolve() / "trees")
        owner = row.repo.partition("/")[0].lower()
        sentences += [(owner, sentence, 1) for sentence in mined(tree, args.work)]
        if own := labels.get(row.repo):
            notes = observed_notes(tree, {label.file for label in own}, args.work)
            examples += examples_of(own, notes)
    print(f"{len(sentences)} mined sentences, {sum(map(len, labels.values()))} labels")
    rebuild(examples, [*sentences, *labelled_sentences(examples)])


if __name__ == "__main__":
    main()
