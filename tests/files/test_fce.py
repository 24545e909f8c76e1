"""The samples here are model-written, in the corpus's formats."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest

from annotate.domain.marks import token_labels, token_spans
from annotate.errors import AnnotateError
from annotate.files.corpora import POINTS, original_text, read_fce


def wrong_words(text, errors):
    spans = token_spans(text)
    return [text[start:end] for start, end in spans[token_labels(spans, errors)]]


def test_table_1():
    assert [POINTS[score] + 1 for score in ("1.1", "1.2", "1.3", "2.1", "2.3", "3.1", "5.3")] == [
        1,
        4,
        8,
        9,
        11,
        12,
        20,
    ]


def test_nested_tags_and_a_missing_word():
    coded = (
        '<coded_answer><p>The <NS type="RJ"><i>very <NS type="S"><i>bigg</i><c>big</c></NS></i><c>long</c></NS> train '
        'stops <NS type="MT"><c><NS type="S"><i>ad</i><c>at</c></NS></c></NS> noon.</p>'
        '<p><NS type="X">Maybe</NS> so<NS type="MP"><c>.</c></NS></p></coded_answer>'
    )
    text, errors = original_text(ElementTree.fromstring(coded))
    assert text == "The very bigg train stops  noon.\n\nMaybe so"
    assert wrong_words(text, errors) == ["very", "bigg", "noon", "Maybe", "so"]


def test_marks_count_code_points():
    assert wrong_words("👍 Größe ist gut", [(4, 5), (11, 11)]) == ["Größe", "gut"]


def script(folder, number, exam, scores):
    answers = "".join(
        f"<answer{n}><exam_score>{score}</exam_score><coded_answer><p>Text {number}</p></coded_answer></answer{n}>"
        for n, score in enumerate(scores, 1)
    )
    (folder / f"doc{number}.xml").write_text(
        f'<learner><head sortkey="TR{number}{exam}"><text>{answers}</text></head></learner>'
    )


def test_xml_with_no_split_file_and_what_is_dropped(tmp_path):
    for number in range(10):
        script(tmp_path, number, "*0100*2000*01", ["3.1", "2.3T"])
    script(tmp_path, 10, "*0100*2001*01", ["5.3", "0"])
    script(tmp_path, 11, "*0102*2001*02", ["4.1"])
    corpus = read_fce(tmp_path)
    assert [len(split) for split in (corpus.train, corpus.dev, corpus.test)] == [18, 2, 1]
    assert "Dropped: 1 with the score '0', 1 in no split." in corpus.notes


def test_a_bad_line_of_json_is_named(tmp_path):
    (tmp_path / "fce.train.json").write_text("\n" + json.dumps({"text": "Short", "edits": [[0, [[2, 99, "x"]]]]}))
    with pytest.raises(AnnotateError, match="row 2: an edit lies outside"):
        read_fce(tmp_path)


def test_the_two_editions_agree(corpora):
    xml, bea = read_fce(corpora / "fce" / "dataset"), read_fce(corpora / "fce" / "json")
    assert [essay.point for essay in xml.test] == [essay.point for essay in bea.test] and len(xml.test) == 194
    same = [
        wrong_words(a.text, a.errors) == wrong_words(b.text, b.errors) for a, b in zip(xml.test, bea.test, strict=True)
    ]
    assert np.mean(same) > 0.9
