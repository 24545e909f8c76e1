// The scoring screen. Users' text is only ever set as textContent.

// A second press this soon after a new essay appeared was meant for the last one.
const GUARD_MS = 700;
// Those who wait ask less often when the server is slow, so that they cannot crowd out those who score.
const POLL_MS = 300;
const POLL_BACKOFF = 30;
const SLOWEST_POLL_MS = 3000;
const RETRY_MS = 1000;
const KEEP_MS = 60000;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

class Desk {
  constructor(root, data) {
    this.root = root;
    this.data = data;
    this.view = { state: "waiting", ticket: null };
    this.busy = false;
    this.unsaved = false;
    this.alertsUnsent = 0;
    this.readyAt = 0;
    this.keptAt = -Infinity;
    this.stopper = new AbortController();
    this.build();
    this.listen();
    this.act("current");
  }

  el(id) {
    return this.root.querySelector(`#${id}`);
  }

  build() {
    const { data } = this;
    const el = (id) => this.el(id);
    const guide = new Guide(el, data);
    this.marker = new Marker(this.root, data.marking, () => this.saveDraft(), this.stopper.signal);
    this.card = new Scorecard(el, data, {
      ready: () => this.ready(),
      say: (text, trouble) => this.say(text, trouble),
      changed: () => this.saveDraft(),
      complete: () => this.submit(),
      turned: (trait) => guide.describe(trait),
    });
    el("keys").textContent = [
      ...(data.marking ? ["First select each error to mark it; click a mark to remove it."] : []),
      ...this.card.help,
      `← goes back, Shift+→ skips, / starts a comment, ${data.codes.length ? "! gives no score, " : ""}↓ scrolls.`,
      "? alerts your lead, with your comment, that the essay suggests harm to someone. Then score it as usual.",
    ].join("\n");
    this.say(this.card.help[0]);
    el("comment").maxLength = data.maxComment;
  }

  listen() {
    const options = { signal: this.stopper.signal };
    document.addEventListener("keydown", (event) => this.press(event), options);
    for (const type of ["keydown", "pointermove", "pointerdown", "wheel"]) {
      document.addEventListener(type, () => this.keep(), options);
    }
    window.addEventListener("beforeunload", (event) => (this.unsaved || this.alertsUnsent) && event.preventDefault(), options);
    window.addEventListener("pagehide", () => this.leave(), options);
    this.el("back").onclick = () => this.step("back");
    this.el("forward").onclick = () => this.step("forward");
    this.el("save").onclick = () => this.confirm();
    this.el("alert").onclick = () => this.alert();
    this.el("skip").onclick = () => this.skip();
    this.el("comment").oninput = () => this.saveDraft();
  }

  read() {
    return { ...this.card.read, comment: this.el("comment").value, errors: this.marker.errors };
  }

  saveDraft() {
    sessionStorage.setItem(this.draft(this.view.ticket), JSON.stringify(this.read()));
  }

  draft(ticket) {
    return `draft ${this.data.url} ${ticket}`;
  }

