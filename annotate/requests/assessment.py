"""What can be asked of a project or a test. Each has the name of its command and of its method."""

from dataclasses import KW_ONLY
from typing import Annotated

from annotate.errors import AnnotateError, option
from annotate.requests.base import (
    Aim,
    ByItem,
    Confirmable,
    Count,
    Data,
    File,
    GivesTable,
    Groups,
    IdColumn,
    List,
    Pairs,
    Preview,
    ReadsEssays,
    ReadsTable,
    Request,
    Rounds,
    RunsInParallel,
    ScoreColumns,
    Share,
    SmallShare,
    Table,
    Value,
    Values,
    Word,
)

EssayId = Annotated[Value, "The essay's id, which in a test is the student's."]
PassMark = Annotated[Value, "The lowest score that passes."]
OpenAlerts = Annotated[int, "The number of open alerts that may go too. Without it, any open alert refuses this."]
ACTIONS_ON_A_SCORER = ("pause", "resume", "withdraw", "adjust", "restore", "waive", "take_off")


class OfItems(Request):
    item: Annotated[Value, "In a test, only this item."] = None


# Scoring


class Batch(GivesTable, OfItems):
    """List the open round's essays that still need a score. The list is empty when nothing is left to read."""

    blind: Annotated[bool, "Put opaque ids in place of yours."] = False
    second_reader: Annotated[str | None, "List this person's second reads instead."] = None
    review: Annotated[bool, "List the review queue instead."] = False
    in_groups: Annotated[bool, "List short answers in groups of like ones instead, all that may be scored so."] = False

    def __post_init__(self) -> None:
        self.at_most_one_of("review", "in_groups")
        self.at_most_one_of("second_reader", "in_groups")


class Record(ReadsTable, OfItems, kw_only=False):
    """Store scores. If that completes the round, retrain and open the next."""

    scores: Annotated[Data, "A table with essay_id and score. In Python, also a dict or Series of scores by id."]
    _: KW_ONLY
    scorer: Annotated[Value, "Who gave the scores."]
    id_column: IdColumn = None
    score_columns: ScoreColumns = ()
    adjudicate: Annotated[bool, "These scores settle essays that have reads."] = False
    preview: Preview = False
    confirm: Annotated[bool, "Store it, though it looks like the wrong file."] = False


class Add(ReadsEssays, Confirmable, OfItems, kw_only=False):
    """Add essays that came late, or a test's late students."""

    essays: Annotated[Table, "A table like the first, or a zip or folder of files."]
    _: KW_ONLY
    resubmitted: Annotated[Word, "replace or keep the earlier essay, where a student has handed in another."] = None
    take: Annotated[Values, "The id of a student whose new work counts. The others keep their earlier work."] = ()
    preview: Preview = False


class Versions(GivesTable, OfItems, kw_only=False):
    """List every version that a student handed in, with its score."""

    essay_id: Annotated[Value, "The student's id; by default, all who resubmitted."] = None


class Unreadable(GivesTable, OfItems):
    """List the students' files that could not be read."""


class Original(OfItems, kw_only=False):
    """Get a student's files as they were handed in."""

    essay_id: EssayId
    _: KW_ONLY
    out: Annotated[File, "A folder to save them in. The command uses the current one, unless you say."] = None


class Uploads(GivesTable, OfItems):
    """List the files that brought scores, late essays or signals."""


class Undo(Confirmable, OfItems, kw_only=False):
    """Undo one upload, and leave all else as it is."""

    upload: Annotated[int, "Its number, which `uploads` lists."]


class CloseRound(OfItems):
    """Close the round early, retrain, and open the next."""


# Where it stands, and its settings


class Status(OfItems):
    """Show the round and the learning curve, or a test's items."""


