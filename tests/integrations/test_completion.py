import shutil
import subprocess

import pytest
from support import cli

COMPLETE = """
source "$1"; shift
COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
$(complete -p verify-memory | sed -E 's/.*-F ([^ ]+).*/\\1/')
printf '%s\\n' "${COMPREPLY[@]}"
"""


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["re"], {"report", "review"}),
        (["fix", "--w"], {"--write"}),
        (["report", "--format", "h"], {"html"}),
        (["now", "--repo", "sh"], {"shop"}),
    ],
)
def test_bash_completes(tmp_path, words, expected):
    (tmp_path / "shop").mkdir()
    script = tmp_path / "shell-completion"
    script.write_text(cli("completion", "bash").stdout)
    command = ["bash", "-c", COMPLETE, "bash", script, "verify-memory", *words]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert set(done.stdout.split()) == expected
