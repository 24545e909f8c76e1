"""What can be asked of a workspace, and what needs none."""

from dataclasses import KW_ONLY
from typing import Annotated

from annotate.requests.assessment import Predict
from annotate.requests.base import (
    Aim,
    ByItem,
    Count,
    Data,
    File,
    GivesTable,
    Groups,
    List,
    Preview,
    ReadsAnswers,
    ReadsEssays,
    ReadsTable,
    Request,
    Rounds,
    RunsInParallel,
    ScoreColumns,
    Seed,
    Table,
    TextColumn,
    Values,
    Word,
)

Folder = Annotated[File, "A folder for the results. The same call resumes there."]
Scale = Annotated[str | None, "Needed where the scores are not numbers."]
Trials = Annotated[Count, "How many seeds for each holdout."]


class Create(Rounds, ReadsAnswers, kw_only=False):
    essays: Annotated[Table, "A table (CSV, .xlsx, JSON, Parquet), or a zip or folder of files."]
    _: KW_ONLY
    name: Annotated[str | None, "Its name; by default the file's."] = None
    scale: Annotated[ByItem, "A range (0-4) or a list (A1,A2,B1). In a test, one for all items, or one for each."] = ()
    rubric: Annotated[ByItem, "A TOML file with scale, descriptors and task. In a test, as for the scale."] = ()
    task: Annotated[ByItem, "A document with the students' task. In a test, as for the scale."] = ()
    source: Annotated[ByItem, "A document with the source passage. In a test, as for the scale."] = ()
    start_from: Annotated[Table, "A saved model, or for a project, a table of earlier scored essays."] = None
    seed: Seed = 0
    preview: Preview = False


class CreateProject(Create, ReadsEssays):
    """Create a project, and open round 1."""

    task_column: Annotated[str | None, "The column of prompts, where each student chose one."] = None
    holdout: Annotated[int | None, "Seal so many essays, which then only measure the model."] = None
    scores: Annotated[Data, "Scores that you have already, as for `record`. It may be the same file."] = None
    score_columns: ScoreColumns = ()
    scorer: Annotated[str, "Who gave those."] = "Earlier scores"
    signals: Annotated[Values, "A column of outside scores that help the model."] = ()
    earlier_item: Annotated[str | None, "Which item of a test's saved model to start from."] = None
    earlier_text_column: Annotated[str | None, "The earlier table's essays, if they are not found."] = None
    earlier_score_columns: Annotated[Values, "The earlier table's scores. Give one for each trait."] = ()


class CreateTest(Create):
    """Create a test, and open round 1 of each item."""

    text_columns: Annotated[Values, "The column of essays, where it is not found. In a test, each item's."] = ()
    item_column: Annotated[str | None, "A test's column of items, where it has a row for each answer."] = None
    scored_items: Annotated[Values, "An item that was scored elsewhere, and counts in the total."] = ()
    weights: Annotated[ByItem, "An item's weight in the total, as ITEM=WEIGHT, or in Python a dict; at first 1."] = ()


class Find(Request, kw_only=False):
    """Find one by its name."""

    name: Annotated[str | None, "Needed where the workspace has several."] = None


class Invite(Request, kw_only=False):
    """Make a personal link, for a new person or a known one."""

    name: Annotated[str, "The person's name."]
    _: KW_ONLY
    lead: Annotated[bool, "They see and can change every project."] = False
    replace: Annotated[bool, "End their earlier links."] = False
    returning: Annotated[bool, "They were removed, and keep their reads."] = False
    url: Annotated[str | None, "The server's address; by default where it last ran."] = None
    project: Annotated[str | None, "The project that they score, where the workspace has several."] = None
    test: Annotated[str | None, "The test that they score."] = None


class Remove(Request, kw_only=False):
    """End a person's access. Their scores stay."""

    name: Annotated[str, "The person's name."]


class Backup(Request, kw_only=False):
    """Copy the whole workspace into one file, even while people score."""

    file: Annotated[File, "The backup's file."]


class Restore(Request, kw_only=False):
    """Make a new workspace from a backup."""

    backup: Annotated[File, "The backup's file."]
    folder: Annotated[File, "The new workspace's folder."]


class Demo(Request):
    """Add the demo project of model-written essays, unless it is there."""

    everything: Annotated[bool, "Add a finished project and a small test too."] = False


class Serve(Request):
    """Run the app and its workers until interrupted, and print the lead's link. A new folder becomes a workspace."""

    host: Annotated[str, "The address to listen on. The default serves this computer only."] = "127.0.0.1"
    port: Annotated[Count, "The port to listen on."] = 8501
    url: Annotated[str | None, "The address that people use, for their links."] = None


