// Calls to the server. Addresses are relative, so the page works under any path.

const TOKEN = "cutline-token";

export class Failure extends Error {
  /** `status` is 0 where the server did not answer. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** A fragment reaches no server or log. It leaves the address bar too, so that a shared link is read-only. */
export function takeToken() {
  if (!location.hash.startsWith("#token=")) return false;
  // A browser escapes these four signs in a fragment, and no others.
  const token = location.hash.slice("#token=".length).replace(/%(22|3C|3E|60)/g, decodeURIComponent);
  sessionStorage.setItem(TOKEN, token);
  history.replaceState(history.state, "", location.pathname + location.search);
  return true;
}

export const hasToken = () => Boolean(sessionStorage.getItem(TOKEN));

export async function call(method, path, { body, signal } = {}) {
  const headers = {};
  if (hasToken()) headers.Authorization = `Bearer ${sessionStorage.getItem(TOKEN)}`;
  if (body) headers["Content-Type"] = "application/json";
  let reply, answer;
  try {
    reply = await fetch(`api/${path}`, { method, headers, signal, body: body && JSON.stringify(body) });
    answer = await reply.json();
  } catch {
    throw new Failure(0, "the server does not answer");
  }
  if (reply.status === 401)
    throw new Failure(401, "the token is no longer right: open the server's link again");
  if (!reply.ok) throw new Failure(reply.status, answer.detail);
  return answer;
}

/** The answer, or null where the server gives none. For what the page can do without. */
export const ask = (path, signal) => call("GET", path, { signal }).catch(() => null);

export const searchPath = (parameters) => `search?${new URLSearchParams(parameters)}`;
export const picturePath = (id) => `pictures/${encodeURIComponent(id)}`;
export const thumbnail = (picture) => `api/${picturePath(picture.id)}/thumbnail`;
