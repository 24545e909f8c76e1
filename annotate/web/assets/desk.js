// The scoring screen. Users' text is only ever set as textContent.

// Those who wait ask less often when the server is slow, so that they cannot crowd out those who score.
const POLL_MS = 300;
const POLL_BACKOFF = 30;
const SLOWEST_POLL_MS = 3000;
const KEEP_MS = 60000;

// A lead has nobody to write to, or to alert.
const TO_THE_LEAD = { note: "comment for your lead", alerts: "alerts your lead", alerted: "Your lead has been alerted" };
const TO_ONESELF = { note: "note for yourself", alerts: "raises an alert", alerted: "The alert is under Essays, Alerts" };

class Desk {
  // `tell` asks the page for new data, or for another item. `earlier` is the desk that this one replaces.
  constructor(root, data, tell, earlier) {
    this.root = root;
    this.data = data;
    this.tell = tell;
    this.words = data.isLead ? TO_ONESELF : TO_THE_LEAD;
    this.drafts = new Drafts(data);
    this.view = { state: "waiting", ticket: null };
    this.busy = false;
    this.unsaved = false;
    this.alertsUnsent = 0;
    this.readyAt = 0;
    this.keptAt = -Infinity;
    this.stopper = new AbortController();
    this.build();
    this.listen();
    if (earlier?.view.ticket && !earlier.busy) this.takeOver(earlier);
    else this.act("current");
    this.fetchComments();
  }

  // Scoring goes on without them if this fails.
  async fetchComments() {
    const bank = await this.post("comments", {}).then((response) => response.json()).catch(() => null);
    if (bank && !this.stopper.signal.aborted) this.forStudent.remember(bank.comments);
  }

  takeOver({ view, held, refusal }) {
    this.held = held;
    this.show(view);
    if (refusal) this.say(refusal, true);
  }

  el(id) {
    return this.root.querySelector(`#${id}`);
  }

  build() {
    const { data } = this;
    const el = (id) => this.el(id);
    const guide = new Guide(el, data);
    this.marker = new Marker(this.root, data.marking, () => this.saveDraft(), this.stopper.signal);
    this.forStudent = new StudentComment(el, data.maxComment, () => this.saveDraft(), () => this.marker.takePassage());
    this.card = new Scorecard(el, data, {
      ready: () => this.ready(),
      say: (text, trouble) => this.say(text, trouble),
      changed: () => this.saveDraft(),
      complete: () => this.submit(),
      turned: (trait) => guide.describe(trait),
    });
    const propose = (comment) => this.attempt("propose", { ticket: this.view.ticket, trait: this.card.place, comment });
    this.proposal = new Proposal(el, data, propose, (text, trouble) => this.say(text, trouble));
    el("keys").textContent = [
      ...(data.marking ? ["First select each error to mark it (by touch, then press Mark); click a mark to remove it."] : []),
      ...this.card.help,
      `← goes back, Shift+→ skips, / starts a ${this.words.note}, ${data.codes.length ? "! gives no score, " : ""}↓ scrolls.`,
      ...this.proposal.help,
      "; starts a comment for the student, and = with its key adds one of your earlier ones. Select some words first, and it is about those.",
      `? ${this.words.alerts}, with your comment, that the essay suggests harm to someone. Then score it as usual.`,
    ].join("\n");
    this.say(this.card.help[0]);
    el("comment").placeholder = `A ${this.words.note} (press /)`;
    el("comment").maxLength = data.maxComment;
    measureTop(el("desk"), this.stopper.signal);
  }

  listen() {
    const options = { signal: this.stopper.signal };
    document.addEventListener("keydown", (event) => this.press(event), options);
    for (const type of ["keydown", "pointermove", "pointerdown", "wheel"]) {
      document.addEventListener(type, () => this.keep(), options);
    }
    window.addEventListener("beforeunload", (event) => (this.unsaved || this.alertsUnsent || this.isEdited) && event.preventDefault(), options);
    // Whoever goes in spite of that warning has given up a changed score. A phone gives no warning, so notes are sent.
    window.addEventListener("pagehide", () => this.leave(this.notesOnly()), options);
    this.el("back").onclick = () => this.step("back");
    this.el("forward").onclick = () => this.step("forward");
    this.el("save").onclick = () => this.confirm();
    this.el("alert").onclick = () => this.alert();
    this.el("onward").onclick = () => this.confirm();
    this.el("skip").onclick = () => this.skip();
    this.el("unfold").onclick = () => this.el("unfold").setAttribute("aria-expanded", this.el("unfold").ariaExpanded !== "true");
    this.el("comment").oninput = () => this.saveDraft();
  }

