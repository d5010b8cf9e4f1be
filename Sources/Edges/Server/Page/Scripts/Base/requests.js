// Commands and queries.

/** Whom requests are sent as, and what to do when the server no longer knows them. */
const caller = { token: null, onUnknown() {} };

class Refusal extends Error {
  constructor({ code, reason, message }, retryAfter = 0) {
    super(message);
    Object.assign(this, { code, reason, retryAfter });
  }

  static unreachable() {
    return new Refusal({ code: "unavailable", message: "The server did not answer." });
  }

  /** Whether the same request may yet succeed. */
  get isPassing() {
    return this.code === "unavailable" || this.code === "rate_limited";
  }
}

/** The result in a result line. Anything else in its place, such as a proxy's error page, is no answer. */
function resultOf(line, retryAfter) {
  if (line?.ok) return line.result ?? {};
  throw line?.error?.code ? new Refusal(line.error, retryAfter) : Refusal.unreachable();
}

async function resultIn(response) {
  return resultOf(await response.json().catch(() => null), Number(response.headers.get("Retry-After")) || 0);
}

/** Paths are relative, so that a proxy may serve the page under a prefix. */
async function request(
  path,
  { token = caller.token, headers = {}, signal = AbortSignal.timeout(15_000), ...options } = {},
) {
  if (token) headers.Authorization = `Bearer ${token}`;
  const sent = performance.now();
  const response = await fetch(`v1/${path}`, { headers, signal, cache: "no-store", ...options }).catch(() => {
    throw Refusal.unreachable();
  });
  serverClock.learn(response.headers.get("Date"), sent, performance.now());
  if (response.status === 401 && token && token === caller.token) caller.onUnknown();
  return response;
}

/**
 * Milliseconds to wait: doubling up to 10 seconds, and scattered, so that a whole studio does not return at
 * once.
 */
function backoff(failures) {
  return Math.min(10_000, 500 * 2 ** failures) * (0.5 + Math.random() / 2);
}

async function withRetries(attempt) {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (!error.isPassing || error.retryAfter > 3 || failures === 4) throw error;
      await new Promise((resume) => setTimeout(resume, 1000 * error.retryAfter + backoff(failures)));
    }
  }
}

function ask(query, fields = {}) {
  return withRetries(() => request(`queries/${query}?${new URLSearchParams(fields)}`).then(resultIn));
}

/** The keys of commands whose outcome is unknown. A retry, even by hand, reuses the same key. */
const unsettledKeys = new Map();

async function send(command, fields) {
  const body = JSON.stringify(fields);
  const { token } = caller;
  const content = [token, command, body].join(" ");
  const key = unsettledKeys.get(content) ?? randomUUID();
  const headers = { "Content-Type": "application/json", "Idempotency-Key": key };
  unsettledKeys.delete(content);
  try {
    return await withRetries(() =>
      request(`commands/${command}`, { method: "POST", token, headers, body }).then(resultIn),
    );
  } catch (error) {
    if (error.isPassing) unsettledKeys.set(content, key);
    throw error;
  }
}

/** `crypto.randomUUID` is missing over plain HTTP, as on a studio's own network. */
function randomUUID() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  bytes[6] = 0x40 | (bytes[6] & 0x0f);
  bytes[8] = 0x80 | (bytes[8] & 0x3f);
  const hex = [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