# With no workspace


class Methods(Request):
    """List the strategies and the models."""


class PredictFromFile(Predict, kw_only=False):
    """Score new essays with a saved model, and no workspace."""

    model: Annotated[File, "The file of a saved model."]
    _: KW_ONLY
    project: Annotated[str | None, "The same as `item`."] = None


class Select(ReadsEssays, GivesTable, kw_only=False):
    """Pick essays to hand-score, once, with no project."""

    essays: Annotated[Table, "A table of essays, or a zip or folder of them."]
    n: Annotated[Count, "How many essays."]
    _: KW_ONLY
    strategy: Annotated[Word, "How they are picked. `methods` lists the strategies."] = None
    scale: Annotated[str, "Only for kmeans, which makes a cluster for each score."] = "0-4"
    seed: Seed = 0


class Evaluate(ReadsTable, kw_only=False):
    """Work out the report's figures for any table."""

    scores: Annotated[Table, "A table of scores."]
    _: KW_ONLY
    machine: Annotated[str, "The column of machine scores."]
    human: Annotated[Values, "A column of human scores. The first that you give is the reference."]
    groups: Groups = ()
    scale: Scale = None


class TrainDetector(ReadsTable, kw_only=False):
    """Train an error detector. If it is stopped, the same call resumes."""

    essays: Annotated[Table, "Essays with their errors in [[double brackets]], or FCE."]
    out: Annotated[File, "The detector's file."]
    _: KW_ONLY
    model: Annotated[str, "transformer, transformer:ENCODER, or the quicker bilstm."] = "transformer"
    text_column: TextColumn = None


class Simulate(Aim, ReadsTable, RunsInParallel, kw_only=False):
    """Replay scored essays, to compare models and strategies, or to see what a whole project would take."""

    essays: Annotated[Table, "A table of essays with their scores."]
    out: Folder
    _: KW_ONLY
    model: Annotated[List, "One or more models. In Python, also scikit-learn estimators."] = "gp"
    strategies: Annotated[List, "By default random and variance. In Python, also functions."] = None
    plan: Annotated[bool, "Replay whole projects to their last score, with a goal and a budget."] = False
    sizes: Annotated[List, "Numbers of training scores to measure at; by default 25,50,100,200."] = ()
    batch_size: Annotated[int | None, "Training essays in each round; by default 25."] = None
    runs: Annotated[Count, "How many random holdouts, or projects."] = 10
    trials: Trials = 1
    seed: Seed = 0
    scale: Scale = None
    text_column: TextColumn = None
    score_column: Annotated[str | None, "The column of scores, where it is not found by itself."] = None
    dataset_column: Annotated[str | None, "Simulate each of this column's values apart."] = None
    id_column: Annotated[str | None, "With a goal on the total, the column of students."] = None
    signals: Annotated[Values, "A column of outside scores to try."] = ()
    detector: Annotated[File, "An error detector to try as a signal."] = None
    start_from: Annotated[File, "A saved model to try as a signal."] = None


class ReproduceSampling(RunsInParallel, kw_only=False):
    """Miel's comparison of sampling methods, on ASAP prompts 3, 5 and 6."""

    data: Annotated[File, "ASAP's training_set_rel3.tsv or .xlsx, or a folder of promptN.tsv."]
    out: Folder
    _: KW_ONLY
    proposals: Annotated[bool, "Also try what the paper leaves open."] = False
    runs: Annotated[Count, "How many random holdouts."] = 3
    trials: Trials = 5
    seed: Seed = 0


class ReproduceMultitask(Request, kw_only=False):
    """Cummins & Rei's multi-task scorer, on FCE. On a CPU this takes hours."""

    data: Annotated[File, "A folder with FCE, as XML or as BEA-2019's JSON."]
    out: Folder
    _: KW_ONLY
    model: Annotated[List, "One or more models."] = "bilstm,lstm-50,lstm-300,transformer"
    objectives: Annotated[List, "Only these, such as aes,aes+lm+ged."] = ()
    seeds: Annotated[Count, "How many times each is trained."] = 3
    other_seeds: Annotated[Count, "The same, for all but Table 3."] = None
    gammas: Annotated[List, "The sweep of Figure 2."] = "0.1,0.4,0.7,0.9"
    preset: Annotated[Word, "The LSTMs' sizes: small, or paper, which wants a GPU."] = "small"
    encoder: Annotated[str | None, "A pretrained model's name or folder."] = None
    vectors: Annotated[File, "A word2vec or GloVe file for the LSTMs."] = None
    epochs: Annotated[Count, "At most so many."] = None
    jobs: Annotated[Count, "How many networks train at once."] = 1
