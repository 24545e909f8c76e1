import pytest

import annotate
from tests.helpers import ROOT


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    workspace = annotate.Workspace(tmp_path_factory.mktemp("class"))
    return workspace.create_project(ROOT / "data" / "class" / "submissions.zip", scale="0-4")


@pytest.mark.parametrize("name", ["Crane Alder", "Alder, Crane", "aldercrane"])
def test_a_canvas_student_is_found_by_their_name_as_it_is_typed(project, name):
    assert project.essays(search=name)["essay_id"].tolist() == ["5000"]


def test_words_of_an_essay_must_stand_in_order(project):
    assert len(project.essays(search="want a trail")) and project.essays(search="trail a want").empty
