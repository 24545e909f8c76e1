// Puts the project or test into the address, with no new step in the browser's history.

export default function ({ data }) {
  const address = new URL(location.href);
  for (const noun of ["project", "test"]) address.searchParams.delete(noun);
  address.searchParams.set(data.noun, data.number);
  history.replaceState(history.state, "", address);
}
