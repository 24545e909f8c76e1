"""A test's acceptance report: the total, and then each item."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import compress

import numpy as np

from annotate.domain import Project, spelled
from annotate.engine.acceptance.figures import MAX_GROUPS, MIN_FOR_VERDICT, Figure, Sample
from annotate.engine.acceptance.report import Report, Section, Verdict
from annotate.engine.planning.bias import Bias
from annotate.engine.planning.standard import as_goal
from annotate.engine.screening import FLAGS
from annotate.errors import AnnotateError
from annotate.services.exams import roll, samples, standing, totals, wording
from annotate.services.exams.standing import ExamProgress
from annotate.services.exports import demo_label
from annotate.services.reads import differences, subgroups
from annotate.services.report import fairness, reporting, verdict
from annotate.store import Database, Store, exams
from annotate.store.exams import Exam

WATCHED = (
    "These figures come from the random reads, which were watched while deciding when to stop. The final word belongs "
    "to an audit of fresh students, drawn after the test is frozen."
)


def report(store: Store, exam_id: int, groups: Sequence[str] = ()) -> Report:
    with store.reading() as db:
        exam, items, now = exams.get(db, exam_id), roll.scorable(db, exam_id), standing.progress(db, exam_id)
        in_order = [each.name for each in roll.in_random_order(db, exam, items)]
        headings = [subgroups.heading_of(name, exam.layout.about_students) for name in groups]
        columns = roll.columns_of(db, exam, items, in_order) if groups else {}
    own = [_of_item(store, item, headings) for item in items]
    delivered = {
        name: float(line.total) for name, line in totals.lines(store, exam_id).items() if line.total is not None
    }
    with store.reading() as db:
        gaps = samples.read_in_full(db, items, exam.audit)
        is_audit = len(gaps) >= min(MIN_FOR_VERDICT, len(exam.audit)) > 0
        gaps = gaps if is_audit else samples.read_in_full(db, items, in_order)
    sample = {name: each for name, each in gaps.items() if each and name in delivered}
    if not sample:
        raise AnnotateError("There is nothing to evaluate: no random student has had all answers read, and a total.")
    by_group = {heading: [columns.get(name, {}).get(heading, "") for name in sample] for heading in headings}
    if crowded := [heading for heading, names in by_group.items() if len(set(names)) > MAX_GROUPS]:
        raise AnnotateError(f"The column {crowded[0]!r} has more than {MAX_GROUPS} groups.")
    given = np.array([delivered[name] for name in sample])
    by_people, by_machine, before_audit, *by_read = np.array(list(sample.values())).T
    reads = np.column_stack([given + by_people + each for each in by_read])

    def section(name: str, scores: np.ndarray) -> Section:
        judged = Sample(given + by_people, scores, scores, reads, None)
        return Section(name, (), judged, np.ones(len(given), bool), None, by_group, is_of_students=True)

    sections = [section("The total, as delivered", given + before_audit)] if is_audit else []
    sections.append(section("The total, by the machine alone", given + by_machine))
    sections += [each for made in own for each in made.sections]
    if not any(made.sections for made in own):
        return Report(
            exam.name, None, [], _facts(now, len(delivered), len(sample), is_audit), [], [], _verdict(now, items, own)
        )
    waiting = f"Only {len(gaps):,} of the audit's {len(exam.audit):,} students count so far."
    provisional = WATCHED if not is_audit else waiting if len(gaps) < len(exam.audit) else None
    provisional = " ".join(filter(None, [differences.kept_from_earlier(now.outdated), provisional])) or None
    facts = _facts(now, len(delivered), len(sample), is_audit) | _item_facts(exam, items, own)
    sampling = _sampling(exam, is_audit, len(gaps) - len(sample))
    with store.reading() as db:
        tables = _by_group(db, exam_id, headings, columns)
    judged = _verdict(now, items, own)
    return Report(exam.name, provisional, sections, facts, _flags(own), sampling, judged, wording.students(now), tables)


def _by_group(
    db: Database, exam_id: int, headings: Sequence[str], columns: Mapping[str, Mapping[str, str]]
) -> dict[str, list[Figure]]:
    if not headings:
        return {}
    whole = roll.Roll.load(db, exam_id, as_settled=False)
    has_total, sitting = whole.with_totals()
    names, bias, found = [each.name for each in compress(whole.students, has_total)], Bias(sitting.items), {}
    for heading in headings:
        groups = subgroups.of_students(heading, names, columns).items()
        found[heading] = fairness.by_group(bias, {name: np.isin(range(len(names)), own) for name, own in groups})
    return found


def _verdict(now: ExamProgress, items: Sequence[Project], reports: Sequence[Report]) -> Verdict:
    """An item has one row, with the first of its criteria. Its own report has them all."""
    exam, found, holdups = now.exam, now.figures, [item.holdup for item in now.items]
    criteria = []
    if exam.goal and found:
        shown = f"At least {found.bound:.3f} with 95% confidence"
        shown += f"; the audit finds {now.audited.qwk.text('{:.3f}')}" if now.audited and now.audited.qwk else ""
        criteria.append(("Delivered QWK of the total", shown, f"{as_goal(exam.goal)}."))
    audit = f"; the audit finds {now.audited.wrong.text('{:.1%}')}" if now.audited and now.audited.wrong else ""
    criteria += [verdict.of_decisions(now.wrong, exam.pass_marks, audit)] if now.wrong else []
    for item, made in zip(items, reports, strict=True):
        if made.sections and made.verdict.criteria:
            name, value, asked = made.verdict.criteria[0]
            criteria.append((f"{item.short_name}: {name}", f"{value}. {made.verdict.sentence}", asked))
    criteria += verdict.of_the_team(holdups) * bool(now.held_up or any(item.policy.second_share for item in items))
    if now.held_up:
        return Verdict(f"The scores are not ready. {now.held_up[0].name}: {now.held_up[0].holdup}", criteria)
    if all(made.verdict.sentence == verdict.BY_PEOPLE for made in reports):
        return Verdict(verdict.BY_PEOPLE, criteria)
    if now.overturned:
        return Verdict(f"The audit shows that the scores miss the goal on {', '.join(now.overturned)}.", criteria)
    meet = "meet" if now.is_ready else "are not shown to meet"
    return Verdict(f"The scores {meet} the goal, which is {wording.goal_of(now)}.", criteria)


def _of_item(store: Store, item: Project, groups: Sequence[str]) -> Report:
    name = item.short_name
    try:
        made = reporting.report(store, item, groups)
    except AnnotateError as error:
        raise AnnotateError(f"{name}: {error}") from None
    titles = [f"Item {name}" + (f": {each.name}" if len(made.sections) > 1 else "") for each in made.sections]
    return replace(
        made,
        sections=[replace(each, name=title) for each, title in zip(made.sections, titles, strict=True)],
    )


def _facts(now: ExamProgress, with_total: int, sampled: int, is_audit: bool) -> dict[str, str]:
    exam = now.exam
    missing = "counts as the item's lowest score" if exam.missing_is_lowest else "leaves the student with no total"
    frozen = "frozen" if now.is_frozen else "not frozen"
    facts = {
        "Date": f"{datetime.now(UTC):%Y-%m-%d}",
        "Students": f"{now.students:,}, of whom {with_total:,} have a total; {frozen}",
        "Total": f"The weighted sum of the items' scores. An answer that is missing, or has a code, {missing}.",
        "Goal": f"The goal is {wording.goal_of(now)}.",
        "Estimates": wording.figures(now) or "None yet",
        "Human reads": f"{now.reads:,} of all kinds",
        "Sample": f"{sampled:,} {'audit' if is_audit else 'random'} students",
    }
    return facts | ({"Caution": demo_label.CAUTION} if demo_label.is_demo(exam.name) else {})


def _item_facts(exam: Exam, items: Sequence[Project], reports: Sequence[Report]) -> dict[str, str]:
    facts = {}
    for item, made in zip(map(roll.item_of, items), reports, strict=True):
        shown = ("Scale", "Essays", "Model", "Sample", "Started from")
        said = [f"Weight: {spelled(item.weight)}", *(f"{key}: {made.facts[key]}" for key in shown if key in made.facts)]
        facts[f"Item {item.name}"] = ". ".join(each.rstrip(".") for each in said) + "."
    elsewhere = "It was scored elsewhere, so it is the same on both sides of every comparison."
    return facts | {
        f"Item {name}": f"Weight: {spelled(weight)}. {elsewhere}" for name, weight in exam.scored_items.items()
    }


def _flags(reports: Sequence[Report]) -> list[tuple[str, str, int, int]]:
    in_all, in_sample = Counter[str](), Counter[str]()
    for flag, _, every, sampled in (row for made in reports for row in made.flags):
        in_all[flag] += every
        in_sample[flag] += sampled
    return [(flag, FLAGS[flag], count, in_sample[flag]) for flag, count in in_all.items()]


def _sampling(exam: Exam, is_audit: bool, left_out: int) -> list[str]:
    lines = [
        f"At import, the students were shuffled once (seed {exam.seed}), and every item took its random reads in that "
        "order. Every read trains its item's model, so a machine score for an answer that was read comes from a model "
        "that was fitted without its score."
    ]
    if is_audit:
        lines.append(
            f"After the test was frozen, {len(exam.audit):,} students were drawn at random, and people read blind each "
            "of their answers that the machine had scored. “As delivered” sets the totals that students got against "
            "the totals of people's scores alone, so an answer that a person had already scored agrees. An item's own "
            "tables are of its answers among these, where there are enough, and otherwise of its random reads."
        )
    lines.append(
        "The total's figures use the students in the order drawn, up to the first who lacks a read. Left out, with no "
        f"total or with an answer that nobody could score: {left_out:,}. A regraded answer is the same on both sides. "
        "A total has a second read where each of the student's scored answers has one."
    )
    return lines
