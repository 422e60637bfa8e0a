"""SARIF 2.1.0, for code scanning services and editors."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from verifier.report import words
from verifier.report.document import ClaimEntry, Document, ProblemEntry, claims_by_note
from verifier.report.escape import plain
from verifier.report.formats.checkout_paths import checkout_of, place_of
from verifier.version import __version__

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {"stale": "error", "suspect": "warning", "problem": "note"}
_RULE_TEXTS = {
    "stale": "A note's {} reference no longer holds",
    "suspect": "A note's {} reference may not hold",
    "problem": "A note has the problem {}",
}
_Json = dict[str, Any]


def render(document: Document) -> str:
    roots = {p["repo"]: root for p in document["projects"] if (root := p["detail"]["root"])}
    checkouts = dict.fromkeys(map(checkout_of, roots.values()))
    bases = {checkout: f"SRCROOT{index or ''}" for index, checkout in enumerate(checkouts)}
    results = list(_results(document, roots, bases))
    rule_ids = sorted({result["ruleId"] for result in results})
    for result in results:
        result["ruleIndex"] = rule_ids.index(result["ruleId"])
    run = {
        "tool": {
            "driver": {
                "name": "verify-memory",
                "version": __version__,
                "rules": [_rule(id) for id in rule_ids],
            }
        },
        "invocations": [_invocation(document)],
        "originalUriBaseIds": {
            base: {"uri": checkout.as_uri().rstrip("/") + "/"} for checkout, base in bases.items()
        },
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": {"coverage": words.coverage(document["notes"])},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _results(document: Document, roots: dict[str, str], bases: dict[Path, str]) -> Iterator[_Json]:
    for note, claims in claims_by_note(document):
        checkout, file = place_of(note, roots.get(note["project"]))
        if checkout:
            artifact = {"uri": quote(file), "uriBaseId": bases[checkout]}
        else:
            artifact = {"uri": Path(file).as_uri()}
        for claim in claims:
            if claim["verdict"] in _LEVELS:
                yield _claim_result(claim, artifact)
        for problem in note["problems"]:
            region = {"startLine": max(1, problem["line"])}
            yield _result(problem, "problem", problem["code"], problem["message"], artifact, region)


def _claim_result(claim: ClaimEntry, artifact: _Json) -> _Json:
    region = {
        "startLine": claim["line"],
        "startColumn": claim["column"],
        "endColumn": claim["column"] + len(claim["text"]),
    }
    message = f"{claim['text']}: {words.finding(claim)}"
    result = _result(claim, claim["verdict"], claim["kind"], message, artifact, region)
    if claim["verdict"] == "stale" and (replacement := claim["detail"]["replacement"]):
        edit = {"deletedRegion": region, "insertedContent": {"text": replacement}}
        result["fixes"] = [
            {
                "description": _message(f"Write {replacement}"),
                "artifactChanges": [{"artifactLocation": artifact, "replacements": [edit]}],
            }
        ]
    return result


def _result(
    entry: ClaimEntry | ProblemEntry,
    family: str,
    name: str,
    message: str,
    artifact: _Json,
    region: _Json,
) -> _Json:
    return {
        "ruleId": f"{family}/{name}",
        "level": _LEVELS[family],
        "message": _message(message),
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
        "partialFingerprints": {
            "verifyMemoryId/v1": entry["id"],
            "primaryLocationLineHash": f"{entry['id']}:1",  # GitHub reads no other
        },
    }


def _rule(id: str) -> _Json:
    family, name = id.split("/")
    text = _RULE_TEXTS[family].format(name)
    return {
        "id": id,
        "shortDescription": {"text": text},
        "fullDescription": {"text": f"{text}."},
        "help": {"text": "Correct the note, or go through the findings with verify-memory review."},
        "defaultConfiguration": {"level": _LEVELS[family]},
    }


def _invocation(document: Document) -> _Json:
    errors = [f"{e['file'] or e['project']}: {e['message']}" for e in document["errors"]]
    gaps = [f"{p['repo']}: {p['history_gap']}" for p in document["projects"] if p["history_gap"]]
    return {
        "executionSuccessful": not errors,
        "endTimeUtc": document["checked_at"],
        "toolExecutionNotifications": [
            {"level": level, "message": _message(text)}
            for level, texts in (("error", errors), ("note", gaps))
            for text in texts
        ],
    }


def _message(text: str) -> _Json:
    """In a SARIF message, `{0}` is a placeholder and `[a](b)` is a link."""
    text = plain(text).replace("{", "{{").replace("}", "}}")
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text}
