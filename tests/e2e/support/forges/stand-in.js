// An HTTP server on loopback in place of a hosted service. It keeps its calls, and can be told to
// fail as networks and services do.
import { once } from "node:events";
import http from "node:http";

/** Thrown by a handler to answer with an error. */
export class Refusal extends Error {
  constructor(status, body, headers = {}) {
    super(String(status));
    this.reply = { status, body, headers };
  }
}

export class StandIn {
  /** Each is {method, path, query, headers, text, body, atMs, status}. */
  calls = [];
  #faults = [];

  /** Listens; after the first time, on the same port. It stops when the test `t` ends. */
  async start(t) {
    this.server = http.createServer((request, response) => this.#take(request, response));
    await once(this.server.listen(this.port ?? 0, "127.0.0.1"), "listening");
    this.port = this.server.address().port;
    this.url = `http://127.0.0.1:${this.port}`;
    t?.after(() => this.stop());
    return this;
  }

  async stop() {
    if (!this.server.listening) return;
    const closed = once(this.server.close(), "close");
    this.server.closeAllConnections();
    await closed;
  }

  /**
   * The next `times` calls whose "METHOD /path" matches `pattern` get `fault`: a reply
   * {status, body, headers}, with no effect; "lose", which takes effect and closes the connection;
   * or "hang", which takes effect and never answers. Gives a function that ends the fault.
   */
  fail(pattern, fault, times = 1) {
    const entry = { pattern, fault, times };
    this.#faults.push(entry);
    return () => (entry.times = 0);
  }

  /** The calls whose "METHOD /path" matches. */
  seen(pattern) {
    return this.calls.filter(({ method, path }) => pattern.test(`${method} ${path}`));
  }

  /** Gives {status, body, headers}, or throws a Refusal. */
  answer() {
    return { status: 200, body: "ok" };
  }

  #reply(call) {
    try {
      return this.answer(call);
    } catch (error) {
      if (error instanceof Refusal) return error.reply;
      throw error;
    }
  }

  async #take(request, response) {
    const chunks = [];
    request.on("data", (chunk) => chunks.push(chunk));
    await once(request, "end").catch(() => {});
    if (!request.complete) return;
    const { method, headers } = request;
    const { pathname: path, searchParams: query } = new URL(request.url, this.url);
    const text = Buffer.concat(chunks).toString();
    const body = headers["content-type"] === "application/json" ? JSON.parse(text) : {};
    const call = { method, path, query, headers, text, body, atMs: Date.now() };
    this.calls.push(call);
    const entry = this.#faults.find((f) => f.times > 0 && f.pattern.test(`${method} ${path}`));
    if (entry) entry.times--;
    const fault = entry?.fault;
    const reply = typeof fault === "object" ? fault : this.#reply(call);
    call.status = reply.status;
    if (fault === "lose") request.socket.destroy();
    if (fault === "lose" || fault === "hang") return;
    const plain = typeof reply.body === "string";
    const type = { "Content-Type": plain ? "text/plain" : "application/json" };
    response.writeHead(reply.status, { ...type, ...reply.headers });
    response.end(plain ? reply.body : JSON.stringify(reply.body ?? {}));
  }
}
