"""Only what the project itself once defined is ours: no list of plugins is needed."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.filetypes import parent
from verifier.kinds.agent_tool.definitions import Definitions, spelling
from verifier.kinds.agent_tool.fields import AgentToolFields, Tooling
from verifier.lazy_regex import lazy
from verifier.memory.agents.auto_memory import config_dir
from verifier.model import Claim
from verifier.repo.history.log import Revision
from verifier.repo.history.past import Past
from verifier.repo.index.paths import ancestors
from verifier.repo.timeline import Files
from verifier.resolve.context import Context
from verifier.resolve.observation import NO_REFERENCE, Observation, broken, present, uncertain
from verifier.resolve.stretch import stretch_when_written

AgentToolClaim = Claim[AgentToolFields]

# A project's own may have hidden these, which work again once it is gone.
_BUILT_IN = set(
    "agents batch clear code-review compact config context debug doctor explore general-purpose "
    "help init loop memory plan pr-comments release-notes resume review security-review simplify "
    "skill-creator status tasks todos".split()
)
_HANDED_OVER = lazy(
    r"(?i)plugin|marketplace|global|user[ -](?:level|scope)|~/\.|dotfiles|untrack|gitignore|symlink"
)
_ELSEWHERE = uncertain("elsewhere", "left the repository, and may be installed in another way")


def observe(claims: Sequence[AgentToolClaim], context: Context) -> list[Observation]:
    definitions = context.shared(Definitions)
    return [
        (_server if claim.fields.sort is Tooling.SERVER else _file)(claim, definitions, context)
        for claim in claims
    ]


def _file(claim: AgentToolClaim, definitions: Definitions, context: Context) -> Observation:
    repository, name = context.repo, spelling(claim.target)
    defined = definitions.loaded.get(name, ())
    sorts = {path: sort for sort, path in defined if _may_be(claim.fields.sort, sort)}
    past = Past(repository.history, repository.tree.files, sorts, edits=False)
    if path := next(iter(past.today), None):
        return present(path, f"is a {sorts[path]} in {path}")
    if not sorts or name in _BUILT_IN or name in definitions.available:
        return NO_REFERENCE
    if claim.fields.sort is Tooling.ANY and _names_something_else(claim.target, context):
        return NO_REFERENCE
    stretch = stretch_when_written(claim, context, past, bool)
    if stretch is None:
        return NO_REFERENCE
    path = min(stretch.files)
    heir = repository.path_index.departure(path).successor
    new = definitions.name_of(heir) if heir else None
    if not new and (_is_installed(claim, path, context) or _was_handed_over(stretch.end)):
        return _ELSEWHERE
    corrected = claim.text.replace(claim.target, new) if new else None
    return broken(
        "renamed" if new else "removed",
        f"is now {corrected}: {path} moved to {heir}" if new else f"is gone with {path}",
        stretch.end,
        stretch.born,
        suggestion=corrected,
        replacement=corrected if _is_plain_rename(path, heir, context) else None,
        looked=(heir,) if heir and new else (path,),
    )


def _may_be(stated: Tooling, sort: Tooling) -> bool:
    """Commands and skills are called alike."""
    return stated is Tooling.ANY or (stated is Tooling.SUBAGENT) == (sort is Tooling.SUBAGENT)


def _names_something_else(name: str, context: Context) -> bool:
    index = context.repo.path_index
    return any(map(index.exists, index.with_stem(name))) or bool(
        context.repo.names.files_with(name)
    )


def _is_plain_rename(path: str, heir: str | None, context: Context) -> bool:
    """It stayed in its folder, and git is sure of the move."""
    folders = {parent(each.removesuffix("/SKILL.md")) for each in (path, heir or "")}
    return len(folders) == 1 and context.repo.path_index.departure(path).certain


def _is_installed(claim: AgentToolClaim, path: str, context: Context) -> bool:
    """Ignored by git now, behind a link, or in the user's own folder."""
    index = context.repo.path_index
    if index.is_ignored(path) or not index.portals.isdisjoint(ancestors(path)):
        return True
    name = claim.target.replace(":", "/")
    places = (f"skills/{name}", f"commands/{name}.md", f"agents/{name}.md")
    return context.settings.host_checks and any(context.on_disk(config_dir() / p) for p in places)


def _was_handed_over(end: Revision) -> bool:
    return bool(_HANDED_OVER.search(end.subject))


def _server(claim: AgentToolClaim, definitions: Definitions, context: Context) -> Observation:
    name, past = spelling(claim.target), definitions.settings

    def declaring(files: Files) -> str | None:
        return next((f[0] for f in files.items() if name in (definitions.servers(*f) or ())), None)

    if path := declaring(past.today):
        return present(path, f"is an MCP server in {path}")
    stretch = stretch_when_written(claim, context, past, declaring)
    if stretch is None:
        return NO_REFERENCE
    path = declaring(stretch.files) or ""
    left = definitions.servers(path, past.today[path]) if path in past.today else None
    # Such a file often leaves git because it holds keys.
    if left is None or _was_handed_over(stretch.end) or any(name in each for each in left):
        return _ELSEWHERE
    message = f"is no MCP server in {path} any more"
    return broken("server-removed", message, stretch.end, stretch.born, looked=(path,))