class Configure(Rounds, Confirmable, OfItems):
    """Show or change the settings for the next rounds."""

    holdout: Annotated[int | None, "Seal so many essays, which then only measure the model."] = None
    rubric: Annotated[File, "A TOML file with scale, descriptors, task and source."] = None
    task: Annotated[File, "A document with the students' task."] = None
    source: Annotated[File, "A document with the source passage."] = None
    marking: Annotated[bool | None, "Whether scorers mark errors by selecting text."] = None
    masking: Annotated[bool | None, "Whether students' names in essays are hidden."] = None
    weights: Annotated[ByItem, "An item's weight in a test's total, as ITEM=WEIGHT, or in Python a dict."] = ()


class Rubric(OfItems):
    """Give the rubric as TOML, which a new project can be made with."""

    out: Annotated[File, "Write it to this file."] = None


class Points(GivesTable, Confirmable, OfItems):
    """List the key points, or change them. A change of what they earn first lists who moves."""

    add: Annotated[Values, "A new key point. It may end in its worth, as in (2 points)."] = ()
    file: Annotated[File, "A document with a new key point on each line."] = None
    trait: Annotated[str | None, "With several traits, whose they are."] = None
    point: Annotated[Count, "The number of the key point to change, or to ask about."] = None
    text: Annotated[str | None, "Its new wording."] = None
    worth: Annotated[Value, "What it adds to the total. A common mistake's is negative."] = None
    feedback: Annotated[str | None, "For a student who missed it, or who made the mistake."] = None
    merge_into: Annotated[Count, "The number of the key point that takes over its ticks."] = None
    remove: Annotated[bool, "Remove it."] = False
    by_total: Annotated[List, "The scores for a total of 0, 1, 2 and so on, or total for the total itself."] = None
    candidates: Annotated[bool, "List the answers that were ticked before it came, the likeliest first."] = False
    has: Annotated[Values, "The id of one of those that has it."] = ()
    lacks: Annotated[Values, "The id of one that has not."] = ()
    none_else: Annotated[bool, "None of the others has it."] = False
    proposals: Annotated[bool, "List the key points that scorers have proposed."] = False
    accept: Annotated[Count, "The number of a proposal to make a key point."] = None
    dismiss: Annotated[Count, "The number of a proposal to drop."] = None
    essay_id: Annotated[Value, "List which of them this answer has, and in which words."] = None

    def __post_init__(self) -> None:
        self.at_most_one_of("add", "file", "point", "by_total", "accept", "dismiss")
        self.at_most_one_of("candidates", "proposals", "essay_id")
        rewords = any(value is not None for value in (self.text, self.worth, self.feedback))
        decides = bool(self.has or self.lacks or self.none_else)
        if sum([rewords, decides, self.remove, bool(self.merge_into)]) > 1:
            raise AnnotateError("Make one change to a key point at a time.")
        is_new = self.accept or ((self.add or self.file) and self.text is None)
        if not self.point and (
            decides or self.remove or self.merge_into or self.candidates or (rewords and not is_new)
        ):
            raise AnnotateError(f"Say which key point with {option('point')}.", "point")


class Goal(Aim, OfItems):
    """Say what to do next, or set the goal and the budget."""

    pass_mark: Annotated[Values, "Add to the goal the lowest score that passes, or several cut scores, or none."] = ()
    wrong_decisions: Annotated[SmallShare, "The percentage who may be on the wrong side of it; at first 3."] = None
    by_hand: Annotated[Values, "Traits that people score alone, while the machine scores the others, or none."] = ()
    all_by_hand: Annotated[bool | None, "Whether people score all the rest."] = None
    suggestions: Annotated[bool | None, "Whether they do so by confirming a language model's scores."] = None
    enlarge_holdout: Annotated[int, "Add so many essays to a sealed holdout, in the open round."] = 0


# The team


