"""What a reference's own text says about it: its cues, its sentence, its setting, its note."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from verifier.memory.passages import Passage, Style
from verifier.model import Claim, Form, Kind, Stance
from verifier.reading.stance.titles import OCCASION
from verifier.verdict.manner import manner_of
from verifier.verdict.observed import ObservedNote
from verifier.verdict.terms import clause_terms, note_terms, setting_terms, surrounding_terms

Features = dict[str, float]
Weights = Mapping[str, float]  # by how much each term says that a reference is meant as current


@dataclass(frozen=True, eq=False)
class NoteWording:
    view: ObservedNote
    weights: Weights

    @cached_property
    def manner(self) -> Features:
        return manner_of(self.view.note)

    @cached_property
    def terms(self) -> set[str]:
        return note_terms(self.view.note)

    @cached_property
    def lean(self) -> float:
        return lean_of(self.terms, self.weights)


@dataclass(frozen=True, eq=False)
class Wording:
    note: NoteWording
    claim: Claim

    @cached_property
    def passage(self) -> Passage:
        return self.note.view.position(self.claim).passage

    @cached_property
    def terms(self) -> tuple[set[str], set[str], set[str]]:
        """Of the clause, of what stands over it, and of what stands around it."""
        note, (passage, span) = self.note.view.note, self.note.view.position(self.claim)
        around = surrounding_terms(note, passage.offset + span.start)
        return clause_terms(passage, span), setting_terms(note, passage), around

    @cached_property
    def leans(self) -> list[float]:
        return [lean_of(terms, self.note.weights) for terms in self.terms]

    @property
    def lean(self) -> float:
        return sum(self.leans) + self.note.lean


def lean_of(terms: set[str], weights: Weights) -> float:
    return math.fsum(weights.get(term, 0.0) for term in terms) / math.sqrt(len(terms) or 1)


def cues(wording: Wording) -> Features:
    claim = wording.claim
    return {
        **{f"stance_{stance}": claim.stance is stance for stance in Stance},
        "cue_excuses": claim.excused,
    }


def clause(wording: Wording) -> Features:
    known, text = wording.note.weights, wording.passage.text
    words = [t for t in wording.terms[0] if t.startswith("sentence:") and t[-1].isalpha()]
    return {
        "lean": wording.lean,
        "clause_lean": wording.leans[0],
        "unknown_words": fmean(word not in known for word in words) if len(words) > 1 else 0.0,
        "sentence_words": len(words),
        "names_an_occasion": bool(OCCASION.search(text[:2000])),
    }


def setting(wording: Wording) -> Features:
    claim = wording.claim
    return {
        "setting_lean": wording.leans[1] + wording.leans[2],
        **{f"in_{style}": wording.passage.style is style for style in Style},
        **{f"form_{form}": claim.form is form for form in Form},
        "is_path": claim.kind is Kind.PATH,
    }


def manner(wording: Wording) -> Features:
    return {"note_lean": wording.note.lean, **wording.note.manner}


def wording_features(wording: Wording) -> dict[str, Features]:
    return {topic.__name__: topic(wording) for topic in (cues, clause, setting, manner)}
