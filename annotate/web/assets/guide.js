// What stands beside the essay: the descriptors of the trait in hand, anchors, task and source.

class Guide {
  constructor(el, { task, source, anchors, traits }) {
    this.el = el;
    this.several = traits.length > 1;
    for (const [id, text] of [["task", task], ["source", source]]) {
      el(id).textContent = text;
      el(`${id}-part`).hidden = !text;
    }
    el("anchors-part").hidden = anchors.length === 0;
    el("anchors").replaceChildren(
      ...anchors.map(([scores, rationale, text]) => {
        const essay = Object.assign(make("p", text), { dir: "auto", className: "anchor" });
        return make("details", "", make("summary", scores), make("p", rationale), essay);
      }),
    );
  }

  describe({ name, labels, descriptors }) {
    const described = labels.flatMap((label, place) => (descriptors[place] ? [[make("dt", label), make("dd", descriptors[place])]] : []));
    this.el("rubric").replaceChildren(...described.reverse().flat());
    this.el("rubric-title").textContent = this.several ? `Rubric: ${name}` : "Rubric";
    this.el("rubric-part").hidden = described.length === 0;
  }
}
