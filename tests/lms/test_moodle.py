import pytest

from annotate.lms.moodle import participant_number


@pytest.mark.parametrize("word", ["Participant ", "Teilnehmer/in", "Účastník ", "Katılımcı ", "Учасник ", "참여자 "])
def test_a_worksheets_id_is_the_downloads_number_in_any_language(word):
    assert participant_number(f"{word}7300") == "7300"


@pytest.mark.parametrize("essay_id", ["7300", "s12", "Essay 12", "Delta 12", "particle-3", "Participant 12b"])
def test_any_other_id_stays_as_it_is(essay_id):
    assert participant_number(essay_id) == essay_id