class Rules(Confirmable, OfItems):
    """Show or change the rules for second reads and checks on scorers."""

    second_reads: Annotated[Share, "The percentage of essays that a second person reads, such as 10."] = None
    resolution: Annotated[Word, "How two reads make one score: first, higher, mean or sum."] = None
    adjudicate_over: Annotated[int | None, "Reads that are more steps apart go to the lead; at first 1."] = None
    seconds_first: Annotated[bool | None, "Whether waiting second reads are served before all else."] = None
    validity: Annotated[Share, "The percentage of validity papers; at first 5."] = None
    qualification: Annotated[bool | None, "Whether new scorers must qualify."] = None


class Team(Confirmable, OfItems):
    """Show how the scorers compare, or act on one."""

    pause: Annotated[str | None, "Serve this scorer nothing."] = None
    resume: Annotated[str | None, "End this scorer's pause."] = None
    withdraw: Annotated[str | None, "Take back all this scorer's reads, and have the essays read again."] = None
    adjust: Annotated[str | None, "Move this scorer's scores by as much as they are shown to be off."] = None
    restore: Annotated[str | None, "Undo the withdrawal of this scorer's reads."] = None
    waive: Annotated[str | None, "Let this scorer work without qualifying."] = None
    take_off: Annotated[str | None, "Take this scorer off the project or the test."] = None

    def __post_init__(self) -> None:
        self.at_most_one_of(*ACTIONS_ON_A_SCORER)


class Disputes(GivesTable, OfItems):
    """List the essays whose reads are too far apart. Fill in their scores, and record them as adjudications."""


class Slips(GivesTable, OfItems):
    """List the training scores that lie far from what the others predict."""

    reread: Annotated[bool, "Have another scorer read them."] = False


class Examples(GivesTable, OfItems):
    """List, add or remove anchors, qualification essays and validity papers."""

    add: Annotated[Value, "The id of a scored training essay, to make an example of."] = None
    use: Annotated[Word, "anchor, qualification, qualification-2 or validity."] = "anchor"
    rationale: Annotated[str, "Why it has its score."] = ""
    score: Annotated[Values, "One for each trait; by default the hand score."] = ()
    remove: Annotated[Value, "The id of an essay that is an example no more."] = None

    def __post_init__(self) -> None:
        self.at_most_one_of("add", "remove")


# Essays that need a person


class Finding(OfItems):
    search: Annotated[str, "Words in the id, the text or another column."] = ""
    show: Annotated[Word, "all, human, machine, pending, regraded, alerts, flagged, or a flag."] = "all"
    comment: Annotated[str, "Words in a scorer's comment."] = ""
    point: Annotated[Count, "Those that have the key point of this number."] = None
    like: Annotated[Value, "Short answers that are like the one with this id."] = None


class Essays(GivesTable, Finding):
    """Search, sort and filter the essays."""

    sort: Annotated[Word, "input, id, score or confidence."] = "input"
    descending: Annotated[bool, "Reverse the order."] = False


class Flags(GivesTable, OfItems):
    """List the flagged essays, or release some."""

    release: Annotated[Values, "The id of an essay that the machine may score after all."] = ()
    hold: Annotated[bool | None, "Whether flagged essays wait for a person."] = None


class Queue(OfItems):
    """Fill the review queue, whose essays get a person's score."""

    flagged: Annotated[bool, "Add the flagged essays."] = False
    doubtful: Annotated[Count, "Add so many of the least confident. In a test, so many of each item."] = None
    pass_mark: Annotated[Value, "Take as doubtful those nearest to this, the lowest score that passes."] = None
    preview: Annotated[bool, "Only say what reading the doubtful ones would buy."] = False
    unexplained: Annotated[bool, "Add the answers whose pages cannot say which key points earned their score."] = False
    like_appeals: Annotated[bool, "Add the answers that are like those on which appeals showed the machine wrong."] = (
        False
    )
    clear: Annotated[bool, "Take out all that are unread."] = False

    def __post_init__(self) -> None:
        if (self.pass_mark or self.preview) and not self.doubtful:
            raise AnnotateError(
                f"Say with {option('doubtful')} how many essays you can afford to have read.", "doubtful"
            )


