import pytest

SCRIPT = "#!/bin/sh\nset -e\nmake test\nrsync -a shop/ web1:/srv/shop/\n"


@pytest.fixture
def moved(repo):
    """Returns a function that saves notes, then moves one script and deletes another."""

    def build(notes):
        repo.commit("Start", {"scripts/deploy.sh": SCRIPT, "scripts/seed.py": "print(1)\n"})
        repo.commit("Take notes", notes)
        repo.commit("Group the scripts", {"scripts/deploy.sh": None, "ops/deploy.sh": SCRIPT})
        repo.commit("Stop seeding", {"scripts/seed.py": None})
        return repo.root

    return build
