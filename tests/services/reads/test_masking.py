import pytest

from annotate.domain import Rubric, Scale, Trait
from annotate.files.essays import Essay
from annotate.services.reads import masking
from annotate.services.reads.masking import BLOCK, Mask
from annotate.store import Store, projects
from tests.helpers import DEMO, add_late, desk_for, handle_of, ranks, start_project, write_csv

STUDENTS = {
    "7": {"name": "Will Young"},
    "4101": {"name": "doejane"},
    "4102": {"First name": "Zoë", "Surname": "Müller", "Contact": "zm42@example.edu"},
    "1945": {"Student": "Chen, May"},
    "s1000": {"name": "Hope O'Brien", "School name": "Riverside"},
    "Participant 7300": {"Full name": "Juliet Okafor"},
    "4106": {"name": "王小明"},
    "4107": {"name": "garcialopezmariajose"},
    "4108": {"name": "hallgraceann"},
    "4109": {"name": "kingjrmark"},
    "4110": {"name": "walkerdaniellee"},
    "4111": {"name": "brownrose2"},
}


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("masking"), create=True)
    essays = [Essay(id_, each.text, other) for (id_, other), each in zip(STUDENTS.items(), DEMO, strict=False)]
    rubric = Rubric((Trait(Scale.parse("0-4")),), "Why does Juliet trust the friar?")
    return store, start_project(store, essays, rubric=rubric)


def check(school, author, marked):
    """What is to be hidden is in square brackets."""
    store, project = school
    with store.reading() as db:
        mask = Mask.of(db, project)
    pieces = marked.replace("]", "[").split("[")
    wanted = "".join(BLOCK * len(piece) if place % 2 else piece for place, piece in enumerate(pieces))
    assert mask("".join(pieces), ranks(store, project).get(author)) == wanted


ANY_ROSTER = [
    ("7", "[Will Young]\nWill the young vote? They will. I have 7 reasons.\n\n- [Will]"),
    ("7", "Name: [will young], ID: [7]. My friends call me [Will]."),
    ("7", "Will"),
    ("4101", "[Jane Doe] ([4101])\nA doe ran. I, [Jane], saw it. It cost 41.01."),
    ("4101", "[DOE, JANE]. By then [doejane] was my login."),
    ("4101", "Nobody but [Jane] knows."),
    ("4102", "😀 [Zoe A. Muller] <[ZM42@example.edu]>, not help@example.edu. [Müller] 2"),
    ("1945", "In May 1945 it ended. May I add that it may not?\nSincerely,\n[May]"),
    ("s1000", "Hope is all. We hope, at Riverside. [Hope O’Brien], [S1000]"),
    ("Participant 7300", "[Juliet Okafor], [7300]\nRomeo loves Juliet."),
    ("4107", "So say I, [Maria Garcia]."),
    ("4108", "[Grace Hall]\nThe hall was full. Town Hall is not, by the grace of God.\n- [Grace]"),
    ("4108", "Name: [grace hall]\nSo it goes."),
    ("4109", "[Mark King Jr]., period 2\nThe king left a mark. I am [Mark A. King]."),
    ("4110", "[Daniel Walker]\nA walker needs a trail.\n[Walker, Daniel]"),
    ("4110", "[Walker] 2\nA walker needs a trail."),
    ("4111", "[Rose Brown] wrote of a brown rose."),
    ("4106", "我是[王小明]。"),
    (None, "I worked with [Jane Doe] and [Zoë Müller], [zm42@example.edu]."),
]


@pytest.mark.parametrize(
    ("author", "marked"), [*ANY_ROSTER, ("7", "I asked [Okafor], [Garcia], [Grace Hall] and [4102].")]
)
def test_a_class_is_hidden_and_ordinary_words_stay(school, author, marked):
    check(school, author, marked)


@pytest.mark.parametrize(("author", "marked"), [*ANY_ROSTER, ("7", "Okafor sold 4102 of them.")])
def test_in_a_large_roster_a_strangers_single_name_or_number_stays(school, monkeypatch, request, author, marked):
    monkeypatch.setattr(masking, "CLASS_SIZE", 3)
    masking._shelf.cache_clear()
    request.addfinalizer(masking._shelf.cache_clear)
    check(school, author, marked)


@pytest.fixture
def signed(store):
    essays = [Essay(f"s{n}", f"Ada Okafor\nShe go home. {DEMO[n].text}", {"name": "Ada Okafor"}) for n in range(8)]
    return start_project(store, essays)


@pytest.mark.usefixtures("no_minimum_time")
def test_scorers_see_no_name_and_their_marks_fit_the_essay(store, signed):
    desk, lead = desk_for(store, signed, "Ann"), handle_of(store, signed)
    view = desk.current()
    assert view.text.startswith(f"{BLOCK * 10}\nShe go")
    start = view.text.index("go")
    desk.submit(view.ticket, ["2"], errors=[(start, start + 2)])
    assert desk.revisit(None, earlier=True).text == view.text
    assert "Ada Okafor\nShe [[go]] home" in str(list(lead.table("feedback").rows)).replace("\\n", "\n")
    lead.configure(masking=False)
    assert desk.current().text.startswith("Ada Okafor")


def test_a_blind_batch_is_masked_and_comes_back(cli):
    rows = [(f"s{n}", f"Ada Okafor\n{DEMO[n].text}", "Ada Okafor") for n in range(80)]
    write_csv("essays.csv", ["essay_id", "essay", "name"], rows)
    cli.init()
    assert "Okafor" in cli("batch", "ws").out
    batch = cli("batch", "ws", "--blind")
    assert "Okafor" not in batch.out
    write_csv("scores.csv", ["essay_id", "essay", "score"], [(row["essay_id"], row["essay"], 2) for row in batch.rows])
    cli("record", "ws", "scores.csv", "--scorer", "Ann")
    assert "masking: off" in cli("configure", "ws", "--no-masking").out
    assert "Okafor" in cli("batch", "ws", "--blind").out


def test_a_late_student_joins_the_roster(store, signed):
    def masked():
        with store.reading() as db:
            return Mask.of(db, projects.get(db, signed.id))("By Ivo Novak.")

    assert masked() == "By Ivo Novak."
    add_late(store, signed, [Essay("s99", DEMO[99].text, {"name": "Ivo Novak"})])
    assert masked() == f"By {BLOCK * 9}."
