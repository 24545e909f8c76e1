"""What the pages call the fields that messages name. The server's workers, whose failures a page shows, need it too."""

from annotate.errors import as_flag

LABELS = {
    "add": "“Signal column”",
    "adjudicate": "“These scores settle disputes”",
    "assignment": "“Assignment”",
    "attempts": "“Attempt to keep”, under File options,",
    "complete_from": "“Lowest score that completes it”",
    "confirm": "“Go ahead”",
    "earlier_score_columns": "“Earlier score column”",
    "earlier_text_column": "“Earlier essay column”",
    "encoding": "“Encoding”, under File options",
    "grades": "“Choose the grade for each score”",
    "by_total": "“Score for a total of 0, 1, 2 and so on”",
    "all_by_hand": "“Score every essay by hand”",
    "pass_mark": "“Pass mark”",
    "withdraw": "“Withdraw reads”",
    "score": "“Score”",
    "tick": "“Or tick”",
    "untick": "“Or untick”",
    "id_column": "“Id column”",
    "item": "the box at the top of the page",
    "item_column": "“Item column”",
    "lead": "a tick at “As a lead”",
    "like": "“Answers like this one”",
    "point": "“Has the key point”",
    "one_per": "saying under File options that “One student has” a",
    "open_alerts": "the box above the button",
    "out_of": "“Out of”",
    "question": "“Question”",
    "returning": "the box under the name",
    "scale": "“Scale”",
    "score_columns": "“Score column”",
    "sheet": "“Sheet”, under File options",
    "start_from": "“Start from last term”",
    "task_column": "“Prompt column”",
    "test": "“New test”, on Home",
    "text_column": "“Essay column”",
    "text_columns": "“Columns with written answers”",
    "scored_items": "“Items that were scored elsewhere”",
    "members": "“If groups handed in the work”",
    "words_only": "“Score the words alone”, under File options",
    "keep_template": "“Keep the template”, under File options",
    "total_out_of": "“Highest total”",
    "trait": "“Score”",
    "trial": "“Try it on the essays that people have scored”",
    "use_replies": "“Use the scores so far”",
    "weights": "“Weights”",
    "with_comments": "“Fill in the feedback comments too”",
}


def on_a_page(field: str) -> str:
    """A field that no page has keeps its name in the commands."""
    return LABELS.get(field) or as_flag(field)