class Alerts(GivesTable, OfItems):
    """List the essays that may disclose harm."""

    close: Annotated[Value, "The id of an essay that has been dealt with."] = None
    note: Annotated[str, "What was done about it."] = ""
    watch_list: Annotated[Data, "A new watch list: a file with a phrase on each line, or in Python, a list."] = None


class Phrases(Alerts):
    """Give the watch list, after any change that `alerts` takes."""

    out: Annotated[File, "Write it to this file, with a phrase on each line."] = None


class Explain(OfItems, kw_only=False):
    """Say why an essay got its machine score."""

    essay_id: EssayId


class Detector(OfItems):
    """Show, attach or detach the error detector."""

    attach: Annotated[File, "The file of a detector that you have trained."] = None
    detach: Annotated[bool, "Go on with no detector."] = False

    def __post_init__(self) -> None:
        self.at_most_one_of("attach", "detach")


# Signals


class Signals(ReadsTable, GivesTable, OfItems):
    """Show what each outside signal is worth, or add or remove one."""

    add: Annotated[Values, "A column of numbers to take in."] = ()
    file: Annotated[Table, "A table with ids and that column; by default the essays' own."] = None
    id_column: IdColumn = None
    remove: Annotated[str | None, "The name of a signal to go on without."] = None
    preview: Preview = False

    def __post_init__(self) -> None:
        if self.remove and (self.add or self.file is not None or self.preview):
            raise AnnotateError(f"Give {option('remove')} by itself.", "remove")


class Llm(OfItems, kw_only=False):
    """Have a language model read the essays first, by the rubric and your scores so far.

    Any key is taken from OPENAI_API_KEY. If it is stopped, the same call resumes.
    """

    url: Annotated[
        str | None, "An OpenAI-compatible address, such as http://127.0.0.1:11434/v1; by default the last."
    ] = None
    model: Annotated[str | None, "The language model's name at that address; by default the last."] = None
    _: KW_ONLY
    trial: Annotated[bool, "Send only what people have scored, and say what it would save and cost."] = False
    again: Annotated[bool, "Ask again too where people have since corrected it on like essays."] = False
    draft: Annotated[Word, "Have it draft points or comments instead, for you to accept."] = None
    only: Annotated[Values, "The id of a student to draft a comment for; by default all who have none."] = ()
    concurrency: Annotated[int | None, "Requests at once; by default 4."] = None
    timeout: Annotated[float | None, "Seconds to wait for a reply; by default 120."] = None
    preview: Annotated[bool, "Show what would be sent, and send nothing."] = False
    confirm: Annotated[bool, "The essays may leave this machine."] = False
    use_replies: Annotated[bool, "Send nothing, and make its scores so far the signal."] = False

    def __post_init__(self) -> None:
        self.at_most_one_of("trial", "again", "draft", "use_replies")
        if self.draft not in (None, "points", "comments"):
            raise AnnotateError(f"It can draft points or comments, and not {self.draft!r}.", "draft")
        if self.only and self.draft != "comments":
            raise AnnotateError(f"{option('only')} is for drafts of comments.", "only")


class Replies(GivesTable, OfItems):
    """List the language model's scores, reasons and quotations."""

    differing: Annotated[bool, "List the essays of its trial to which a person gave another score."] = False


class Comments(GivesTable, OfItems):
    """List the comments that were drafted for students, or decide about one."""

    approve: Annotated[Count, "The number of a comment that may go out."] = None
    text: Annotated[str | None, "Other words for it."] = None
    leave_out: Annotated[Values, "The id of a student who is not to get it."] = ()
    dismiss: Annotated[Count, "The number of a comment that may not."] = None

    def __post_init__(self) -> None:
        self.at_most_one_of("approve", "dismiss")
        if (self.text is not None or self.leave_out) and not self.approve:
            raise AnnotateError(f"Say which comment with {option('approve')}.", "approve")


