// The box in which a scorer proposes a key point that the rubric lacks.

class Proposal {
  // `send` gives the server's answer, or null if there was none.
  constructor(el, { traits, isLead }, send, say) {
    Object.assign(this, { el, isLead, send, say, isOffered: traits.some(({ points }) => points.length) });
    this.help = this.isOffered ? ["+ proposes a key point that the rubric lacks."] : [];
    el("propose").hidden = !this.isOffered;
    el("propose").onclick = () => this.open();
    el("proposing").onsubmit = (event) => (event.preventDefault(), this.submit());
  }

  // Whether this key is for the box, and for nothing else.
  takes(event, target) {
    const isInside = this.el("proposing").contains(target);
    if (isInside && event.key === "Escape") this.close();
    if (isInside || event.key !== "+" || !this.isOffered || event.ctrlKey || event.metaKey) return isInside;
    event.preventDefault();
    this.open();
    return true;
  }

  open() {
    this.el("proposing").hidden = false;
    this.el("proposal").focus();
  }

  close() {
    this.el("proposing").hidden = true;
    this.el("paper").focus();
  }

  // What was typed stays in its box until the server has it.
  async submit() {
    const box = this.el("proposal");
    if (!box.value.trim()) return this.close();
    const answer = await this.send(box.value);
    if (!answer || answer.refusal) return this.say(answer?.refusal ?? "The server did not answer. Propose it again.", true);
    box.value = "";
    this.close();
    this.say(`${this.isLead ? "It waits under Settings, Key points" : "Your lead will decide"}. Until then, score by the key points as they are.`);
  }
}
