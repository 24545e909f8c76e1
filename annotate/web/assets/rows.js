// A table whose rows open and whose headings sort. Users' text is only ever set as textContent.

export default function ({ parentElement, data, setTriggerValue }) {
  const heading = ({ title, sort, order }) => {
    const arrow = { ascending: " ↑", descending: " ↓" }[order] ?? "";
    const label = sort ? Object.assign(make("button", title + arrow), { onclick: () => setTriggerValue("sort", sort) }) : title;
    const cell = Object.assign(make("th", "", label), { scope: "col" });
    if (order) cell.setAttribute("aria-sort", order);
    return cell;
  };
  // Streamlit would keep the page scrolled to the row, and the top of the essay out of view.
  const open = (answer) => {
    document.querySelector("[data-testid=stMain]")?.scrollTo(0, 0);
    setTriggerValue("open", answer);
  };
  const cell = (text) => Object.assign(make("td", text), { dir: "auto" });
  const row = ([id, ...cells], at) =>
    Object.assign(make("tr", "", make("td", "", make("button", id)), ...cells.map(cell)), { onclick: () => open(data.answers[at]) });
  parentElement.querySelector("table").replaceChildren(make("thead", "", make("tr", "", ...data.columns.map(heading))), make("tbody", "", ...data.rows.map(row)));
}
