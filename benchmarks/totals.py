"""Do totals keep their spread, and their pass mark? python -m benchmarks.totals PART [RUNS]

The parts `spread`, `total` and `marks` rehearse the test whose students are made up. Strong and weak classes are drawn
by ability plus as much noise.
`traits` is a live project on 1,000 of ELLIPSE's essays, with `gp-reader` and the goal on the total.
"""

import sys
import warnings

import numpy as np
import pandas as pd

import annotate
from annotate.domain import STANDARD
from annotate.engine.metrics import qwk
from annotate.engine.planning.standard import USUAL_QWK_OF_TOTAL
from annotate.simulation import rehearsal, whole_test
from annotate.simulation.rehearsal import Cohort
from benchmarks import corpora, made_up_test
from benchmarks.plan import FIRST_SEED
from benchmarks.replay_raters import ELLIPSE_TRAITS


def items():
    return [
        whole_test.Answers.of(Cohort.of(data, cache=corpora.CACHE), data.texts, range(len(data.scale)))
        for data in made_up_test.datasets()
    ]


def dealt_out(answered, seed):
    ability, dealt = made_up_test.students(seed)
    return ability, [
        whole_test.Answers(i.cohort, i.rows[own], i.values) for i, own in zip(answered, dealt, strict=True)
    ]


def kept(true, delivered, ability, seed):
    weak, *_, strong = np.array_split(np.argsort(ability + np.random.default_rng(seed).normal(size=len(true))), 4)
    gaps = [each[strong].mean() - each[weak].mean() for each in (delivered, true)]
    return {"spread": delivered.std() / true.std(), "gap": gaps[0] / gaps[1]}


def spread():
    """By default each item is a project by itself, so one rehearsal of each serves every dealing of the students."""
    true, delivered = [], []
    for item in items():
        *_, last = rehearsal.rehearse(item.cohort, STANDARD)
        true.append(item.cohort.human[item.rows])
        delivered.append(np.where(last.evidence.is_left, last.evidence.traits[0].machine, item.cohort.human)[item.rows])
        print(f"Read {last.reads} of {len(item.cohort.texts)}.")
    for seed in range(FIRST_SEED, FIRST_SEED + 20):
        ability, dealt = made_up_test.students(seed)
        yield kept(
            *(np.take_along_axis(np.array(each), dealt, 1).sum(axis=0) for each in (true, delivered)), ability, seed
        )


def marks(runs=3):
    """The items have no goal of their own, which leaves the most to the machine."""
    answered = items()
    for seed in range(FIRST_SEED, FIRST_SEED + runs):
        ability, answers = dealt_out(answered, seed)
        mark = np.quantile(sum(each.cohort.human[each.rows] for each in answers), (0.2, 0.5, 0.8)[seed % 3])
        covered = []
        for stage in whole_test.rehearse(answers, 0.0, seed, batch_size=100, marks=[mark]):
            wrong = ((stage.true >= mark) != (stage.delivered >= mark)).sum()
            covered += [found.students.low <= wrong <= found.students.high] if (found := stage.plan.wrong) else []
        yield {
            "reads": sum(stage.reads),
            "wrong": wrong / len(stage.true),
            "expected": found.students.value / len(stage.true),
            "covered": covered[-1],
            "on the way": np.mean(covered),
        } | kept(stage.true, stage.delivered, ability[stage.order], seed)


def total(runs=3):
    """With the goal on the total, at its usual QWK."""
    answered = items()
    for seed in range(FIRST_SEED, FIRST_SEED + runs):
        ability, answers = dealt_out(answered, seed)
        *_, last = whole_test.rehearse(answers, USUAL_QWK_OF_TOTAL, seed, batch_size=100)
        said = {"reads": sum(last.reads), "gap as told": last.plan.figures.gap_kept}
        yield said | kept(last.true, last.delivered, ability[last.order], seed)


def traits(runs=6):
    """The workspace's cache is kept, so that the encoders read the essays only once."""
    table = pd.read_csv(corpora.folder() / "ellipse" / "essays.csv").sample(1000, random_state=FIRST_SEED)
    table = table.rename(columns={"text_id_kaggle": "essay_id", "full_text": "essay"}).astype({"essay_id": str})
    scores, rubric = table.set_index("essay_id")[list(ELLIPSE_TRAITS)], corpora.CACHE / "ellipse.toml"
    scale = ",".join(f"{half / 2:g}" for half in range(2, 11))
    rubric.write_text("".join(f'[[traits]]\nname = "{name}"\nscale = "{scale}"\n' for name in ELLIPSE_TRAITS))
    for file in (corpora.CACHE / "ellipse").glob("annotate.db*"):
        file.unlink()
    workspace = annotate.Workspace(corpora.CACHE / "ellipse")
    for seed in range(FIRST_SEED, FIRST_SEED + runs):
        options = {"name": str(seed), "rubric": rubric, "model": "gp-reader", "seed": seed}
        project = workspace.create_project(table[["essay_id", "essay"]], **options)
        project.goal(of="total")
        while len(ids := project.batch()["essay_id"]):
            project.record(scores.loc[ids].reset_index(), scorer="ELLIPSE")
        export, true = project.export().set_index("essay_id"), scores.sum(axis=1)
        given, by_machine = export["score"].astype(float), export["source"] == "machine"
        yield {
            "share read": 1 - by_machine.mean(),
            "agreement": 1 - ((given - true)[by_machine] ** 2).mean() / (2 * true.var()),
            "delivered QWK": qwk(true, given[true.index]),
            "spread": given.std() / true.std(),
        }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rows = []
    for row in {"spread": spread, "total": total, "marks": marks, "traits": traits}[sys.argv[1]](
        *map(int, sys.argv[2:])
    ):
        print(pd.Series(row).astype(float).round(3).to_dict(), flush=True)
        rows.append(row)
    print(pd.DataFrame(rows).astype(float).agg(["min", "mean", "max"]).round(3).to_string())