  read() {
    return { ...this.card.read, comment: this.el("comment").value, student_comment: this.forStudent.text, errors: this.marker.errors };
  }

  // The read that is stored, with the comment and marks that are on screen.
  notesOnly() {
    return { ...this.read(), scores: this.view.scores, code: this.view.code, ticks: this.view.ticks };
  }

  // What to save of an essay that was scored before. Scores for only some traits cannot replace a code.
  correction() {
    return this.card.isComplete ? this.read() : this.notesOnly();
  }

  corrects(read) {
    const spelled = ({ scores, code, ticks, comment, student_comment, errors }) => JSON.stringify([scores, code, ticks?.[0] ?? [], comment.trim(), student_comment.trim(), errors]);
    return this.view.state === "scored" && spelled(read) !== spelled(this.view);
  }

  get isEdited() {
    return this.corrects(this.read());
  }

  get halfScored() {
    return this.view.state === "scored" && !this.card.isComplete ? `Not every trait had a score, so that essay stays ${this.view.code}.` : "";
  }

  submission(read) {
    return { ticket: this.view.ticket, read: this.view.read, rubric: this.data.digest, ...read };
  }

  saveDraft() {
    this.drafts.save(this.view, this.read());
    if (this.view.state === "scored") this.offerToSave();
  }

  offerToSave(trouble = "") {
    const { code, scores } = this.view;
    const next = this.isEdited ? "Your change is not saved yet." : "Choose another score to correct it.";
    this.say(`${trouble} You gave this essay ${code ?? scores.filter(Boolean).join(", ")}. ${next}`.trim(), Boolean(trouble));
    this.el("save").hidden = !(this.isEdited && this.card.isComplete);
  }

  // Gives the reason, if a correction could not be saved.
  async leave(read) {
    if (this.held) this.post("leave", { ticket: this.held }).catch(() => {});
    if (this.unsaved || !this.corrects(read)) return "";
    const answer = await this.attempt("submit-and-leave", this.submission(read));
    if (!answer || answer.refusal) return answer?.refusal ?? "The server did not answer. Go back to that essay to save it.";
    this.drafts.drop(this.view);
    return "";
  }

  // The menu has taken the desk off the page, so only a dialog can still tell the scorer anything.
  async close() {
    const reason = await this.leave(this.correction());
    if (reason) window.alert(`Your change to a scored essay was not saved. ${reason}`);
    else if (this.halfScored) window.alert(this.halfScored);
  }

  stop() {
    this.stopper.abort();
    clearTimeout(this.poll);
  }

