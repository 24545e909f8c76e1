// A page served over plain HTTP has no `navigator.clipboard`, but may still copy what is selected.
async function copy(element) {
  try {
    await navigator.clipboard.writeText(element.textContent);
    return true;
  } catch {
    document.getSelection().selectAllChildren(element);
    return document.execCommand("copy");
  }
}

export default function ({ parentElement, data }) {
  const [code, button, status] = ["code", "button", "span"].map((tag) => parentElement.querySelector(tag));
  code.textContent = data.text;
  status.textContent = "";
  button.onclick = async () => {
    status.textContent = (await copy(code)) ? "Copied." : "This browser would not copy it. Select it, and copy it yourself.";
  };
}
