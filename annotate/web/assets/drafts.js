// What a scorer has given for an essay and not yet saved. It lasts as long as the tab.

class Drafts {
  constructor({ url, digest }) {
    Object.assign(this, { url, digest });
  }

  key(ticket) {
    return `draft ${this.url} ${ticket}`;
  }

  save(ticket, read) {
    sessionStorage.setItem(this.key(ticket), JSON.stringify({ ...read, digest: this.digest }));
  }

  drop(ticket) {
    sessionStorage.removeItem(this.key(ticket));
  }

  // The comment and marks always come back. Scores do only under the rubric that they were given by,
  // and never in place of scores that are stored.
  restore(view) {
    const draft = JSON.parse(sessionStorage.getItem(this.key(view.ticket)));
    if (!draft) return view;
    const notes = { ...view, comment: draft.comment, student_comment: draft.student_comment, errors: draft.errors };
    if (view.state !== "essay") return notes;
    if (draft.digest === this.digest) return draft;
    return { ...notes, lostScores: draft.scores.some((score) => score !== null) };
  }
}
