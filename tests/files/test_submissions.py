"""Of all that a download holds, an essay is one version of what its student wrote."""

import pytest

from annotate.errors import AnnotateError
from annotate.files import Source
from annotate.files.essay_file import EssayFile
from tests.files.documents import PICTURE, docx, line, paragraph, pdf, table, zipped

ANN = "The town should build the trail, because children could cycle to school without crossing the main road."
DRAFT = "The town should build the trail, because children could cycle. Add more here."
BOB = "A train serves old people in winter, when nobody walks. It costs more, but it carries far more of us."
CY = "Neither plan is costed. Before we vote, the council should count how many people travel each day."
NOTES = "Remember to buy stamps and ask whether the library opens on Sunday, then ring my aunt about it."
TASK = "Write a letter to the council that says which of the two plans it should pay for."
CLASS = {"Ann Lee": ANN, "Bob Ray": BOB, "Cy Kim": CY}


def read(files, **options):
    return EssayFile.read(Source("class.zip", zipped(files), **options))


def texts(files, **options):
    essays = read(files, **options).essays
    assert [essay.faults for essay in essays if essay.faults] == []
    return {essay.id: essay.text for essay in essays}


def in_folders(anns, others="{}/essay.txt"):
    return {f"Ann Lee/{name}": text for name, text in anns.items()} | {
        others.format(name): CLASS[name] for name in ("Bob Ray", "Cy Kim")
    }


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("essay v9.txt", "essay v10.txt"),
        ("essay_draft.txt", "essay_final.txt"),
        ("first draft.txt", "final draft.txt"),
        ("draft.txt", "Why we need a trail.txt"),
        ("essay.txt", "essay (1).txt"),
        ("essay.txt", "essay-1.txt"),
        ("essay.txt", "essay revised.txt"),
        ("essay 2026-03-09.txt", "essay 2026-03-10.txt"),
        ("Aufsatz 28.02.2026.txt", "Aufsatz 01.03.2026.txt"),
        ("essai 28 février 2026.txt", "essai 1 mars 2026.txt"),
        ("Attempt 1/a.txt", "Attempt 2/b.txt"),
        ("2026-03-04 0905/essay.txt", "2026-03-04 2349/essay.txt"),
        ("Draft/essay.txt", "Final/essay.txt"),
        ("essay draft 1.txt", "essay.txt"),
        ("Draft 2/essay.txt", "essay.txt"),
        ("Revision 1 - On time/essay.txt", "Revision 2 - Late/essay.txt"),
    ],
)
def test_of_two_versions_the_later_is_the_essay(earlier, later):
    files = in_folders({earlier: DRAFT, later: ANN})
    assert texts(files) == CLASS
    assert texts(files, attempts="first") == CLASS | {"Ann Lee": DRAFT}


