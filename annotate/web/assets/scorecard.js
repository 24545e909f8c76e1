// One read as it is given: a score or ticks for each trait in turn, or a condition code.

class Scorecard {
  constructor(el, { traits, codes }, { ready, say, changed, complete, turned }) {
    Object.assign(this, { el, traits, codes, ready, changed, complete, turned });
    this.keypad = new Keypad(el("scores"), (label) => this.choose(label), say);
    this.ticks = new Ticks(el, (point) => this.tick(point), () => this.accept());
    this.tabs = traits.map((_, place) => Object.assign(make("button"), { onclick: () => this.turnTo(place) }));
    el("traits").replaceChildren(...this.tabs);
    el("traits").hidden = traits.length === 1;
    el("codes").hidden = codes.length === 0;
    el("codes").onclick = () => this.toggleCodes();
    this.show([], null, true);
  }

  show(scores, code, disabled, ticks = null) {
    Object.assign(this, { scores: this.traits.map((_, place) => scores[place] ?? null), code, disabled });
    this.ticks.restore(ticks);
    for (const place of ticks?.[2] ?? []) if (this.traits[place]?.points.length) this.scores[place] = this.ticks.earned(this.traits[place]);
    this.correcting = this.isComplete;
    // Even where the read is a code, a number is a score until "!" is pressed.
    this.turnTo(this.scores.includes(null) ? this.scores.indexOf(null) : this.asked[0]);
  }

  // The places of the traits that this person scores. One whose score is "" is left to the machine.
  get asked() {
    return [...this.scores.keys()].filter((place) => this.scores[place] !== "");
  }

  get isComplete() {
    return this.code !== null || !this.scores.includes(null);
  }

  get read() {
    const { code, scores } = this;
    return code === null ? { scores, code, ticks: this.ticks.read(this.traits, scores) } : { scores: [], code, ticks: null };
  }

  turnTo(place, coding = false) {
    Object.assign(this, { place, coding });
    const trait = this.traits[place];
    this.keypad.offer(coding ? this.codes : trait.labels, coding ? this.code : this.scores[place], this.disabled, coding || !trait.points.length);
    this.ticks.offer(coding ? null : trait, this.scores[place], place === this.traits.length - 1 ? "Save" : "Give", this.disabled);
    this.tabs.forEach((tab, each) => {
      tab.replaceChildren(`${this.traits[each].name} `, make("b", this.scores[each] ?? "–"));
      tab.setAttribute("aria-current", each === place && !coding);
      tab.disabled = this.disabled;
      tab.hidden = this.scores[each] === "";
    });
    this.el("codes").textContent = coding ? "Give a score" : "No score";
    this.el("codes").disabled = this.disabled;
    this.turned(trait);
  }

  toggleCodes() {
    if (this.codes.length && !this.disabled) this.turnTo(this.place, !this.coding);
  }

  tick(point) {
    if (!this.ready()) return;
    const trait = this.traits[this.place];
    this.ticks.flip(trait, point);
    Object.assign(this, { code: null, scores: this.scores.with(this.place, this.ticks.earned(trait)) });
    this.turnTo(this.place);
    this.changed();
  }

  // With no score yet, the answer has none of the key points.
  accept() {
    if (!this.ready()) return;
    const trait = this.traits[this.place];
    if (this.scores[this.place] === null) this.ticks.judge(trait);
    this.choose(this.scores[this.place] ?? this.ticks.earned(trait));
  }

  // A new read is saved with its last score. A correction is saved at the last trait, or sooner with Enter.
  choose(label) {
    if (!this.ready()) return;
    this.code = this.coding ? label : null;
    this.scores = this.coding ? this.scores.map((score) => (score === "" ? "" : null)) : this.scores.with(this.place, label);
    const isLast = this.coding || this.place === this.asked.at(-1);
    if (this.isComplete && (isLast || !this.correcting)) {
      this.turnTo(this.place, this.coding);
      return this.complete();
    }
    this.turnTo(isLast ? this.scores.indexOf(null) : this.asked.find((place) => place > this.place));
    this.keypad.say("");
    this.changed();
  }

  // Enter is left to a button or a link that has the focus.
  actionFor(event, target) {
    const [{ keypad }, { key }, trait] = [this, event, this.traits[this.place]];
    if (this.disabled) return null;
    if (keypad.typed && key === "Enter") return () => keypad.finish();
    if (keypad.typed && ["Escape", "Backspace"].includes(key)) return () => keypad.type("");
    if (key === "!" || (this.coding && key === "Escape")) return () => this.toggleCodes();
    if (key === "Backspace") return () => this.turnTo(this.asked.findLast((place) => place < this.place) ?? this.asked[0]);
    const isTicking = trait.points.length > 0 && !this.coding;
    if (isTicking && key === "Enter" && !this.correcting && !pressesItself(target)) return () => this.accept();
    if (key.length !== 1 || key === " " || !this.ready()) return null;
    const point = isTicking && this.ticks.pointFor(trait, event);
    if (point) return () => this.tick(point);
    return () => keypad.type(keypad.typed + asKey(key));
  }

  get help() {
    const what = `${this.keypad.byPlace ? "the number of " : ""}a score`;
    const several = this.traits.length > 1;
    const hasPoints = this.traits.some(({ points }) => points.length);
    return [
      ...(hasPoints ? ["Type the letter of each key point that the answer has, and then Enter."] : []),
      several ? `Type ${what} for each trait in turn; the last saves them. Backspace goes back a trait.` : `Type ${what} to save it and get the next essay.`,
      ...(this.keypad.ambiguous || several ? ["Where a longer score starts the same way, finish with Enter."] : []),
    ];
  }
}
