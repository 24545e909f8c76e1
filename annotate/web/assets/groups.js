// Like answers on one screen. The odd ones are pulled out, and the rest get one score. Users' text is only ever set as textContent.

const IDLE_POLL_MS = 3000;
const LONG_ANSWER = 90;
// An answer was on the screen once this share of it was, or of a long one, so many pixels.
const SEEN_SHARE = 0.7;
const SEEN_PIXELS = 120;

class Groups {
  constructor(root, data, tell) {
    Object.assign(this, { root, data, tell, view: { ticket: null, last: null }, busy: false, readyAt: 0, buttons: [] });
    this.stopper = new AbortController();
    const el = (this.el = (id) => root.querySelector(`#${id}`));
    const guide = new Guide(el, data);
    this.card = new Scorecard(el, data, {
      ready: () => this.view.ticket !== null && !this.busy && performance.now() >= this.readyAt,
      say: (text, trouble) => this.say(text, trouble),
      changed: () => {},
      complete: () => this.submit(),
      turned: (trait) => guide.describe(trait),
    });
    const propose = (comment) => this.send("group-propose", { ticket: this.view.ticket, trait: this.card.place, comment });
    this.proposal = new Proposal(el, data, propose, (text, trouble) => this.say(text, trouble));
    el("prompt").textContent = data.answerKey.length ? `Answer key: ${data.answerKey.join("; ")}` : "";
    el("keys").textContent = [
      "Press each answer that deserves another score than the rest, to pull it out. It comes back later.",
      "↓ and ↑ go through the answers, Space pulls one out, and * keeps only those that are pulled out.",
      this.card.help[0].replace("the answer has", "they have").replace("the next essay", "the next group"),
      ...this.proposal.help,
      "← undoes the last group. ? tells your lead that the answer you pressed last suggests harm to someone.",
    ].join("\n");
    this.watcher = new IntersectionObserver((entries) => this.noteSeen(entries), { threshold: [0, 0.1, 0.3, 0.5, SEEN_SHARE, 1] });
    this.listen();
    measureTop(el("desk"), this.stopper.signal);
    this.act("group");
  }

  listen() {
    const options = { signal: this.stopper.signal };
    document.addEventListener("keydown", (event) => this.press(event), options);
    window.addEventListener("beforeunload", (event) => this.busy && event.preventDefault(), options);
    this.el("swap").onclick = () => this.swap();
    this.el("undo").onclick = () => this.undo();
    this.el("alert").onclick = () => this.alert();
    this.el("unfold").onclick = () => this.el("unfold").setAttribute("aria-expanded", this.el("unfold").ariaExpanded !== "true");
    // After a click, Enter and Space must not press the same button again.
    for (const id of ["moves", "answers"]) this.el(id).onmousedown = (event) => event.preventDefault();
  }

  stop() {
    this.stopper.abort();
    this.watcher.disconnect();
    clearTimeout(this.poll);
  }

  press(event) {
    const target = event.composedPath()[0];
    if (isPagesField(target) || this.proposal.takes(event, target) || event.ctrlKey || event.metaKey || event.altKey) return;
    const moves = { ArrowDown: () => this.moveTo((this.place ?? -1) + 1), ArrowUp: () => this.moveTo((this.place ?? 1) - 1) };
    const others = { ArrowLeft: () => this.undo(), "*": () => this.swap(), "?": () => this.alert() };
    if (!pressesItself(target)) others[" "] = () => this.place !== null && this.pull(this.place);
    const action = moves[event.key] ?? (event.repeat ? null : (others[event.key] ?? this.card.actionFor(event, target)));
    if (!action) return;
    event.preventDefault();
    action();
  }

  moveTo(place) {
    if (!this.buttons[place]) return;
    this.place = place;
    this.buttons.forEach((button, each) => button.classList.toggle("last", each === place));
    this.buttons[place].scrollIntoView({ block: "nearest" });
  }

  pull(place) {
    if (this.busy) return;
    if (!this.pulled.delete(place)) this.pulled.add(place);
    this.moveTo(place);
    this.tally();
  }

  swap() {
    if (this.busy) return;
    this.pulled = new Set(this.buttons.map((_, place) => place).filter((place) => !this.pulled.has(place)));
    this.tally();
  }

  tally() {
    const kept = this.view.answers.filter((_, place) => !this.pulled.has(place));
    const students = kept.reduce((sum, [, count]) => sum + count, 0);
    this.buttons.forEach((button, place) => button.setAttribute("aria-pressed", this.pulled.has(place)));
    this.el("heading").textContent = this.buttons.length ? `${this.view.message} Your score goes to ${students} student${students === 1 ? "" : "s"}.` : "";
  }

