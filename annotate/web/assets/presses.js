// A double click is one press, also where the first click has put another button under the pointer.

// A double tap, or Enter twice, is not counted by the browser.
const DOUBLE_MS = 400;

export default function ({ data }) {
  let last = { button: null, at: 0 };
  const swallowSecond = (event) => {
    const button = event.target.closest?.(".stButton button");
    if (!button || button.closest(`[class*="st-key-${data.repeatable}"]`)) return;
    const isSecond = event.detail > 1 || (button === last.button && event.timeStamp - last.at < DOUBLE_MS);
    if (isSecond) event.stopPropagation();
    else last = { button, at: event.timeStamp };
  };
  // It outlives the component, which is drawn again between the two clicks.
  if (!window.annotatePresses) document.addEventListener("click", (window.annotatePresses = swallowSecond), true);
}
