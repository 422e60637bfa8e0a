"""Rebuilds verifier/verdict/model.json from the labels and from history, and prints its figures.

    python benchmarks/verdicts/train.py --clones DIR --work DIR

Needs the `train` extra. The figures are cross-validated by owner; the test split is not read.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import learn
import numpy
from examples import Label, closest, labels_by_repository
from learn import Rows, evened, fold_of
from mine import mined
from observe import DATINGS, observed_notes
from repositories import checkout, pinned
from sklearn.linear_model import LogisticRegression
from wordings import labelled_notes

from verifier.model import Claim, Stance
from verifier.verdict import scoring
from verifier.verdict.features import NoteFeatures, features_of
from verifier.verdict.observed import ObservedNote
from verifier.verdict.settled import is_excused
from verifier.verdict.wording import NoteWording, Wording, wording_features

MODEL = Path(scoring.__file__).with_name("model.json")
MINED = 0.25  # the weight of a sentence that history labelled, against one that a model did
UNKNOWN_LANGUAGE = 0.1  # that of each example once its words are hidden
ROWS_A_NOTE = 4


class Example(NamedTuple):
    label: Label
    dating: str  # empty for one that was labelled by its wording alone
    view: ObservedNote
    claim: Claim | None  # None if the product does not see it as vanished

    @property
    def is_stale(self):
        return self.label.label == "stale"

    @property
    def is_for_the_model(self):
        """Not settled by a cue."""
        if not (self.claim and self.dating):
            return bool(self.claim) and not self.claim.pointed
        return not is_excused(NoteFeatures(self.view, {}).cases[self.claim.line, self.claim.column])


def _matched(labels, dating, view, claims):
    places = [(claim.line, claim.column, len(claim.text), claim) for claim in claims]
    own = (each for each in labels if each.file == view.note.file and each.label != "unclear")
    return [Example(label, dating, view, closest(label, places)) for label in own]


def vanished_examples(labels, notes):
    for dating in DATINGS:
        for view in notes[dating]:
            cases = NoteFeatures(view, {}).cases.values()
            yield from _matched(labels, dating, view, [case.claim for case in cases])


def wording_examples(labels, notes):
    for note, claims in notes:
        yield from _matched(labels, "", ObservedNote(note, (), None, None), claims)


def tells_of_wording(example):
    """Whose the thing is, and whether it is there, is no matter of wording."""
    return example.dating in ("", "git") and example.label.label not in ("external", "fresh")


def weights_of(examples):
    return evened([(e.label.repo, e.label.file, e.dating) for e in examples], ROWS_A_NOTE)


def learn_terms(examples, sentences):
    wordings = [Wording(NoteWording(each.view, {}), each.claim) for each in examples]
    groups = [(*wording.terms, wording.note.terms) for wording in wordings]
    groups += [(sentence.clause, sentence.setting, {"mined"}) for _, sentence in sentences]
    labels = [*(e.is_stale for e in examples), *(s.is_current for _, s in sentences)]
    owners = [*(each.label.owner for each in examples), *(owner for owner, _ in sentences)]
    of_history = evened([(owner, sentence.is_current) for owner, sentence in sentences], 30) * MINED
    weights = numpy.concatenate([weights_of(examples), of_history])
    return list(learn.learn_weights(owners, groups, numpy.array(labels), weights))


def _unread(claim):
    return replace(claim, stance=Stance.CURRENT, cue="", pointed=False, excused=False)


def rows_of(examples, tables, with_evidence):
    """Each example that no cue settles, and then every one as if none of its words were known, to
    teach how far the rest carries in a language that the model has never seen."""
    written = [each for each in examples if each.is_for_the_model]
    signs = [{term: w for term, w in table.items() if not term[-1].isalpha()} for table in tables]
    features, notes = [], {}
    for unknown, part in ((False, written), (True, examples)):
        for label, _, view, claim in part:
            if (id(view), unknown) not in notes:
                hidden = [each._replace(claim=_unread(each.claim)) for each in view.observed]
                read = replace(view, observed=hidden) if unknown else view
                weights = (signs if unknown else tables)[fold_of(label.owner)]
                notes[id(view), unknown] = NoteFeatures(read, weights)
            note = notes[id(view), unknown]
            if with_evidence:
                topics = features_of(note.cases[claim.line, claim.column])
            else:
                topics = wording_features(Wording(note, _unread(claim) if unknown else claim))
            row = {name: value for topic in topics.values() for name, value in topic.items()}
            features.append(row | {"past_tense": 0} if unknown else row)
    return Rows(
        features,
        numpy.array([each.is_stale for each in written + examples]),
        numpy.concatenate([weights_of(written), weights_of(examples) * UNKNOWN_LANGUAGE]),
        numpy.array([fold_of(each.label.owner) for each in written + examples]),
    )


def learn_model(tables, wordings, evidence):
    """The model, and the probability that its cross-validation gives each row of `evidence`."""
    first = list(learn.learn_trees(wordings, learn.WORDING_TREES))
    start = learn.unseen_odds(first, evidence)
    second = list(learn.learn_trees(evidence, learn.EVIDENCE_TREES, start))
    odds = (start + learn.unseen_odds(second, evidence))[:, None]
    line = LogisticRegression(C=100).fit(odds, evidence.labels, evidence.weights)
    trees = [
        node for each in (first, second) for node in learn.as_nodes(each[-1], line.coef_[0, 0])
    ]
    model = {"weights": tables[-1], "bias": round(line.intercept_[0], 3), "trees": trees}
    return model, line.predict_proba(odds)[:, 1]


def print_figures(examples, scored):
    """`scored` are (Example, probability)."""
    for dating in DATINGS:
        rot = sum(e.is_stale and e.label.once_held for e in examples if e.dating == dating)
        print(f"{dating}: {rot} stale references that once held")
        for least in (0.3, 0.5, 0.6, 0.7, 0.8, 0.9):
            alarms = [each.is_stale for each, p in scored if each.dating == dating and p >= least]
            precision, recall = sum(alarms) / max(1, len(alarms)), sum(alarms) / rot
            print(f"  from {least}: precision {precision:.1%}, recall {recall:.1%}")


def gather(clones, work):
    vanished = labels_by_repository(("corpus", "train", "dev"))
    worded = labels_by_repository(("wordings",))
    examples, sentences = [], []
    for row in pinned(("train", "dev", "wording")):
        if labels := worded.get(row.repo):
            notes = labelled_notes(row, {label.file for label in labels}, clones, work)
            examples += wording_examples(labels, notes)
        if labels := vanished.get(row.repo):
            tree = checkout(row, clones, work / "trees")
            notes = observed_notes(tree, {label.file for label in labels}, work)
            examples += vanished_examples(labels, notes)
        if row.split != "wording":
            tree, owner = checkout(row, clones, work / "trees"), row.repo.partition("/")[0].lower()
            sentences += [(owner, sentence) for sentence in mined(tree, work)]
    return examples, sentences


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, required=True, help="folder of OWNER+NAME clones")
    parser.add_argument("--work", type=Path, required=True, help="for checkouts and observations")
    args = parser.parse_args()
    examples, sentences = gather(args.clones.resolve(), args.work.resolve())
    worded = [each for each in examples if each.claim and tells_of_wording(each)]
    vanished = [each for each in examples if each.claim and each.dating]
    print(f"{len(sentences)} mined, {len(worded)} wordings, {len(vanished) // 3} vanished")
    tables = learn_terms(worded, sentences)
    rows = rows_of(worded, tables, False), rows_of(vanished, tables, True)
    model, chances = learn_model(tables, *rows)
    scored = (each for each in vanished if each.is_for_the_model)
    print_figures(examples, list(zip(scored, chances, strict=False)))
    MODEL.write_text(json.dumps(model, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8")


if __name__ == "__main__":
    main()
