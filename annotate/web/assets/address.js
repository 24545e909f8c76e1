// Puts the project into the address, with no new step in the browser's history.

export default function ({ data }) {
  const address = new URL(location.href);
  address.searchParams.set("project", data.project);
  history.replaceState(history.state, "", address);
}
