// The scoring screen. Users' text is only ever set as textContent.

// A second press this soon after a new essay appeared was meant for the last one.
const GUARD_MS = 700;
const POLL_MS = 400;
const RETRY_MS = 1000;
const KEEP_MS = 60000;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Short labels are typed as they are. Long ones, such as "Proficient", go by their place.
function keysFor(labels) {
  const typeable = labels.every((label) => /^[-+]?[\d.,]+$/.test(label) || /^[^\s/]{1,3}$/.test(label));
  return labels.map((label, place) => (typeable ? label.toLowerCase().replace(",", ".") : String(place + 1)));
}

class Desk {
  constructor(root, data) {
    this.root = root;
    this.data = data;
    this.keys = keysFor(data.labels);
    this.view = { state: "waiting", ticket: null };
    this.typed = "";
    this.busy = false;
    this.unsaved = false;
    this.readyAt = 0;
    this.keptAt = -Infinity;
    this.stopper = new AbortController();
    this.marker = new Marker(root, data.marking, () => this.saveDraft());
    this.build();
    this.listen();
    this.act("current");
  }

  el(id) {
    return this.root.querySelector(`#${id}`);
  }

  build() {
    const { labels, descriptors, task, source, maxComment } = this.data;
    const make = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
    const byPlace = this.keys[0] !== labels[0].toLowerCase().replace(",", ".");
    this.buttons = labels.map((label, place) => {
      const button = make("button", byPlace ? `${this.keys[place]} · ${label}` : label);
      button.onclick = () => this.score(place);
      return button;
    });
    this.el("scores").replaceChildren(...this.buttons);
    const described = labels.flatMap((label, place) => (descriptors[place] ? [[make("dt", label), make("dd", descriptors[place])]] : []));
    this.el("rubric").replaceChildren(...described.reverse().flat());
    this.el("rubric-part").hidden = described.length === 0;
    for (const [id, text] of [["task", task], ["source", source]]) {
      this.el(id).textContent = text;
      this.el(`${id}-part`).hidden = !text;
    }
    const ambiguous = this.keys.some((key) => this.matches(key).length > 1);
    this.el("keys").textContent = [
      `Type ${byPlace ? "the number of " : ""}a score to save it and get the next essay.`,
      ...(ambiguous ? ["Where a longer score starts the same way, finish with Enter."] : []),
      ...(this.data.marking ? ["First select each error to mark it; click a mark to remove it."] : []),
      "← goes back, Shift+→ skips, / starts a comment, ↓ scrolls.",
    ].join("\n");
    this.say(this.el("keys").textContent.replaceAll("\n", " "));
    this.el("comment").maxLength = maxComment;
  }

  listen() {
    const options = { signal: this.stopper.signal };
    document.addEventListener("keydown", (event) => this.press(event), options);
    for (const type of ["keydown", "pointermove", "pointerdown", "wheel"]) {
      document.addEventListener(type, () => this.keep(), options);
    }
    window.addEventListener("beforeunload", (event) => this.unsaved && event.preventDefault(), options);
    window.addEventListener("pagehide", () => this.leave(), options);
    this.el("back").onclick = () => this.step("back");
    this.el("forward").onclick = () => this.step("forward");
    this.el("skip").onclick = () => this.skip();
    this.el("comment").oninput = () => this.saveDraft();
  }

  // What goes with a score.
  notes() {
    return { comment: this.el("comment").value, errors: this.marker.errors };
  }

  saveDraft() {
    sessionStorage.setItem(this.draft(this.view.ticket), JSON.stringify(this.notes()));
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
    const action = this.actionFor(event);
    if (action) {
      event.preventDefault();
      action();
    }
  }

  actionFor({ key, shiftKey }) {
    if (key === "ArrowLeft") return () => this.step("back");
    if (key === "ArrowRight") return () => (shiftKey ? this.skip() : this.step("forward"));
    if (key === "/") return () => this.el("comment").focus();
    if (this.typed && key === "Enter") return () => this.score(this.keys.indexOf(this.typed));
    if (this.typed && ["Escape", "Backspace"].includes(key)) return () => this.type("");
    if (key.length !== 1 || key === " " || !this.ready()) return null;
    return () => this.type(this.typed + key.toLowerCase().replace(",", "."));
  }

  matches(typed) {
    return this.keys.filter((key) => key.startsWith(typed));
  }

  // "1" on a 0-12 scale waits for Enter or a second digit. A timer would turn a slow "12" into a 1.
  type(typed) {
    const matches = typed ? this.matches(typed) : [];
    if (matches.length === 1 && matches[0] === typed) return this.score(this.keys.indexOf(typed));
    this.typed = matches.length ? typed : "";
    this.buttons.forEach((button, place) => button.classList.toggle("typed", this.keys[place] === this.typed));
    if (typed && !matches.length) this.say(`${typed} is not on the scale.`, true);
    else if (typed) this.say(`${typed}… type the rest${matches.includes(typed) ? `, or Enter for ${typed}` : ""}.`);
    else this.say("");
  }

  ready() {
    return this.view.ticket !== null && !this.busy && performance.now() >= this.readyAt;
  }

  score(place) {
    if (place < 0 || !this.ready()) return;
    const score = this.data.labels[place];
    const call = { ticket: this.view.ticket, score, ...this.notes() };
    this.act("submit", call, `Saved: ${score}.`);
  }

  skip() {
    if (this.view.state !== "essay" || !this.ready()) return;
    this.act("skip", { ticket: this.view.ticket, comment: this.el("comment").value }, "Skipped. It will not come back to you.");
  }

  async step(direction) {
    const { state, ticket, score, comment, errors } = this.view;
    const revisiting = state === "scored";
    if (this.busy || (direction === "forward" && !revisiting)) return;
    if (revisiting && JSON.stringify(this.notes()) !== JSON.stringify({ comment, errors })) {
      await this.act("submit", { ticket, score, ...this.notes() });
    }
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
      this.type("");
      this.say(answer.refusal, true);
    }
    if (this.view.ticket === null && answer.status !== 403) {
      this.poll = setTimeout(() => this.act("current"), this.view.state === "done" ? 10 * POLL_MS : POLL_MS);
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
    const changed = view.ticket !== this.view.ticket;
    const keepMessage = action === "current" && !this.el("message").classList.contains("trouble");
    const message = keepMessage ? this.el("message").textContent : done;
    const revisiting = view.state === "scored";
    this.view = view;
    if (!revisiting) this.held = view.ticket;
    this.type("");
    this.el("desk").dataset.state = view.state;
    this.el("waiting").textContent = view.message;
    this.el("count").textContent = `You have scored ${view.scored_by_me}`;
    this.say(revisiting ? `You gave this essay ${view.score}. Choose another score to correct it.` : message);
    this.buttons.forEach((button, place) => {
      button.disabled = view.ticket === null;
      button.setAttribute("aria-pressed", this.data.labels[place] === view.score);
    });
    this.el("comment").disabled = view.ticket === null;
    this.el("back").disabled = view.scored_by_me === 0;
    this.el("forward").hidden = !revisiting;
    this.el("skip").hidden = revisiting;
    this.el("skip").disabled = view.ticket === null;
    if (!changed) return;
    const notes = JSON.parse(sessionStorage.getItem(this.draft(view.ticket))) ?? view;
    this.marker.show(view.text, notes.errors);
    this.el("comment").value = notes.comment;
    this.el("paper").scrollTop = 0;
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