class Appeal(Confirmable, GivesTable, ReadsTable, OfItems, kw_only=False):
    """Have a person read these students' work again, decide an appeal, or list the appeals."""

    students: Annotated[Values, "Those who appeal, by id, name or e-mail address."] = ()
    _: KW_ONLY
    reason: Annotated[str, "Why they do."] = ""
    file: Annotated[Table, "A table of who appeals, with their reasons, and in a test, the item."] = None
    can_lower: Annotated[bool | None, "Whether appeals from now on can lower a score; at first they cannot."] = None
    reply: Annotated[str | None, "Decide one student's appeal, with these words for their page."] = None
    score: Annotated[Values, "With a reply: your own score for each trait, in place of the reader's."] = ()
    withdraw: Annotated[bool, "Take back these students' appeals, which nobody has read."] = False

    def __post_init__(self) -> None:
        self.at_most_one_of("students", "file")
        self.at_most_one_of("reason", "reply", "withdraw")
        if (self.reply is not None or self.score) and (len(self.students) != 1 or self.reply is None):
            raise AnnotateError(f"To decide an appeal, name one student, and give the {option('reply')}.", "reply")
        if (self.reason or self.withdraw) and not self.students:
            raise AnnotateError("Name the students who appeal.", "students")


# Final scores


class Regrade(OfItems, kw_only=False):
    """Change one student's score and no other, frozen or not."""

    essay_id: EssayId
    score: Annotated[Data, "One for each trait, or a condition code. In Python, several go in a list or a dict."]
    _: KW_ONLY
    scorer: Annotated[str, "Who gives it."]
    reason: Annotated[str, "Why. It is kept with the score."]


class Blanks(Confirmable, OfItems, kw_only=False):
    """Give every blank essay the lowest score, or a condition code. In a test, this also says what a gap counts for."""

    give: Annotated[Value, "lowest, or a condition code such as blank."] = "lowest"


class Freeze(OfItems):
    """Stop training, and refuse any change that would start it again."""


class Reopen(Confirmable, OfItems):
    """Let the model learn again. The audit no longer counts, and scores that are out stay."""


class Rescore(Confirmable, Finding):
    """List the scores that the newest model would change, and once you agree, change them.

    With a score or a tick, give that instead to all the answers that a search finds.
    """

    score: Annotated[Values, "Their new score: one for each trait, or a condition code."] = ()
    tick: Annotated[Count, "The number of a key point that they have after all."] = None
    untick: Annotated[Count, "The number of one that they have not."] = None
    leave_out: Annotated[Values, "The id of an answer that stays as it is."] = ()

    def __post_init__(self) -> None:
        finds = any([self.search.strip(), self.comment.strip(), self.point, self.like, self.show != "all"])
        if not finds and (self.score or self.tick or self.untick or self.leave_out):
            ways = ", ".join(map(option, ("search", "comment", "point")))
            raise AnnotateError(f"Say which answers, with {ways} or {option('like')}.", "search")


class Audit(OfItems, kw_only=False):
    """Draw a fresh random sample, to be scored as any round is."""

    n: Annotated[Count, "How many essays in all, or how many of a test's students."] = None
    _: KW_ONLY
    read_twice: Annotated[Share, "The percentage that a second person reads, such as 25. PRMSE needs some."] = 0
    group: Annotated[str | None, "A column. Each of its groups also gets 30 of its machine scores checked."] = None
    drop_second_reads: Annotated[bool, "Wait for those second reads no longer."] = False

    def __post_init__(self) -> None:
        if (self.n is None) != self.drop_second_reads:
            raise AnnotateError(f"Give either the audit's size ({option('n')}), or {option('drop_second_reads')}.", "n")


