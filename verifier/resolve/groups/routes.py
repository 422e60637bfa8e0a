"""The HTTP routes of a file, a folder or the whole repository."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.repo.history.past import Past
from verifier.repo.routes.shapes import Route
from verifier.repo.routes.table import RouteTable, is_specified
from verifier.repo.timeline import Files
from verifier.resolve.context import Context
from verifier.resolve.groups.group import Group


def routes(place: str, by_path: bool, context: Context) -> Iterator[Group]:
    """With a method each and, if asked, by path alone."""
    table, repository = context.shared(RouteTable), context.repo
    past = Past(repository.history, repository.tree.files, table.paths, edits=True)

    def declared(files: Files) -> list[Route]:
        found = table.today if files is past.today else table.of(files)
        within = (r for r in found if not place or f"{r.file}/".startswith(f"{place}/"))
        return [route for route in within if not is_specified(route)]

    label = place or "./"
    yield Group(label, "routes", past, lambda files: {str(r.key) for r in declared(files)})
    if by_path:
        yield Group(
            label, "routed paths", past, lambda files: {str(r.shape) for r in declared(files)}
        )
