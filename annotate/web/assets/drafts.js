// What a scorer has given for an essay and not yet saved. It lasts as long as the tab.

const notesOf = ({ comment, student_comment, errors }) => ({ comment, student_comment, errors });

// Of three versions: what both began from, this tab's, and what was saved elsewhere meanwhile.
function joinedText(base, ours, theirs, separator) {
  if (ours === base || theirs.includes(ours.trim())) return theirs;
  if (theirs === base || !theirs) return ours;
  const known = theirs.split(separator);
  return [...known, ...ours.split(separator).filter((part) => !known.includes(part))].join(separator);
}

function joinedMarks(base, ours, theirs) {
  if (JSON.stringify(ours) === JSON.stringify(base)) return theirs;
  if (!ours || !theirs) return ours ?? theirs;
  const isNew = ([start, end]) => !theirs.some(([from, to]) => start <= to && from <= end);
  return [...theirs, ...ours.filter(isNew)].sort((a, b) => a[0] - b[0]);
}

class Drafts {
  constructor({ url, digest }) {
    Object.assign(this, { url, digest });
  }

  // An essay that comes back after a break or a pause has a new ticket, and the same draft.
  key(view) {
    return `draft ${this.url} ${view.draft}`;
  }

  save(view, read) {
    const base = { read: view.read, ...notesOf(view) };
    sessionStorage.setItem(this.key(view), JSON.stringify({ ...read, digest: this.digest, base }));
  }

  drop(view) {
    sessionStorage.removeItem(this.key(view));
  }

  // The comment and marks always come back, beside any that were saved elsewhere. Scores do only under the rubric
  // that they were given by, and never in place of scores that are stored.
  restore(view) {
    const draft = JSON.parse(sessionStorage.getItem(this.key(view)));
    if (!draft) return view;
    const notes = { ...view, ...this.notes(draft, view) };
    if (view.state !== "essay") return notes;
    if (draft.digest === this.digest) return draft;
    return { ...notes, lostScores: draft.scores.some((score) => score !== null) };
  }

  notes(draft, view) {
    const { base } = draft;
    if (!base || base.read === view.read) return notesOf(draft);
    return {
      comment: joinedText(base.comment, draft.comment, view.comment, "; "),
      student_comment: joinedText(base.student_comment, draft.student_comment, view.student_comment, "\n"),
      errors: joinedMarks(base.errors, draft.errors, view.errors),
    };
  }
}
