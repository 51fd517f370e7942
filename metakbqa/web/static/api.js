// Requests to the server, and what the page knows of it.

const TOKEN = "metakbqa token";

export const server = { health: null };
export const hasToken = () => localStorage.getItem(TOKEN) !== null;
export const setToken = (token) => localStorage.setItem(TOKEN, token);

// A whole number beyond 2^53 would be rounded as a JavaScript number.
function exactly(_, value, context) {
  const isLong = typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source);
  return isLong ? BigInt(context.source) : value;
}

export async function send(method, path, body) {
  const headers = body ? { "Content-Type": "application/json" } : {};
  if (hasToken()) headers.Authorization = `Bearer ${localStorage.getItem(TOKEN)}`;
  const response = await fetch(`api/${path}`, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("the server cannot be reached");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ error: `the server answered ${response.status}` }));
  throw Object.assign(new Error(refusal.error), refusal, { status: response.status });
}

const read = async (response) => JSON.parse(await response.text(), exactly);
export const post = (path, body) => send("POST", path, body).then(read);
export const get = (path, query) =>
  send("GET", query ? `${path}?${new URLSearchParams(query)}` : path).then(read);
