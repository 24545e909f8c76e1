from unittest import mock

import pytest

from annotate.services.exports import formats
from annotate.services.progress.essay_views import Query
from annotate.services.reads import Ledger
from annotate.store import Store
from tests.helpers import DEMO, handle_of, score_round, screened, start_project

VIEWS = {
    "progress": lambda handle: handle.progress(),
    "team": lambda handle: handle.team(),
    "essays": lambda handle: handle.essays(Query()),
    "essay": lambda handle: handle.essay(DEMO[0].id),
    "explain": lambda handle: handle.explain(handle.table("reads").rows[0][0]),
    "report": lambda handle: handle.report(),
    "second looks": lambda handle: handle.second_looks(),
    "candidates": lambda handle: handle.example_candidates(),
    "flagged": lambda handle: handle.flagged(),
    "doubtful": lambda handle: handle.doubtful(5),
    **{f"table {name}": lambda handle, name=name: handle.table(name) for name in formats.TABLES},
    **{name: lambda handle, name=name: handle.document(name) for name in formats.DOCUMENTS},
}


@pytest.fixture(scope="module")
def handle(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("views"), create=True)
    project = start_project(store, batch_size=20)
    score_round(store, project)
    return handle_of(store, screened(store, project))


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_loads_the_ledger_at_most_once(handle, view):
    """Every way to a ledger ends in `Ledger.of`."""
    with mock.patch.object(Ledger, "of", wraps=Ledger.of) as made:
        VIEWS[view](handle)
    assert made.call_count <= 1 and (made.call_count or view not in ("progress", "essays", "report"))
