// GitHub's REST API for statuses and issue comments, as Enterprise Server serves it.
import { BOT, Forge } from "./forge.js";
import { Refusal } from "./stand-in.js";

const invalid = (message) =>
  new Refusal(422, { message: "Validation Failed", errors: [{ code: "custom", message }] });

export class GitHub extends Forge {
  kind = "github";
  prefix = "/api/v3";
  /** The token's calls that are left, until the Unix time `resetS`. */
  allowance = { remaining: 5000, resetS: Math.floor(Date.now() / 1000) + 3600 };

  routes = [
    [/^GET \/user$/, () => this.user()],
    ...[
      ["POST", "statuses/(\\w+)", this.postStatus],
      ["GET", "commits/(\\w+)/statuses", this.listStatuses],
      ["POST", "issues/(\\d+)/comments", this.postComment],
      ["GET", "issues/(\\d+)/comments", this.listComments],
      ["PATCH", "issues/comments/(\\d+)", this.editComment],
    ].map(([method, rest, handle]) => [
      new RegExp(`^${method} /repos/([^/]+/[^/]+)/${rest}$`),
      (call, repo, part) => {
        this.findRepo(call, repo);
        return handle.call(this, call, part);
      },
    ]),
  ];

  rename(repo) {
    [this.formerRepo, this.repo] = [this.repo, repo];
  }

  findRepo(call, repo) {
    const status = this.kind === "gitea" || call.method === "GET" ? 301 : 307;
    const Location = this.url + call.path.replace(repo, this.repo);
    if (repo === this.formerRepo) throw new Refusal(status, { message: "Moved" }, { Location });
    if (repo !== this.repo) throw new Refusal(404, { message: "Not Found" });
  }

  limitHeaders() {
    const { remaining, resetS } = this.allowance;
    return { "x-ratelimit-remaining": String(remaining), "x-ratelimit-reset": String(resetS) };
  }

  admit({ headers }) {
    if (!headers["user-agent"]) throw new Refusal(403, "A User-Agent header is required.");
    if (headers.authorization !== `Bearer ${this.token}`) {
      throw new Refusal(401, { message: "Bad credentials" });
    }
    const { allowance } = this;
    if (Date.now() >= allowance.resetS * 1000) allowance.remaining = 5000;
    if (allowance.remaining === 0) {
      throw new Refusal(403, { message: "API rate limit exceeded" }, this.limitHeaders());
    }
    allowance.remaining--;
  }

  answer(call) {
    const reply = super.answer(call);
    return { ...reply, headers: { ...reply.headers, ...this.limitHeaders() } };
  }

  user() {
    return { status: 200, body: BOT };
  }

  checkStatus({ state, description = "", context }, sha) {
    if (!["pending", "success", "failure", "error"].includes(state)) throw invalid("bad state");
    if ([...description].length > 140) throw invalid("description is too long");
    if (/[\u{10000}-\u{10ffff}]/u.test(description)) throw invalid("4-byte Unicode");
    if (this.history(sha, context).length >= 1000) throw invalid("too many statuses");
  }

  showStatus({ id, state, name, description, target_url }) {
    return { id, state, context: name, description, target_url, creator: BOT };
  }

  postStatus({ body }, sha) {
    this.checkStatus(body, sha);
    const status = { ...body, id: this.newId(), sha, name: body.context ?? "default" };
    this.statuses.push(status);
    return { status: 201, body: this.showStatus(status) };
  }

  statusesOf(sha) {
    return this.statuses.filter((status) => status.sha === sha).map(this.showStatus);
  }

  listStatuses(call, sha) {
    return this.page(call, this.statusesOf(sha).reverse(), { usual: 30 });
  }

  checkComment(text) {
    if (!text) throw invalid("body is missing");
    if ([...text].length > 65536) throw invalid("Body is too long (maximum is 65536 characters)");
  }

  postComment({ body }, number) {
    this.checkComment(body.body);
    return { status: 201, body: this.addComment(Number(number), body.body, BOT) };
  }

  commentsOn(number) {
    return this.comments.filter((comment) => comment.number === Number(number));
  }

  listComments(call, number) {
    return this.page(call, this.commentsOn(number), { usual: 30 });
  }

  /** Whoever may write to the repository may edit anybody's comment. */
  editComment({ body }, id) {
    const comment = this.comments.find((one) => one.id === Number(id));
    if (!comment) throw new Refusal(404, { message: "Not Found" });
    this.checkComment(body.body);
    comment.body = body.body;
    return { status: 200, body: comment };
  }
}
