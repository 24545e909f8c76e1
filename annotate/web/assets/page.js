// What a component needs of the page: its elements, and what stands around it.

const make = (tag, textContent = "", ...children) => {
  const element = Object.assign(document.createElement(tag), { textContent });
  element.append(...children);
  return element;
};

const FIELD_ROLES = ["combobox", "listbox", "menu", "dialog", "radiogroup", "slider", "tablist", "grid"];
const FIELDS = ["input", "textarea", "select", "[contenteditable]", ...FIELD_ROLES.map((role) => `[role=${role}]`)].join();

const pressesItself = (element) => ["BUTTON", "SUMMARY", "A"].includes(element.tagName);

// The desk's own controls are in a shadow root, and the page's are not.
const isPagesField = (element) => element.getRootNode() === document && Boolean(element.closest?.(FIELDS));

// The desk fills the window below whatever stands above it, which may wrap, come and go. Sets `--top` to that height.
function measureTop(desk, signal) {
  const ancestors = [];
  for (let each = desk.getRootNode().host; each; each = each.parentElement) ancestors.push(each);
  const measure = () => {
    const scrolled = ancestors.reduce((sum, each) => sum + each.scrollTop, 0);
    desk.style.setProperty("--top", `${Math.round(desk.getBoundingClientRect().top + scrolled)}px`);
  };
  const observer = new ResizeObserver(() => requestAnimationFrame(measure));
  ancestors.forEach((each) => observer.observe(each));
  signal.addEventListener("abort", () => observer.disconnect());
}
