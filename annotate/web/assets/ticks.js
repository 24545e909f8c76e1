// The key points of the trait in hand, each with a letter, and the score that the ticked ones earn.

const letterOf = (place) => String.fromCharCode(97 + place);
const ascending = (ids) => [...ids].sort((a, b) => a - b);

class Ticks {
  constructor(el, toggle, accept) {
    Object.assign(this, { el, toggle, accept });
    this.restore(null);
  }

  restore(stored) {
    [this.has, this.judged] = [0, 1].map((side) => new Set(stored?.[side] ?? []));
  }

  // As the server takes them: what it has, what was judged, and the traits whose score follows.
  read(traits, scores) {
    const follows = traits.flatMap((trait, place) => (this.isJudged(trait) && scores[place] === this.earned(trait) ? [place] : []));
    return this.judged.size ? [ascending(this.has), ascending(this.judged), follows] : null;
  }

  isJudged({ points }) {
    return points.some(({ id }) => this.judged.has(id));
  }

  judge({ points }) {
    points.forEach(({ id }) => this.judged.add(id));
  }

  flip(trait, { id }) {
    if (!this.has.delete(id)) this.has.add(id);
    this.judge(trait);
  }

  earned({ points, totals, earns }) {
    const total = points.reduce((sum, { id, worth }) => sum + (this.has.has(id) ? worth : 0), 0);
    return earns[Math.max(totals.findLastIndex((least) => total + 1e-9 >= least), 0)];
  }

  // A keyboard in another script still has the letters' places.
  pointFor({ points }, { key, code }) {
    const letter = /^[a-z]$/i.test(key) ? key : /^\p{L}$/u.test(key) && code.replace("Key", "");
    return letter ? points.find((_, place) => letterOf(place) === letter.toLowerCase()) : undefined;
  }

  // `score` is what Enter would give, and `verb` what it then does.
  offer(trait, score, verb, disabled) {
    if (trait !== this.trait) this.build(trait);
    this.el("points").hidden = !trait?.points.length;
    if (this.el("points").hidden) return;
    this.buttons.forEach((button, place) => {
      button.setAttribute("aria-pressed", this.has.has(trait.points[place].id));
      button.disabled = disabled;
    });
    this.done.replaceChildren(`${verb} ${score ?? this.earned(trait)}`, make("span", " (Enter)"));
    this.done.disabled = disabled;
  }

  build(trait) {
    this.trait = trait;
    const points = trait?.points ?? [];
    const showsWorth = points.some(({ worth }) => worth !== 1);
    this.buttons = points.map((point, place) => {
      const parts = [make("kbd", letterOf(place)), Object.assign(make("span", point.text), { dir: "auto" })];
      const button = make("button", "", ...parts, ...(showsWorth ? [make("b", `${point.worth > 0 ? "+" : ""}${point.worth}`)] : []));
      // After a click, Enter must save, and not press the button again.
      return Object.assign(button, { onclick: () => this.toggle(point), onmousedown: (event) => event.preventDefault() });
    });
    this.done = Object.assign(make("button"), { id: "accept", onclick: () => this.accept() });
    this.el("points").replaceChildren(make("div", "", ...this.buttons), this.done);
  }
}
