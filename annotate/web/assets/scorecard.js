// One read as it is given: a score for each trait in turn, or a condition code.

class Scorecard {
  constructor(el, { traits, codes }, { ready, say, changed, complete, turned }) {
    Object.assign(this, { el, traits, codes, ready, changed, complete, turned });
    this.keypad = new Keypad(el("scores"), (label) => this.choose(label), say);
    this.tabs = traits.map((_, place) => Object.assign(make("button"), { onclick: () => this.turnTo(place) }));
    el("traits").replaceChildren(...this.tabs);
    el("traits").hidden = traits.length === 1;
    el("codes").hidden = codes.length === 0;
    el("codes").onclick = () => this.toggleCodes();
    this.show([], null, true);
  }

  show(scores, code, disabled) {
    Object.assign(this, { scores: this.traits.map((_, place) => scores[place] ?? null), code, disabled });
    this.correcting = this.isComplete;
    // Even where the read is a code, a number is a score until "!" is pressed.
    this.turnTo(Math.max(this.scores.indexOf(null), 0));
  }

  get isComplete() {
    return this.code !== null || !this.scores.includes(null);
  }

  get read() {
    return { scores: this.code === null ? this.scores : [], code: this.code };
  }

  turnTo(place, coding = false) {
    Object.assign(this, { place, coding });
    const trait = this.traits[place];
    this.keypad.offer(coding ? this.codes : trait.labels, coding ? this.code : this.scores[place], this.disabled);
    this.tabs.forEach((tab, each) => {
      tab.replaceChildren(`${this.traits[each].name} `, make("b", this.scores[each] ?? "–"));
      tab.setAttribute("aria-current", each === place && !coding);
      tab.disabled = this.disabled;
    });
    this.el("codes").textContent = coding ? "Give a score" : "No score";
    this.el("codes").disabled = this.disabled;
    this.turned(trait);
  }

  toggleCodes() {
    if (this.codes.length && !this.disabled) this.turnTo(this.place, !this.coding);
  }

  // A new read is saved with its last score. A correction is saved at the last trait, or sooner with Enter.
  choose(label) {
    if (!this.ready()) return;
    this.code = this.coding ? label : null;
    this.scores = this.coding ? this.scores.map(() => null) : this.scores.with(this.place, label);
    const isLast = this.coding || this.place === this.traits.length - 1;
    if (this.isComplete && (isLast || !this.correcting)) {
      this.turnTo(this.place, this.coding);
      return this.complete();
    }
    this.turnTo(isLast ? this.scores.indexOf(null) : this.place + 1);
    this.keypad.say("");
    this.changed();
  }

  actionFor(key) {
    const { keypad } = this;
    if (this.disabled) return null;
    if (keypad.typed && key === "Enter") return () => keypad.finish();
    if (keypad.typed && ["Escape", "Backspace"].includes(key)) return () => keypad.type("");
    if (key === "!" || (this.coding && key === "Escape")) return () => this.toggleCodes();
    if (key === "Backspace") return () => this.turnTo(Math.max(this.place - 1, 0));
    if (key.length !== 1 || key === " " || !this.ready()) return null;
    return () => keypad.type(keypad.typed + asKey(key));
  }

  get help() {
    const what = `${this.keypad.byPlace ? "the number of " : ""}a score`;
    const several = this.traits.length > 1;
    return [
      several ? `Type ${what} for each trait in turn; the last saves them. Backspace goes back a trait.` : `Type ${what} to save it and get the next essay.`,
      ...(this.keypad.ambiguous || several ? ["Where a longer score starts the same way, finish with Enter."] : []),
    ];
  }
}
