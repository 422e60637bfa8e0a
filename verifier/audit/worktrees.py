"""A linked worktree has its own result and log, and shares what people decided with its project."""

from __future__ import annotations

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

from verifier.audit.errors import RecordError
from verifier.audit.store import Store, has_record, open_store
from verifier.identity import stable_id
from verifier.memory import gitdirs
from verifier.model import Project

_WORKTREES = "worktrees"
_KEPT_AFTER_REMOVAL = timedelta(days=30)  # from its last run, so that its log can still be read


def result_folder(state_dir: Path, project: Project) -> Path:
    """The project's folder belongs to its main checkout, or to a worktree while none has run."""
    shared, root = state_dir / project.key, project.root
    top = gitdirs.top_level(root) if root else None
    if root is None or top is None or gitdirs.main_worktree(top) == top:
        return shared
    own = shared / _WORKTREES / f"{top.name[-40:]}-{stable_id(str(root))[:8]}"
    return own if has_record(own) or _belongs_to_another(shared, root) else shared


def _belongs_to_another(folder: Path, root: Path) -> bool:
    if has_record(folder):
        with suppress(RecordError), open_store(folder) as store:  # the run itself reports damage
            owner = run["root"] if (run := store.last_run()) else None
            return owner is not None and Path(owner) != root and Path(owner).is_dir()
    return False


def prune(shared: Path, listed: Collection[Path], now: datetime) -> None:
    """Deletes the results of removed worktrees. One that git still lists may only be unmounted."""
    for folder in gitdirs.children(shared / _WORKTREES):
        run = None
        with suppress(RecordError), open_store(folder) as store:
            run = store.last_run()
        if not run or not run["root"]:
            continue
        root = Path(run["root"])
        is_removed = not os.path.isdir(root) and not any(map(root.is_relative_to, listed))
        if is_removed and now - datetime.fromisoformat(run["at"]) > _KEPT_AFTER_REMOVAL:
            shutil.rmtree(folder, ignore_errors=True)


def project_folder(folder: Path) -> Path:
    is_worktree = folder.parent.name == _WORKTREES and has_record(folder.parent.parent)
    return folder.parent.parent if is_worktree else folder


@contextmanager
def decisions_of(store: Store, *, write: bool = False) -> Iterator[Store]:
    """The store that holds the dismissals and confirmations for this one."""
    folder = project_folder(store.folder)
    if folder == store.folder:
        yield store
    else:
        with open_store(folder) as shared, shared.transaction(write=write):
            yield shared