LAYOUTS = {
    "versions in a word that is not known": in_folders(
        {"Útgáfa 1/a.txt": NOTES, "Útgáfa 2/a.txt": ANN}, "{}/Útgáfa 1/a.txt"
    ),
    "versions side by side": {"Ann Lee v1.txt": NOTES, "Ann Lee v2.txt": ANN, "Bob Ray v1.txt": BOB, "Cy Kim.txt": CY},
    "a folder of drafts": {"Draft/Ann Lee.txt": DRAFT, **{f"Final/{name}.txt": text for name, text in CLASS.items()}},
    "a folder for each attempt": {
        "Ann Lee - attempt 1/a.txt": NOTES,
        **{f"{name} - attempt 2/a.txt": text for name, text in CLASS.items()},
    },
    "all side by side": {
        **{f"{name}.txt": text for name, text in (CLASS | {"Ann Lee": DRAFT, "Ann Lee (1)": ANN}).items()},
        **{"Bob Ray - feedback.txt": NOTES, "Cy Kim.docx": docx(paragraph(CY))},
    },
    "a teacher's note": in_folders({"essay.txt": ANN, "Feedback from Mr Smith.txt": NOTES}),
    "classes": {f"7{'AB'[at % 2]}/{name}/essay.txt": text for at, (name, text) in enumerate(CLASS.items())},
    "a PDF of the same": in_folders({"essay.docx": docx(paragraph(ANN)), "essay.pdf": pdf(line(ANN, size=7))}),
    "a format that cannot be read, with its copy": in_folders({"essay.pages": b"PK", "essay.txt": ANN}),
    "the wrong ending": in_folders({"essay.doc": docx(paragraph(ANN))}),
    "what others wrote": in_folders(
        {"essay.txt": ANN, "Teacher feedback.txt": NOTES, "Feedback/essay.txt": NOTES, "Ann Lee receipt.txt": NOTES}
    ),
    "a cover sheet": in_folders({"essay.txt": ANN, "cover sheet.txt": NOTES}) | {"rubric.txt": NOTES},
    "a cover page": in_folders(
        {
            "essay.docx": docx(
                paragraph("Trails"), paragraph("Ann Lee"), '<p><r><br type="page"/></r></p>', paragraph(ANN)
            )
        }
    ),
    "a title like a role's": in_folders({"Feedback loops.txt": ANN}),
    "a list of the files": {
        **{f"upload_{at}.txt": text for at, text in enumerate(CLASS.values())},
        "list.csv": "Username;File\n" + "".join(f"{name};upload_{at}.txt\n" for at, name in enumerate(CLASS)),
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_system_that_is_not_known_is_read_by_what_it_holds(layout):
    assert texts(LAYOUTS[layout]) == CLASS


def test_parts_and_a_list_of_sources_are_joined_in_order():
    files = in_folders({"bibliography.txt": "Hale, 2019.", "part 2.txt": NOTES, "part 1.txt": ANN})
    assert texts(files)["Ann Lee"] == f"{ANN}\n\n{NOTES}\n\nHale, 2019."


def brightspace(*uploads):
    return {f"271-442 - Ann Lee - {time} - {name}": text for time, name, text in uploads} | {
        "272-442 - Bob Ray - 4 mars 2026 0905 - essay.txt": BOB
    }


def test_uploads_are_ordered_by_dates_in_any_language():
    files = brightspace(("28 févr. 2026 2349", "essay.txt", NOTES), ("1 mars 2026 905", "essay.txt", ANN))
    assert texts(files)["271"] == ANN


@pytest.mark.parametrize(
    "files",
    [
        in_folders({"trail.txt": DRAFT, "my letter.txt": ANN}),
        in_folders({"essay1.txt": NOTES, "essay2.txt": ANN}),
        in_folders({"essay 02-03-2026.txt": NOTES, "essay 03-02-2026.txt": ANN}),
        in_folders({"comments.txt": ANN}),
        in_folders({"essay.txt": ANN, "diagram.png": b""}),
        in_folders({"essay.txt": ANN, "results.xlsx": b""}),
        in_folders({"essay.docx": docx(paragraph(ANN), PICTURE)}),
        in_folders({"essay.docx": docx()}),
        brightspace(("4 mars 2026 0905", "essay.txt", ANN), ("5 mars 2026 0905", "other.txt", NOTES)),
    ],
)
def test_what_is_in_doubt_or_more_than_words_goes_to_the_lead(files):
    ann, *others = read(files).essays
    assert ann.is_unreadable and not ann.text_to_score and not (ANN in ann.text and NOTES in ann.text)
    assert not any(essay.is_unreadable for essay in others)


def test_a_picture_need_not_count_and_one_that_all_have_does_not():
    assert texts(in_folders({"essay.docx": docx(paragraph(ANN), PICTURE)}), words_only=True)["Ann Lee"].strip() == ANN
    with_logos = texts({f"{name}.docx": docx(PICTURE, paragraph(text)) for name, text in CLASS.items()})
    assert {name: text.strip() for name, text in with_logos.items()} == CLASS


def test_a_student_with_an_empty_folder_is_counted():
    assert texts(in_folders({"essay.txt": ANN}) | {"Di Roy/": ""}) == CLASS | {"Di Roy": ""}


def test_two_files_that_all_have_are_asked_about():
    files = {
        f"{name}/{title}.txt": own
        for name, text in CLASS.items()
        for title, own in (("Letter", text), ("Diary", f"{name}: {NOTES}"))
    }
    with pytest.raises(AnnotateError, match=r"1\. 'Diary', 2\. 'Letter'"):
        read(files)
    assert texts(files, question="letter") == CLASS
    assert texts(files, one_per="folder")["Cy Kim"] == f"Cy Kim: {NOTES}\n\n{CY}"


def test_each_member_of_a_listed_group_has_its_work():
    members = "a.txt:\n  :submitters:\n  - {':name': Ann, ':sid': '007'}\n  - {':name': Bob, ':sid': 8}\n"
    assert texts({"a.txt": ANN, "list.yml": members}) == {"007": ANN, "8": ANN}


FORMS = {
    "above": lambda name, text: f"Navn: {name}\n{TASK}\nYour answer:\n{text}",
    "below": lambda name, text: (
        f"{text}\nI declare that this is my own work, and that nobody has helped me.\nSigned: {name}"
    ),
    "short prompts": lambda name, text: f"What is your opinion?\n{text}\nHow many words is that?",
    "in Chinese": lambda name, text: f"请根据下面的材料写一篇不少于八百字的议论文。\n{text}",
    "on its line": lambda name, text: (
        f"{TASK}\nType your answer here:{' ' if name == 'Ann Lee' else chr(10)}{text}\n_______"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_template_is_left_out(form):
    many = CLASS | {f"Student {letter}": f"{NOTES} {letter}" for letter in "ABCDEFGHI"}
    files = {f"{name}.txt": FORMS[form](name, text) for name, text in (many | {"Di Roy": ""}).items()}
    assert texts(files) == many | {"Di Roy": ""}
    assert texts(files, keep_template=True)["Cy Kim"] == files["Cy Kim.txt"]


def test_a_template_in_a_table_is_no_table_of_the_students():
    files = {f"{name}.docx": docx(table([["Name", name], [TASK, text]])) for name, text in CLASS.items()}
    assert texts(files) == CLASS


def test_a_table_of_answers_can_have_a_template_too():
    rows = "".join(f'{name},"{TASK}\n{text}"\n' for name, text in CLASS.items())
    assert {
        essay.id: essay.text for essay in EssayFile.read(Source("a.csv", f"id,essay\n{rows}".encode())).essays
    } == CLASS


@pytest.mark.parametrize(
    "written",
    [
        lambda text: "Ice floats because it is less dense than the water around it.",
        lambda text: f"Dear Council,\n{text}\nYours sincerely,",
        lambda text: f"{text}\n{NOTES}\n{text[::-1]}",
        lambda text: f"{text}\nHale, Tom. Rails and towns of the northern valleys. 2019.",
    ],
    ids=["one answer", "a greeting", "a quotation", "a source"],
)
def test_what_students_wrote_alike_is_no_template(written):
    essays = {name: written(text) for name, text in CLASS.items()}
    assert texts({f"{name}.txt": text for name, text in essays.items()}) == essays


@pytest.mark.parametrize("other", ["essay OLD.txt", "essay v1.txt", "Feedback on trains.txt", "The military draft.txt"])
def test_a_file_whose_name_hints_at_another_version_is_not_joined(other):
    ann = read(in_folders({"essay.txt": ANN, other: NOTES})).essays[0]
    assert ann.is_unreadable and ann.text in (ANN, NOTES)


def test_essays_may_be_named_as_comments_are():
    assert texts({f"{name}/Kommentar.txt": text for name, text in CLASS.items()}) == CLASS


@pytest.mark.parametrize(
    "form", ["Mrs {teacher}/{number}.txt", "{number}/essay.txt", "{number}_Kim.txt", "Kim_{number}.txt"]
)
def test_students_whose_numbers_look_like_dates_stay_apart(form):
    essays = [*CLASS.values(), NOTES]
    files = {form.format(teacher="XY"[at % 2] + "u", number=20240101 + at): text for at, text in enumerate(essays)}
    assert sorted(texts(files).values()) == sorted(essays)


@pytest.mark.parametrize("form", ["Late/{}.txt", "Late/{}/essay.txt"])
def test_a_folder_of_several_students_among_those_of_one_is_looked_into(form):
    late = {"Di Roy": NOTES, "Ed Fox": TASK}
    assert (
        texts(in_folders({"essay.txt": ANN}) | {form.format(name): text for name, text in late.items()}) == CLASS | late
    )


def test_folders_that_could_be_students_or_classes_are_asked_about():
    files = {f"{name}/{title}{name[0]}x.txt": text for name, text in CLASS.items() for title in ("one", "two")}
    with pytest.raises(AnnotateError, match="could be one student's, or a class"):
        read(files)


def test_a_sentence_that_some_answers_begin_with_is_no_template():
    answers = {f"s{at}": f"{ANN}\nAlso {at}." if at < 12 else ANN if at < 16 else f"Answer {at}." for at in range(120)}
    assert texts({f"{name}.txt": text for name, text in answers.items()}) == answers


def test_a_title_and_dialogue_stay_when_a_template_goes():
    own = f"{ANN}\nTeacher: Why are you late?\nStudent: The road was shut."
    files = {f"{name}.txt": f"{TASK}\n{text}" for name, text in CLASS.items()} | {
        "Di Roy.txt": f"Trails: a plea\n{TASK}\n{own}"
    }
    assert texts(files) == CLASS | {"Di Roy": f"Trails: a plea\n{own}"}


@pytest.mark.parametrize(
    "names",
    [
        ["stu_20260102_essay", "stu_20260103_essay", "stu_20260104_essay"],
        ["Ann", *(f"response_2026-03-01_10-15-{second}" for second in range(10, 20))],
        ["Trail essay", "Trail essay final", "Trail essay v2", "Ann", "Bob"],
    ],
)
def test_files_that_no_name_ties_to_one_student_stay_apart(names):
    essays = {name: f"{name} wrote this." for name in names}
    assert texts({f"{name}.txt": text for name, text in essays.items()}) == essays


def test_a_systems_dated_files_are_versions():
    files = {"alee_2026-03-01.txt": NOTES, "alee_2026-03-04.txt": ANN, "bray_2026-03-02.txt": BOB}
    assert texts(files) == {"alee": ANN, "bray": BOB}


def test_the_right_answer_that_all_begin_with_is_no_template():
    answers = {
        f"s{at}": "Water evaporates when the sun heats it up enough." + f"\nIt rises {at}." * (at < 3)
        for at in range(5)
    }
    assert texts({f"{name}.txt": text for name, text in answers.items()}) == answers
