// A row of buttons, each of which can also be typed.

const asKey = (text) => text.toLowerCase().replace(",", ".");

class Keypad {
  constructor(container, choose, say) {
    Object.assign(this, { container, choose, say, typed: "" });
  }

  // Short labels are typed as they are. Long ones, such as "Proficient", go by their place.
  // So do letters, where key points have those keys.
  offer(labels, chosen, disabled, hasLetters = true) {
    this.byPlace = !labels.every((label) => /^[-+]?[\d.,]+$/.test(label) || (hasLetters && /^[^\s/!]{1,3}$/.test(label)));
    this.keys = labels.map((label, place) => (this.byPlace ? String(place + 1) : asKey(label)));
    this.typed = "";
    if (labels !== this.labels) {
      this.labels = labels;
      this.buttons = labels.map((label, place) => make("button", this.byPlace ? `${place + 1} · ${label}` : label));
      this.container.replaceChildren(...this.buttons);
    }
    this.buttons.forEach((button, place) => {
      Object.assign(button, { disabled, className: "", onclick: () => this.choose(labels[place]) });
      button.setAttribute("aria-pressed", labels[place] === chosen);
    });
  }

  matches(typed) {
    return this.keys.filter((key) => key.startsWith(typed));
  }

  get ambiguous() {
    return this.keys.some((key) => this.matches(key).length > 1);
  }

  // "1" on a 0-12 scale waits for Enter or a second digit. A timer would turn a slow "12" into a 1.
  type(typed) {
    const matches = typed ? this.matches(typed) : [];
    this.typed = matches.length ? typed : "";
    if (matches.length === 1 && matches[0] === typed) return this.finish();
    this.buttons.forEach((button, place) => button.classList.toggle("typed", this.keys[place] === this.typed));
    if (typed && !matches.length) this.say(`${typed} is not on the scale.`, true);
    else if (typed) this.say(`${typed}… type the rest${matches.includes(typed) ? `, or Enter for ${typed}` : ""}.`);
    else this.say("");
  }

  finish() {
    if (this.keys.includes(this.typed)) this.choose(this.labels[this.keys.indexOf(this.typed)]);
  }
}
