import os


def test_correcting_a_reference_does_not_make_a_note_new(repo):
    note = ".claude/memory/deploy.md"
    repo.commit("Start", {"ops/ship.sh": "true\n", note: "Run `scripts/ship.sh` on Fridays.\n"})
    age = repo.now()["notes"][0]["age_days"]
    assert age >= 28

    def age_after(text):
        repo.write({note: text})
        os.utime(repo.root / note)  # as in a fresh clone
        return repo.now()["notes"][0]["age_days"]

    assert age_after("Run `ops/ship.sh` on Fridays.\n") == age
    repo.commit("Correct the path")
    assert age_after("Run `ops/ship.sh` on Fridays.\n") == age
    assert age_after("Run `ops/ship.sh` on Mondays.\n") == 0
