// The comment for the student, and the scorer's earlier ones. Each line of a comment can be reused by itself.

const OFFERED = 9;
// A line that begins with words of the essay in quotation marks is about that passage.
const UNUSED_PASSAGE = /^“.+”: *$(?![^])/m;

class StudentComment {
  constructor(el, maxLength, changed, takePassage) {
    Object.assign(this, { el, changed, takePassage, box: el("student-comment"), earlier: [], offered: [], mode: "closed" });
    this.box.maxLength = maxLength;
    this.box.oninput = () => {
      this.draw();
      changed();
    };
    this.box.onfocus = () => this.turn("writing");
    el("feedback").onpointerdown = (event) => event.preventDefault(); // It would end the selection.
    el("feedback").onclick = () => (this.mode === "closed" ? this.write() : this.close());
  }

  get text() {
    return this.box.value;
  }

  show(text, disabled) {
    this.box.value = text;
    this.box.disabled = this.el("feedback").disabled = disabled;
    this.turn("closed");
  }

  // The list is not redrawn under someone who is about to click in it.
  remember(earlier) {
    this.earlier = earlier;
    if (this.mode === "closed" || !this.offered.length) this.draw();
  }

  write() {
    if (this.box.disabled) return;
    this.quote();
    this.turn("writing");
    this.box.focus();
    this.box.selectionStart = this.text.length;
  }

  choose() {
    if (this.box.disabled) return;
    this.quote();
    this.turn("choosing");
  }

  quote() {
    const passage = this.takePassage();
    if (passage) this.box.value = `${this.text.replace(UNUSED_PASSAGE, "").trimEnd()}\n“${passage}”: `.trimStart();
  }

  close() {
    if (UNUSED_PASSAGE.test(this.text)) this.box.value = this.text.replace(UNUSED_PASSAGE, "").trimEnd();
    this.turn("closed");
    this.el("paper").focus();
  }

  turn(mode) {
    this.mode = mode;
    this.draw();
  }

  // What is being typed narrows the list, and gives way to the comment that is picked.
  get lines() {
    const lines = this.text.split("\n");
    const isTyping = this.mode === "writing" && !this.earlier.some((each) => each.text === lines.at(-1));
    const last = isTyping || UNUSED_PASSAGE.test(this.text) ? lines.pop() : "";
    const about = last.match(/^“.+?”: /)?.[0] ?? "";
    return { kept: lines.filter((line) => line.trim()), about, typed: last.slice(about.length).trim().toLowerCase() };
  }

  draw() {
    const { typed } = this.lines;
    const matching = this.earlier.filter((each) => each.text.toLowerCase().includes(typed));
    this.offered = matching.filter((each, place) => each.key || (this.mode !== "choosing" && place < OFFERED));
    const buttons = this.offered.map(({ text, key }) => {
      const shown = this.mode === "choosing" ? [make("b", `${key} `)] : [];
      return Object.assign(make("button", "", ...shown, text), { title: text, onclick: () => this.add(text) });
    });
    const none = this.earlier.length ? [] : [make("span", "Comments that you save will be listed here, to use again.")];
    this.el("earlier").replaceChildren(...buttons, ...none);
    this.el("earlier").hidden = this.mode === "closed";
    this.el("for-student").hidden = this.mode === "closed" && !this.text;
    this.el("feedback").setAttribute("aria-expanded", this.mode !== "closed");
  }

  add(text) {
    const { kept, about } = this.lines;
    this.box.value = (kept.includes(about + text) ? kept : [...kept, about + text]).join("\n");
    this.close();
    this.changed();
  }

  // Says whether the key was meant for the comment, so that it gives no score.
  takes(event, target) {
    const { key } = event;
    const isInList = this.el("earlier").contains(target);
    if (target !== this.box && !isInList && this.mode !== "choosing") return false;
    if (event.isComposing || event.ctrlKey || event.metaKey || ["Shift", "Tab"].includes(key)) return true;
    const action = this.actionFor(event, target, isInList);
    if (action) {
      event.preventDefault();
      action();
    }
    return true;
  }

  actionFor({ key, shiftKey, repeat }, target, isInList) {
    if (key === "Escape") return () => this.close();
    if (isInList && key === "Enter") return null;
    if (isInList && key === "ArrowUp") return () => (target.previousElementSibling ?? this.box).focus();
    if (isInList && key === "ArrowDown") return () => target.nextElementSibling?.focus();
    if (target === this.box) {
      if (key === "Enter" && !shiftKey) return () => this.close();
      const isAtEnd = this.box.selectionStart === this.text.length;
      return key === "ArrowDown" && isAtEnd ? () => this.el("earlier").querySelector("button")?.focus() : null;
    }
    if (repeat) return null;
    if (key === ";") return () => this.write();
    const picked = this.mode === "choosing" && this.earlier.find((each) => each.key === key.toLowerCase());
    return picked ? () => this.add(picked.text) : () => this.close();
  }
}
