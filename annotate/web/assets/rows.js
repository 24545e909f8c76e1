// A table whose rows open and whose headings sort. Users' text is only ever set as textContent.

const make = (tag, properties = {}, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

export default function ({ parentElement, data, setTriggerValue }) {
  const heading = ({ title, sort, order }) => {
    const arrow = { ascending: " ↑", descending: " ↓" }[order] ?? "";
    const cell = make("th", { scope: "col" }, sort ? make("button", { onclick: () => setTriggerValue("sort", sort) }, title + arrow) : title);
    if (order) cell.setAttribute("aria-sort", order);
    return cell;
  };
  // Streamlit would keep the page scrolled to the row, and the top of the essay out of view.
  const open = (id) => {
    document.querySelector("[data-testid=stMain]")?.scrollTo(0, 0);
    setTriggerValue("open", id);
  };
  const row = ([id, ...cells]) =>
    make("tr", { onclick: () => open(id) }, make("td", {}, make("button", {}, id)), ...cells.map((cell) => make("td", { dir: "auto" }, cell)));
  parentElement.querySelector("table").replaceChildren(make("thead", {}, make("tr", {}, ...data.columns.map(heading))), make("tbody", {}, ...data.rows.map(row)));
}
