"""Would a pretrained multilingual encoder read the wording better than the model's terms do?

    python benchmarks/verdicts/ceiling.py --clones DIR --work DIR

Needs the `train` extra, torch and transformers. Compares them on the labelled wordings, by the area
under the ROC curve, cross-validated by owner.
"""

import argparse
from pathlib import Path

import numpy
import torch
from learn import FOLDS, fold_of
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from train import gather, learn_terms, tells_of_wording, weights_of
from transformers import AutoModel, AutoTokenizer

from verifier.verdict.wording import NoteWording, Wording

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REACH = 110  # characters on either side
BATCH = 64


def excerpt(example):
    passage, (start, end) = example.view.position(example.claim)
    titles = (example.view.note.path.stem, *(each.text[:50] for each in passage.headings[-1:]))
    before, after = passage.text[max(0, start - REACH) : start], passage.text[end : end + REACH]
    return f"{': '.join(titles)}: {before}X{after}"


def embed(texts):
    tokenizer, encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
    vectors = numpy.zeros((len(texts), encoder.config.hidden_size))
    for batch in (order[at : at + BATCH] for at in range(0, len(order), BATCH)):
        chosen = [texts[index] for index in batch]
        given = tokenizer(chosen, padding=True, truncation=True, max_length=80, return_tensors="pt")
        with torch.inference_mode():
            states, mask = encoder(**given).last_hidden_state, given["attention_mask"][..., None]
        vectors[batch] = ((states * mask).sum(1) / mask.sum(1)).numpy()
    return vectors


def unseen(table, labels, weights, folds, strength):
    odds = numpy.zeros(len(labels))
    for own in (folds != fold for fold in range(FOLDS)):
        line = LogisticRegression(C=strength, max_iter=500)
        odds[~own] = line.fit(table[own], labels[own], weights[own]).decision_function(table[~own])
    return odds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, required=True, help="folder of OWNER+NAME clones")
    parser.add_argument("--work", type=Path, required=True, help="as given to train.py")
    args = parser.parse_args()
    examples, sentences = gather(args.clones.resolve(), args.work.resolve())
    examples = [each for each in examples if each.claim and tells_of_wording(each)]
    tables = learn_terms(examples, sentences)
    examples = [each for each in examples if each.is_for_the_model]
    folds = numpy.array([fold_of(each.label.owner) for each in examples])
    labels, weights = numpy.array([each.is_stale for each in examples]), weights_of(examples)
    notes = (NoteWording(each.view, tables[fold_of(each.label.owner)]) for each in examples)
    terms = [Wording(note, each.claim).lean for note, each in zip(notes, examples, strict=True)]
    encoded = unseen(embed(list(map(excerpt, examples))), labels, weights, folds, 0.1)
    both = unseen(numpy.column_stack([terms, encoded]), labels, weights, folds, 1)
    for name, odds in (("terms", terms), ("encoder", encoded), ("both", both)):
        print(f"{name}: {roc_auc_score(labels, odds, sample_weight=weights):.3f} on {len(labels)}")


if __name__ == "__main__":
    main()
