"""A decision about everything reaches only the projects that were named."""

import pytest
from support import cli


@pytest.mark.parametrize("command", [["dismiss", "--baseline"], ["confirm", "--every-note"]])
def test_outside_any_project_it_takes_all(shop, tmp_path, command):
    shop.break_note()
    shop.now()
    refused = cli(*command, cwd=tmp_path)
    assert refused.returncode == 2 and "--all for every project" in refused.stderr
    assert cli(command[0], "--all", cwd=tmp_path).returncode == 2
    assert cli("now", "--offline", cwd=shop.root).returncode == 1
    assert cli(*command, "--all", cwd=tmp_path).returncode == 0
