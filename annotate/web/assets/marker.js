// The essay's text, and the errors that the scorer selects in it. Offsets count code points, as Python does.

class Marker {
  constructor(root, enabled, changed, signal) {
    this.root = root;
    this.essay = root.querySelector("#essay");
    this.clean = root.querySelector("#clean");
    this.changed = changed;
    this.show("", null);
    root.querySelector("#marking").hidden = !enabled;
    if (!enabled) return;
    // A finger adjusts its selection after lifting, so there the button ends it.
    document.addEventListener("pointerup", (event) => event.pointerType === "mouse" && this.release(event), { signal });
    root.querySelector("#mark").onpointerdown = (event) => event.preventDefault();
    root.querySelector("#mark").onclick = () => this.markSelection();
    this.essay.onclick = (event) => event.pointerType === "touch" && this.remove(event.target);
    this.clean.onchange = () => this.set(this.clean.checked ? [] : null);
  }

  // `errors` is null until the scorer marks one or says that there is none.
  // `evidence` has the stretches that a suggestion rests on, each with its label.
  show(text, errors, evidence = []) {
    this.evidence = evidence;
    this.justMarked = null;
    this.characters = [...text];
    this.errors = errors;
    this.clean.checked = errors?.length === 0;
    this.clean.disabled = !text || errors?.length > 0;
    // Every other piece is a table: two lines or more such as "| Mass | 20 g |".
    const pieces = text.split(/^((?:\| .* \|(?:\n|$)){2,})/m);
    let at = 0;
    const take = (piece) => this.withErrors(at, (at += [...piece].length));
    this.essay.replaceChildren(...pieces.flatMap((piece, place) => (place % 2 ? this.table(piece, take) : take(piece))));
  }

  // The bars stay in the page, unseen, so that a selection's offsets are those of the text.
  table(lines, take) {
    const cells = (line) => line.split(/(^\| | \|\n?$| \| )/).slice(1, -1);
    const row = (line) => make("tr", "", ...cells(line).map((piece) => make("td", "", ...take(piece))));
    return make("table", "", ...lines.split(/(?<=\n)/).map(row));
  }

  withErrors(from, to) {
    const inside = (this.errors ?? []).filter(([start, end]) => start < to && from < end);
    const edges = [from, ...inside.flatMap(([start, end]) => [Math.max(start, from), Math.min(end, to)]), to];
    return edges.slice(1).flatMap((end, place) => {
      const parts = this.withEvidence(edges[place], end);
      return place % 2 ? [Object.assign(make("mark", "", ...parts), { error: inside[(place - 1) / 2] })] : parts;
    });
  }

  withEvidence(from, to) {
    const text = (start, end) => this.characters.slice(start, end).join("");
    const parts = [];
    let done = from;
    for (const [start, end, label] of this.evidence.filter(([start, end]) => start < to && from < end)) {
      const quoted = make("q", text(Math.max(start, from), Math.min(end, to)));
      if (label && start >= from) quoted.dataset.label = label;
      parts.push(text(done, Math.max(start, from)), quoted);
      done = Math.min(end, to);
    }
    return [...parts, text(done, to)];
  }

  set(errors) {
    this.show(this.characters.join(""), errors, this.evidence);
    this.changed();
  }

  // What a comment is about: the selection, or else the error that was just marked. It grows until it is there only once.
  takePassage() {
    let [start, end] = this.selected() ?? this.justMarked ?? [0, 0];
    this.justMarked = null;
    const words = () => this.characters.slice(start, end).join("").trim();
    const text = this.characters.join("");
    while (words() && text.indexOf(words()) !== text.lastIndexOf(words())) {
      if (start > 0) do start--; while (start > 0 && this.characters[start - 1].trim());
      else do end++; while (end < this.characters.length && this.characters[end].trim());
    }
    return words().replace(/\s+/g, " ");
  }

  release(event) {
    if (event.button === 0 && !this.markSelection()) this.remove(event.composedPath()[0]);
  }

  remove(target) {
    const place = this.errors?.indexOf(target.closest?.("mark")?.error) ?? -1;
    if (place >= 0) this.set(this.errors.length > 1 ? this.errors.toSpliced(place, 1) : null);
  }

  selected() {
    const selection = document.getSelection();
    if (!selection.rangeCount) return null;
    const [range] = selection.getComposedRanges?.({ shadowRoots: [this.essay.getRootNode()] }) ??
      [(this.essay.getRootNode().getSelection?.() ?? selection).getRangeAt(0)];
    if (!range || ![range.startContainer, range.endContainer].every((node) => this.essay.contains(node))) return null;
    const span = [this.offset(range.startContainer, range.startOffset), this.offset(range.endContainer, range.endOffset)];
    return span[0] === span[1] ? null : span;
  }

  markSelection() {
    if (!this.selected()) return false;
    let [start, end] = this.selected();
    // Spaces at the edges are not meant. A space alone stands for a missing word.
    if (this.characters.slice(start, end).join("").trim()) {
      while (!this.characters[start].trim()) start++;
      while (!this.characters[end - 1].trim()) end--;
    }
    const touches = ([from, to]) => from <= end && start <= to;
    const others = this.errors ?? [];
    const joined = [start, end, ...others.filter(touches).flat()];
    document.getSelection().removeAllRanges();
    this.set([...others.filter((span) => !touches(span)), [Math.min(...joined), Math.max(...joined)]].sort((a, b) => a[0] - b[0]));
    this.justMarked = [start, end];
    return true;
  }

  offset(node, within) {
    const before = document.createRange();
    before.setStart(this.essay, 0);
    before.setEnd(node, within);
    return [...before.toString()].length;
  }
}
