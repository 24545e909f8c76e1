"""A project's acceptance report."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime

from annotate.domain import Entry, Project, resolution
from annotate.engine.acceptance.figures import MAX_GROUPS
from annotate.engine.acceptance.report import Report, Section
from annotate.engine.planning import standard
from annotate.engine.screening import FLAGS, INFLATED
from annotate.errors import AnnotateError
from annotate.services.delivery import auditing, freezing
from annotate.services.exports import demo_label
from annotate.services.exports.evaluation import Evaluation
from annotate.services.progress import advice, state
from annotate.services.progress.state import Progress
from annotate.services.reads import Scorebook, differences, measures, scorebook
from annotate.services.report import fairness, verdict
from annotate.services.training import designs
from annotate.store import Database, Store, essays, starts
from annotate.store.rulings import REGRADE
from annotate.store.versions import Version


def report(store: Store, project: Project, groups: Sequence[str] = ()) -> Report:
    with scorebook.delivered(store, project.id) as (db, book, entries):
        found = Evaluation.load(db, book.ledger, groups or _prompt_column(db, project))
        now = state.progress(db, book.ledger)
        by_group = {} if verdict.scores_nobody(now) else fairness.of_project(db, book.ledger, list(found.groups))
        earlier = _earlier_model(db, project)
        kept = differences.kept_from_earlier(len(freezing.outdated(db, book.ledger)))
        awaited = auditing.awaited_second_reads(db, book.ledger)
    project, rubric = found.project, found.project.reported
    if project.screened < project.pool_end:
        raise AnnotateError("The essays are still being checked for flags. Try again in a moment.")
    sections = [
        Section(
            measure.name,
            () if measure.trait is None else rubric.traits[measure.trait].scale.labels,
            found.sample(measure),
            found.by_machine,
            measure.values(rubric, found.predicted("length_point").tolist()),
            found.groups,
        )
        for measure in measures.of(project)
    ]
    in_all, in_sample = (
        Counter(flag for each in some for flag in book.flags(each)) for some in (entries, found.entries)
    )
    flags = [
        (flag, meaning, in_all[flag], in_sample[flag])
        for flag, meaning in FLAGS.items()
        if flag != INFLATED or (book.version and book.version.outside)
    ]
    facts = _facts(found, book, entries, now) | earlier
    if verdict.scores_nobody(now) and project.goal_of != "machine" and not now.ledger.audit:
        shown = {name: facts[name] for name in facts if name not in ("Model", "Sample", "Machine QWK", "Started from")}
        return Report(project.title, None, [], shown, [], [], verdict.of(now), advice.by_scorers(now))
    students = differences.in_students(now.differences, project, project.is_settled) if now.differences else ""
    provisional = " ".join(filter(None, [kept, _provisional(found, len(awaited))])) or None
    said = f"{students} {advice.by_scorers(now)}".strip()
    return Report(project.title, provisional, sections, facts, flags, _sampling(found), verdict.of(now), said, by_group)


def _prompt_column(db: Database, project: Project) -> list[str]:
    """Prompts are the groups that a report has unasked, if there are few enough."""
    if project.task_column is None or len(essays.by_value(db, project.id, project.task_column)) > MAX_GROUPS:
        return []
    return [project.task_column]


def _earlier_model(db: Database, project: Project) -> dict[str, str]:
    if project.started_from is None:
        return {}
    found = starts.findings(db, project.id)
    said = [f"{project.started_from}. No figure here rests on its earlier ones.", found.agreement, *found.shifts]
    return {"Started from": " ".join(filter(None, said))}


def _provisional(found: Evaluation, second_reads: int) -> str | None:
    ledger = found.book.ledger
    if found.is_audit and not ledger.is_audit_read:
        return f"Only {len(found.cases):,} of the audit's {len(ledger.audit):,} essays count so far."
    if found.is_audit:
        return f"Audit essays that still wait for a second read: {second_reads:,}." if second_reads else None
    return (
        "These figures come from the holdout, which was watched while deciding when to stop, so they may flatter the "
        "model. The final word belongs to a fresh audit sample, scored after the model is frozen."
    )


def _facts(found: Evaluation, book: Scorebook, entries: Sequence[Entry], now: Progress) -> dict[str, str]:
    project, version = found.project, found.book.version
    assert version
    sources = Counter(book.score(entry).source for entry in entries)
    frozen, held = "frozen" if project.is_frozen else "not frozen", (~found.by_machine).sum()
    regrades = sum(ruling.kind == REGRADE for ruling in book.ledger.rulings.values())
    facts = {
        "Date": f"{datetime.now(UTC):%Y-%m-%d}",
        "Model": f"{version.name}, trained on {version.training_size:,} essays; {frozen}",
        **({"Outside signals": _outside(version)} if version.outside else {}),
        "Scale": project.reported.scales,
        "Essays": f"{len(entries):,}: "
        + ", ".join(f"{sources[each]:,} {each}" for each in ("human", "machine", "pending")),
        **_against_the_goal(now, sources["human"] / len(entries)),
        "Human reads": f"{book.ledger.reads_made:,} of all kinds",
        "Regrades": f"{regrades:,}. A regrade changes one student's score, and enters no figure here.",
        "Sample": f"{len(found.cases):,} {'audit' if found.is_audit else 'holdout'} essays, {held:,} held by a flag",
        "Reference": resolution.RULES[project.policy.resolution],
    }
    return facts | ({"Caution": demo_label.CAUTION} if demo_label.is_demo(project.title) else {})


def _outside(version: Version) -> str:
    names = ", ".join(each.name for each in version.outside)
    return f"{names}. The model learns from these numbers, and none of them counts as a human score."


def _against_the_goal(now: Progress, share_read: float) -> dict[str, str]:
    project, planned = now.project, now.forecast
    goal = standard.name_of(project.aim)
    goal = goal[0].upper() + goal[1:]
    if project.all_by_hand:
        goal = "Every essay scored by hand"
    elif project.item and project.item.goal:
        goal = f"Delivered QWK {project.item.goal:.2f} on the test's total"
    facts = {"Goal": goal, "Scored by people": f"{share_read:.1%} of the essays"}
    if planned is None:
        return facts
    if project.is_settled and (late := now.ledger.rank_count - now.ledger.judged):
        facts["Late essays"] = f"{late:,} came after the goal was met. They are checked apart, and not in its figures."
    if (found := planned.figures) is None or now.delivered is None or (now.is_all_by_hand and not now.scorers_loss):
        return facts
    where = ", on the total" if project.goal_on_total else ", on the weakest trait" * (len(project.trait_ids) > 1)
    read = "agrees only as your second reads do" if now.scorers_loss else "agrees"
    return facts | {
        "Delivered QWK": (
            f"{now.delivered[0]:.3f}, and at least {now.delivered[1]:.3f} with 95% confidence{where}. It compares the "
            f"delivered scores with reading every essay, and an essay that was read {read}."
        ),
        "Machine QWK": (
            f"{found.machine.text('{:.3f}')}{where}, estimated for all students from the random reads. The tables "
            "below are of the machine alone, and count each essay of the sample once."
        ),
    }


def _sampling(found: Evaluation) -> list[str]:
    project, ledger = found.project, found.book.ledger
    lines = [designs.of(project).description(ledger)]
    drawn = ledger.audit if found.is_audit else ledger.drawn
    if found.is_audit:
        lines.append(
            f"After the model was frozen, {len(drawn):,} essays were drawn at random from all that had then neither "
            "trained nor measured it, flagged ones included. Scorers saw no machine score. The figures set their reads "
            "against the scores that the machine had given, and those students now have the person's score."
        )
    coded = sum(rank in ledger.by_rank and ledger.by_rank[rank].by_rule.code is not None for rank in drawn)
    lost = sum(rank in ledger.set_aside and rank not in ledger.by_rank for rank in drawn)
    lines.append(
        f"Of the {len(drawn):,} drawn, {coded:,} got a condition code, and {lost:,} were erased or set aside; "
        "those are left out. The figures use the rest in the order drawn, up to the first that lacks a read. Identical "
        "texts count once. Adjudications and regrades enter no figure. An essay that was drawn after it had been read "
        "blind in the review queue counts with that read, against the machine's score."
    )
    if project.freezes > 1:
        lines.append(f"The project has been frozen {project.freezes} times. Any earlier audit is not reported here.")
    return lines
