"""The paths on the command line, so that no command can write its output over one of its inputs."""

from __future__ import annotations

from collections.abc import Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, get_type_hints

if TYPE_CHECKING:
    from annotate.files.saving import Inputs

_PATHS: ContextVar[tuple[Path, ...]] = ContextVar("paths", default=())


def remember(command: object, values: Mapping[str, object]) -> None:
    """`values` are as typed, by the names of the parameters of the command's function."""
    typed = (values.get(name) for name, kind in get_type_hints(command).items() if kind in (Path, Path | None))
    _PATHS.set(tuple(Path(each) for each in typed if isinstance(each, str)))


def inputs(out: Path) -> Inputs:
    """All that was named, but for this output itself."""
    from annotate.files.saving import Inputs
    from annotate.files.workspace_files import is_a_workspace
    from annotate.store.essay_files import WorkspaceEssays

    paths = list(_PATHS.get())
    if out in paths:
        paths.remove(out)
    workspace = next(filter(is_a_workspace, paths), None)
    return Inputs(paths, WorkspaceEssays(workspace) if workspace else None)