  leave() {
    if (this.held) this.post("leave", { ticket: this.held }).catch(() => {});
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
    const inField = target.isContentEditable || (["INPUT", "TEXTAREA", "SELECT"].includes(target.tagName) && target.type !== "checkbox");
    const closedMenu = target.getAttribute?.("aria-expanded") === "false" && event.key.length === 1;
    if ((inField && !closedMenu) || event.ctrlKey || event.metaKey || event.altKey) return;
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

  actionFor({ key, shiftKey }, target) {
    if (key === "ArrowLeft") return () => this.step("back");
    if (key === "ArrowRight") return () => (shiftKey ? this.skip() : this.step("forward"));
    if (key === "?") return () => this.alert();
    if (key === "/") return () => this.el("comment").focus();
    const pressesItself = ["BUTTON", "SUMMARY", "A"].includes(target.tagName);
    return this.card.actionFor(key) ?? (key === "Enter" && !pressesItself ? () => this.confirm() : null);
  }

  ready() {
    return ["essay", "scored"].includes(this.view.state) && !this.busy && performance.now() >= this.readyAt;
  }

  submit() {
    const { scores, code } = this.card.read;
    return this.act("submit", { ticket: this.view.ticket, ...this.read() }, `Saved: ${code ?? scores.join(", ")}.`);
  }

  // Enter ends the feedback, or saves a correction.
  confirm() {
    if (this.view.state === "feedback") {
      if (!this.busy && performance.now() >= this.readyAt) this.act("current");
    } else if (this.ready() && this.card.isComplete) this.submit();
  }

  skip() {
    if (this.view.state !== "essay" || !this.ready()) return;
    this.act("skip", { ticket: this.view.ticket, comment: this.el("comment").value }, "Skipped. It will not come back to you.");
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
    this.say(answer.refusal ?? "Your lead has been alerted. Score the essay as usual.", Boolean(answer.refusal));
  }

  async step(direction) {
    const { state, ticket, scores, code, comment, errors, practice } = this.view;
    const revisiting = state === "scored";
    if (this.busy || practice || (direction === "forward" && !revisiting)) return;
    const changed = JSON.stringify(this.read()) !== JSON.stringify({ scores, code, comment, errors });
    if (revisiting && changed && this.card.isComplete) await this.submit();
    this.act(direction, { ticket: revisiting ? ticket : null });
  }

  // Only a person who is at the screen keeps their essay: a tab left open must not hold up the round.
  keep() {
    if (!this.held || performance.now() - this.keptAt < KEEP_MS) return;
    this.keptAt = performance.now();
    this.post("keep", { ticket: this.held }).catch(() => {});
  }

  post(action, call) {
    const headers = { "Content-Type": "application/json" };
    const signal = AbortSignal.timeout(40000);
    return fetch(`${this.data.url}/${action}`, { method: "POST", headers, body: JSON.stringify(call), signal, keepalive: action === "leave" });
  }

  // Every call is safe to repeat, so it is sent until the server answers.
  async act(action, call = {}, done = "") {
    clearTimeout(this.poll);
    const turn = (this.turn = Symbol());
    this.busy = action !== "current";
    this.unsaved = action === "submit";
    const began = performance.now();
    let answer;
    while (!(answer = await this.attempt(action, call))) {
      await sleep(RETRY_MS);
      if (turn !== this.turn || (this.stopper.signal.aborted && !this.unsaved)) return;
    }
    if (turn !== this.turn || this.stopper.signal.aborted) return;
    this.busy = this.unsaved = false;
    if (answer.view) {
      if (["submit", "skip"].includes(action)) sessionStorage.removeItem(this.draft(call.ticket));
      this.show(answer.view, done, action);
    } else {
      this.card.keypad.type("");
      this.say(answer.refusal, true);
    }
    if (this.view.ticket === null && answer.status !== 403) {
      const pause = this.view.state === "done" ? SLOWEST_POLL_MS : POLL_MS + POLL_BACKOFF * (performance.now() - began);
      this.poll = setTimeout(() => this.act("current"), Math.min(pause, SLOWEST_POLL_MS));
    }
  }

  async attempt(action, call) {
    let reason = "The server cannot be reached.";
    try {
      const response = await this.post(action, call);
      if (response.ok) return { view: await response.json() };
      if (response.status < 500) return { refusal: await response.text(), status: response.status };
      reason = response.status === 503 ? await response.text() : "The server had an error.";
    } catch {
      // Reported just below.
    }
    this.say(`${reason} ${this.unsaved ? "Your score is not saved yet: keep this page open." : "Trying again."}`, true);
    return null;
  }

  show(view, done, action) {
    const changed = view.ticket !== this.view.ticket || view.state !== this.view.state;
    const keepMessage = action === "current" && !this.el("message").classList.contains("trouble");
    const message = keepMessage ? this.el("message").textContent : done;
    const [revisiting, feedback] = ["scored", "feedback"].map((state) => view.state === state);
    const idle = view.ticket === null;
    this.view = view;
    if (!revisiting) this.held = view.ticket;
    this.el("desk").dataset.state = view.state;
    this.el("waiting").textContent = idle ? view.message : "";
    this.el("practice").textContent = idle ? "" : view.message;
    this.el("count").textContent = `You have scored ${view.scored_by_me}`;
    this.say(revisiting ? `You gave this essay ${view.code ?? view.scores.join(", ")}. Choose another score to correct it.` : message);
    this.el("comment").disabled = idle || feedback;
    this.el("back").disabled = view.scored_by_me === 0 || view.practice;
    this.el("forward").hidden = !revisiting;
    this.el("save").hidden = !feedback && !(revisiting && this.data.traits.length > 1);
    this.el("save").textContent = feedback ? "Next (Enter)" : "Save (Enter)";
    this.el("skip").hidden = revisiting || view.practice;
    this.el("skip").disabled = this.el("alert").disabled = idle;
    if (!changed) return;
    const read = JSON.parse(sessionStorage.getItem(this.draft(view.ticket))) ?? view;
    this.marker.show(view.text, read.errors);
    this.card.show(read.scores, read.code, idle || feedback);
    this.el("comment").value = read.comment;
    this.el(feedback ? "guide" : "paper").scrollTop = 0;
    this.el("paper").focus({ preventScroll: true });
    this.readyAt = performance.now() + (revisiting ? 0 : GUARD_MS);
  }

  say(text, trouble = false) {
    this.el("message").textContent = text;
    this.el("message").classList.toggle("trouble", trouble);
  }
}

// Streamlit calls this again after every rerun and reconnection. The desk lives on unless its data changed.
export default function ({ parentElement, data }) {
  const signature = JSON.stringify(data);
  if (parentElement.signature !== signature || parentElement.desk.stopper.signal.aborted) {
    parentElement.desk?.stop();
    parentElement.desk = new Desk(parentElement, data);
    parentElement.signature = signature;
  }
  const { desk } = parentElement;
  return () => {
    desk.stop();
    setTimeout(() => parentElement.desk === desk && desk.leave(), 500);
  };
}
