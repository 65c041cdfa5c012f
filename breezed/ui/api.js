// The daemon's HTTP API.

export class ApiError extends Error {
  /** @param {string} message @param {number} status 0 when the daemon did not answer */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {string} path @param {RequestInit} [options] */
async function request(path, options) {
  const headers = { "Breezed-Shows-Parts": "1" }; // So that no source is written into an answer's text.
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch(() => {
    throw new ApiError("breezed is not answering. Is it running?", 0);
  });
  if (response.status === 401) document.body.classList.add("unpaired");
  if (response.ok) return response;
  // A proxy in front of a daemon that is down answers with a page of its own.
  const problem = await response.json().catch(() => ({ message: `breezed is not answering (${response.status}).` }));
  throw new ApiError(problem.message, response.status);
}

/** @template {keyof Api.Routes["GET"]} P
 * @param {P} path @param {Asked<"GET", P>} [query] @returns {Promise<Reply<"GET", P>>} */
export const get = async (path, query) =>
  (await request(`${path}?${new URLSearchParams(/** @type {Record<string, string>} */ (query))}`)).json();

/** @template {keyof Api.Routes[M]} P @template {Method} [M="POST"]
 * @param {P} path @param {Asked<M, P>} body @param {M} [method] @returns {Promise<Reply<M, P>>} */
export const send = async (path, body, method) =>
  (await request(String(path), { method: method ?? "POST", body: JSON.stringify(body) })).json();

/** @param {string} sessionId @param {string} name */
export const command = (sessionId, name, args = "", model = "") =>
  /** @type {Promise<CommandReply>} */ (send("chat/command", { sessionId, command: name, args, model }));

/** @param {string} sessionId */
export const deleteSession = (sessionId) =>
  request(`chat/session?${new URLSearchParams({ sessionId })}`, { method: "DELETE" });

/** Start a turn and return its `start` frame. The rest arrives by SSE, as it does in every other tab.
 * @param {Api.ChatRequest} body @returns {Promise<Api.Start>} */
export async function startTurn(body) {
  const response = await request("chat", { method: "POST", body: JSON.stringify(body) });
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  while (!text.includes("\n")) {
    const { value, done } = await reader.read();
    if (done) throw new ApiError("breezed stopped before it took the message.", 0);
    text += value;
  }
  reader.cancel();
  return JSON.parse(text.slice(0, text.indexOf("\n")));
}