class Results(GivesTable, OfItems):
    """Estimate the mean and the pass share, overall and by group, each with a margin."""

    pass_mark: PassMark = None
    group: Annotated[str | None, "A column of the essays, such as the class."] = None
    trait: Annotated[str | None, "With several traits; by default their total."] = None
    distribution: Annotated[bool, "Give the share at each score instead."] = False
    show: Annotated[
        Word, "Give instead the key points' shares, common wrong answers or the items: points, wrong, items."
    ] = None

    def __post_init__(self) -> None:
        for other in ("distribution", "pass_mark", "group", "trait"):
            self.at_most_one_of(other, "show")
        if self.show not in (None, "points", "wrong", "items"):
            raise AnnotateError(f"It can show points, wrong or items, and not {self.show!r}.", "show")


class Report(OfItems, kw_only=False):
    """Make the acceptance report."""

    out: Annotated[File, "Write it to this .html file."] = None
    _: KW_ONLY
    groups: Groups = ()
    rsmeval: Annotated[File, "Also write the sample to this .zip, for RSMTool."] = None


class Export(GivesTable, OfItems):
    """List every essay with its score and that score's source, or a test's students with their totals."""

    with_text: Annotated[bool, "Add the essays themselves."] = False
    reads: Annotated[bool, "List every read instead, corrections too."] = False
    log: Annotated[bool, "List every other change instead."] = False
    feedback: Annotated[bool, "List the essays with their errors instead. An .html file gets the students' pages."] = (
        False
    )

    def __post_init__(self) -> None:
        self.at_most_one_of("reads", "log", "feedback")


class Grading(Request):
    assignment: Annotated[Value, "The gradebook's column, where it has several."] = None
    trait: Annotated[str | None, "Put this trait in the gradebook, and not the total."] = None
    out_of: Annotated[Value, "The assignment's maximum, where the gradebook gives none."] = None
    total_out_of: Annotated[Value, "A test's highest total, where some of its items were scored elsewhere."] = None
    grades: Annotated[Pairs, "The grade for each score, as SCORE=GRADE, or in Python a dict."] = None
    complete_from: Annotated[Value, "The lowest score that completes a Canvas assignment."] = None
    with_comments: Annotated[bool, "Fill in Moodle's comments too."] = False
    members: Annotated[Table, "A table of who is in which group, so that each gets their group's grade."] = None


Changed = Annotated[bool, "Give only what has changed since it last went out."]
Student = Annotated[Value, "Give only the page of this student, as a preview, in an .html file."]


class Gradebook(Grading, ReadsTable, OfItems, kw_only=False):
    """Fill in the grades in Canvas's gradebook or Moodle's worksheet."""

    file: Annotated[Table, "The gradebook or the worksheet, as you downloaded it."]
    out: Annotated[File, "Write the .csv file to upload here."] = None
    _: KW_ONLY
    changed: Changed = False


class FeedbackPages(OfItems, kw_only=False):
    """Write a page for each student."""

    out: Annotated[File, "A .zip for the LMS, or one .html file to print."]
    _: KW_ONLY
    changed: Changed = False
    student: Student = None

    def __post_init__(self) -> None:
        self.at_most_one_of("changed", "student")


class Marks(OfItems):
    """Give scorers' error marks as JSON Lines, to train a detector on."""

    out: Annotated[File, "Write them to this file."] = None


class Predict(ReadsEssays, RunsInParallel, GivesTable, OfItems, kw_only=False):
    """Score new essays with the latest model."""

    essays: Annotated[Data, "A table, a zip or a folder. In Python, also texts by id, or a list of texts."]


class SaveModel(OfItems, kw_only=False):
    """Write the latest model as one file, with no student's id or essay in it."""

    file: Annotated[File, "The file to write, such as essays.model."]


class Erase(OfItems, kw_only=False):
    """Erase a student's text, other columns and comments for good, in every version. Their id and score stay."""

    essay_id: EssayId
    _: KW_ONLY
    open_alerts: OpenAlerts = 0


class Delete(OfItems):
    """Delete a project or a test for good, with its essays, reads and models."""

    open_alerts: OpenAlerts = 0