  noteSeen(entries) {
    for (const { target, intersectionRatio, intersectionRect } of entries) {
      if (intersectionRatio >= SEEN_SHARE || intersectionRect.height >= SEEN_PIXELS) this.unseen.delete(target);
    }
  }

  submit() {
    const unseen = this.buttons.find((button, place) => this.unseen.has(button) && !this.pulled.has(place));
    if (unseen) {
      unseen.scrollIntoView({ block: "start" });
      this.readyAt = performance.now() + GUARD_MS;
      return this.say("Not saved yet: the group has more answers. Look at these too, and give the score again.", true);
    }
    this.act("group-submit", { ticket: this.view.ticket, pulled: [...this.pulled], rubric: this.data.digest, ...this.card.read });
  }

  undo() {
    if (this.view.last !== null && !this.busy && performance.now() >= this.readyAt) this.act("group-undo", { ticket: this.view.last });
  }

  async alert() {
    if (this.view.ticket === null) return;
    if (this.place === null) return this.say("First press the answer that suggests harm, and then Alert.", true);
    const answer = await this.send("group-alert", { ticket: this.view.ticket, pulled: [this.place] });
    this.say(answer.refusal ?? "An alert is raised for that answer. Score it as usual.", Boolean(answer.refusal));
  }

  // Every call is safe to repeat, so it is sent until the server answers.
  async send(action, call) {
    let answer;
    const failed = (reason) => this.say(`${reason} Trying again, so keep this page open.`, true);
    while (!(answer = await attempt(this.data.url, action, call, failed))) await sleep(RETRY_MS);
    return answer;
  }

  async act(action, call = {}) {
    clearTimeout(this.poll);
    const turn = (this.turn = Symbol());
    this.busy = action !== "group";
    const { view, refusal, status } = await this.send(action, call);
    if (turn !== this.turn || this.stopper.signal.aborted) return;
    this.busy = false;
    if (view) this.show(view, action);
    else this.say(refusal, true);
    if (status === RUBRIC_CHANGED || (view && view.key_points !== this.data.keyPoints)) this.tell("outdated", true);
    if (this.view.ticket === null && status !== 403) this.poll = setTimeout(() => this.act("group"), IDLE_POLL_MS);
  }

  show(view, action) {
    const isNew = view.ticket !== this.view.ticket || !this.pulled;
    const idle = view.ticket === null;
    this.view = view;
    this.el("waiting").textContent = idle ? view.message : "";
    this.el("count").textContent = `${view.left} different answer${view.left === 1 ? "" : "s"} left`;
    this.el("undo").disabled = view.last === null;
    this.el("swap").disabled = this.el("alert").disabled = idle;
    if (action !== "group") this.say(view.not_saved || view.done, Boolean(view.not_saved));
    else if (isNew) this.say(idle ? "" : "Press any answer that does not belong, and score the rest.");
    if (!isNew) return;
    this.buttons = view.answers.map(([text, count], place) => {
      const parts = [Object.assign(make("span", text), { dir: "auto" }), make("b", count > 1 ? `×${count}` : "")];
      return Object.assign(make("button", "", ...parts), { onclick: () => this.pull(place) });
    });
    Object.assign(this, { pulled: new Set(), unseen: new Set(this.buttons), place: null, readyAt: performance.now() + GUARD_MS });
    this.el("answers").classList.toggle("long", view.answers.some(([text]) => text.length > LONG_ANSWER));
    this.el("answers").replaceChildren(...this.buttons);
    this.watcher.disconnect();
    this.buttons.forEach((button) => this.watcher.observe(button));
    this.card.show([], null, idle);
    this.tally();
    this.el("paper").scrollTop = 0;
    if (document.activeElement.ariaExpanded !== "true") this.el("paper").focus({ preventScroll: true });
  }

  say(text, trouble = false) {
    this.el("message").textContent = text;
    this.el("message").classList.toggle("trouble", trouble);
  }
}

// Streamlit calls this again after every rerun and reconnection. The screen lives on unless its data changed.
export default function ({ parentElement, data, setTriggerValue }) {
  const signature = JSON.stringify(data);
  if (parentElement.signature !== signature || parentElement.groups.stopper.signal.aborted) {
    parentElement.groups?.stop();
    Object.assign(parentElement, { signature, groups: new Groups(parentElement, data, setTriggerValue) });
  }
  const { groups } = parentElement;
  return () => groups.stop();
}
