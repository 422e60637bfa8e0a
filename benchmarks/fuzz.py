"""Fuzzes the decoder and the extractors with atheris, which is installed by hand.

    python benchmarks/fuzz.py CORPUS_FOLDER -max_total_time=300 -max_len=600 -timeout=5

It fails when an input crashes them, or a claim's text does not stand at its line and column.
Keep each such input as a test in tests/robustness/test_extractors.py.
"""

import random
import sys
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests" / "robustness"))
with atheris.instrument_imports(include=["verifier"]):
    from test_extractors import claims_in_place, random_note

if __name__ == "__main__":
    corpus, chance = Path(sys.argv[1]), random.Random(0)
    corpus.mkdir(exist_ok=True)
    for number in range(300):
        (corpus / f"seed-{number}").write_bytes(random_note(chance).encode())
    atheris.Setup(sys.argv, claims_in_place)
    atheris.Fuzz()
