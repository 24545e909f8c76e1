// Calls to the routes under /desk.

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
// A second press this soon after new work appeared was meant for the last.
const GUARD_MS = 700;
const RETRY_MS = 1000;
const RUBRIC_CHANGED = 409;

function post(url, action, call) {
  const headers = { "Content-Type": "application/json" };
  const signal = AbortSignal.timeout(40000);
  return fetch(`${url}/${action}`, { method: "POST", headers, body: JSON.stringify(call), signal, keepalive: action.endsWith("leave") });
}

// Gives a view or a refusal. With neither, `failed` is told why, and the call should be sent again.
async function attempt(url, action, call, failed) {
  let reason = "The server cannot be reached.";
  try {
    const response = await post(url, action, call);
    if (response.ok) return { view: await response.json() };
    if (response.status < 500) return { refusal: await response.text(), status: response.status };
    reason = response.status === 503 ? await response.text() : "The server had an error.";
  } catch {
    // Reported just below.
  }
  failed(reason);
  return null;
}