  press(event) {
    const target = event.composedPath()[0];
    if (target === this.el("comment")) {
      if (!event.isComposing && ["Enter", "Escape"].includes(event.key)) this.el("paper").focus();
      return;
    }
    if (isPagesField(target) || this.forStudent.takes(event, target) || this.proposal.takes(event, target)) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.repeat) {
      if (event.key === "Enter") event.preventDefault();
      return;
    }
    const action = this.actionFor(event, target);
    if (action) {
      event.preventDefault();
      action();
    }
  }

  actionFor(event, target) {
    const { key, shiftKey } = event;
    if (key === "ArrowLeft") return () => this.step("back");
    if (key === "ArrowRight") return () => (shiftKey ? this.skip() : this.step("forward"));
    if (key === "?") return () => this.alert();
    if (key === "/") return () => this.el("comment").focus();
    if (key === ";") return () => this.forStudent.write();
    if (key === "=") return () => this.forStudent.choose();
    return this.card.actionFor(event, target) ?? (key === "Enter" && !pressesItself(target) ? () => this.confirm() : null);
  }

  ready() {
    return ["essay", "scored"].includes(this.view.state) && !this.busy && performance.now() >= this.readyAt;
  }

  submit(read = this.read()) {
    return this.act("submit", this.submission(read), `Saved: ${read.code ?? read.scores.filter(Boolean).join(", ")}.`);
  }

  // Enter goes on to another item, ends the feedback, or saves a correction.
  confirm() {
    if (this.view.elsewhere) {
      if (performance.now() >= this.readyAt) this.tell("move", this.view.elsewhere);
    } else if (this.view.state === "feedback") {
      if (!this.busy && performance.now() >= this.readyAt) this.act("current");
    } else if (this.ready() && this.card.isComplete) this.submit();
  }

  skip() {
    if (this.view.state !== "essay" || !this.ready()) return;
    this.act("skip", { ticket: this.view.ticket, comment: this.el("comment").value });
  }

  // It is sent until the server answers, while scoring goes on.
  async alert() {
    if (this.view.ticket === null) return;
    const call = { ticket: this.view.ticket, comment: this.el("comment").value };
    this.el("paper").focus();
    this.alertsUnsent += 1;
    let answer;
    while (!(answer = await this.attempt("alert", call))) await sleep(RETRY_MS);
    this.alertsUnsent -= 1;
    this.say(answer.refusal ?? `${this.words.alerted}. Score the essay as usual.`, Boolean(answer.refusal));
  }

  async step(direction) {
    const { state, ticket, practice } = this.view;
    const revisiting = state === "scored";
    if (this.busy || practice || (direction === "forward" && !revisiting)) return;
    let warning = this.halfScored;
    if (this.corrects(this.correction())) {
      const answer = await this.submit(this.correction());
      if (!answer || answer.status === RUBRIC_CHANGED || answer.view?.not_saved) return;
      warning = answer.refusal ?? warning;
    }
    await this.act(direction, { ticket: revisiting ? ticket : null });
    if (warning) this.say(warning, true);
  }

  // Only a person who is at the screen keeps their essay: a tab left open must not hold up the round.
  keep() {
    if (!this.held || performance.now() - this.keptAt < KEEP_MS) return;
    this.keptAt = performance.now();
    this.post("keep", { ticket: this.held }).catch(() => {});
  }

  post(action, call) {
    return post(this.data.url, action, call);
  }

  // Every call is safe to repeat, so it is sent until the server answers.
  async act(action, call = {}, done = "") {
    clearTimeout(this.poll);
    const turn = (this.turn = Symbol());
    this.busy = action !== "current";
    this.unsaved = action === "submit";
    const [began, shown] = [performance.now(), this.view];
    let answer;
    while (!(answer = await this.attempt(action, call))) {
      await sleep(RETRY_MS);
      if (turn !== this.turn || (this.stopper.signal.aborted && !this.unsaved)) return;
    }
    if (turn !== this.turn) return;
    const notSaved = answer.refusal ?? answer.view.not_saved;
    // After a pause the server has the notes, and the score is to be given afresh.
    if (answer.view && answer.view.state !== "scored" && ["submit", "skip"].includes(action)) this.drafts.drop(shown);
    if (this.stopper.signal.aborted) {
      if (this.unsaved && notSaved) window.alert(notSaved);
      return;
    }
    if (answer.view && action === "submit" && (call.student_comment || this.view.student_comment)) this.fetchComments();
    this.busy = this.unsaved = false;
    this.refusal = answer.refusal;
    if (answer.view) {
      this.show(answer.view, answer.view.done || done, action);
    } else {
      this.card.turnTo(this.card.place);
      this.say(answer.refusal, true);
      if (answer.status === RUBRIC_CHANGED) this.tell("outdated", true);
    }
    if (this.view.ticket === null && answer.status !== 403) {
      const pause = this.view.state === "done" ? SLOWEST_POLL_MS : POLL_MS + POLL_BACKOFF * (performance.now() - began);
      this.poll = setTimeout(() => this.act("current"), Math.min(pause, SLOWEST_POLL_MS));
    }
    return answer;
  }

  attempt(action, call) {
    const next = () => (this.unsaved ? "Your score is not saved yet: keep this page open." : "Trying again.");
    return attempt(this.data.url, action, call, (reason) => this.say(`${reason} ${next()}`, true));
  }

  show(view, done = "", action = "current") {
    const isFirst = this.view.scored_by_me === undefined;
    const changed = view.ticket !== this.view.ticket || view.state !== this.view.state || view.read !== this.view.read;
    const keepMessage = action === "current" && !this.el("message").classList.contains("trouble");
    const message = keepMessage ? this.el("message").textContent : done;
    const [revisiting, feedback] = ["scored", "feedback"].map((state) => view.state === state);
    const idle = view.ticket === null;
    this.view = view;
    if (!revisiting) this.held = view.ticket;
    this.el("desk").dataset.state = view.state;
    this.el("waiting").textContent = idle ? view.message : "";
    this.el("onward").hidden = !view.elsewhere;
    this.el("prompt").textContent = view.prompt ? `Prompt: ${view.prompt}` : "";
    this.el("practice").textContent = idle ? "" : view.message;
    this.el("count").textContent = `You have scored ${view.scored_by_me}`;
    // Why a score did not count stays in sight while the screen waits.
    if (action !== "current" || changed) this.notSaved = view.not_saved;
    this.say(this.notSaved || message, Boolean(this.notSaved));
    this.el("comment").disabled = idle || feedback;
    this.el("back").disabled = view.scored_by_me === 0 || view.practice;
    this.el("forward").hidden = !revisiting;
    // Key points have their own button for Enter.
    const isSuggested = view.state === "essay" && view.scores.length > 0 && !this.data.traits.every(({ points }) => points.length);
    this.el("save").hidden = !(feedback || isSuggested);
    this.el("save").replaceChildren(feedback ? "Next" : isSuggested ? "Confirm" : "Save", make("span", " (Enter)"));
    this.el("skip").hidden = revisiting || view.practice;
    this.el("skip").disabled = this.el("alert").disabled = idle;
    if (changed) this.open(view, isFirst);
    if (view.key_points && view.key_points !== this.data.keyPoints) this.tell("outdated", true);
    if (revisiting) this.offerToSave(this.notSaved);
  }

  open(view, isFirst) {
    const feedback = view.state === "feedback";
    const read = this.drafts.restore(view);
    this.marker.show(view.text, read.errors, view.evidence);
    this.card.show(read.scores, read.code, view.ticket === null || feedback, read.ticks);
    this.el("proposing").hidden = true;
    this.el("comment").value = read.comment;
    this.forStudent.show(read.student_comment ?? "", view.ticket === null || view.practice);
    if (read.lostScores) this.say("Your lead changed the rubric, so give this essay's scores again.", true);
    this.el(feedback ? "guide" : "paper").scrollTop = 0;
    // Choosing a project leaves the focus in its box. But someone who is typing there must not lose it to a new essay.
    const focused = document.activeElement;
    const isTyping = isPagesField(focused) && (!isFirst || focused.ariaExpanded === "true");
    if (!isTyping) this.el("paper").focus({ preventScroll: true });
    this.readyAt = performance.now() + (view.state === "scored" && !view.not_saved ? 0 : GUARD_MS);
  }

  say(text, trouble = false) {
    this.el("message").textContent = text;
    this.el("message").classList.toggle("trouble", trouble);
  }
}

// Streamlit calls this again after every rerun and reconnection. The desk lives on unless its data changed.
export default function ({ parentElement, data, setTriggerValue }) {
  const signature = JSON.stringify(data);
  if (parentElement.signature !== signature || parentElement.desk.stopper.signal.aborted) {
    const earlier = parentElement.desk;
    earlier?.stop();
    parentElement.desk = new Desk(parentElement, data, setTriggerValue, earlier);
    parentElement.signature = signature;
  }
  const { desk } = parentElement;
  return () => {
    desk.stop();
    setTimeout(() => parentElement.desk === desk && desk.close(), 500);
  };
}
