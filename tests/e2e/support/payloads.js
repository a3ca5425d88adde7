// @ts-nocheck -- tests have no types, but bench/ imports this.
// Webhooks as each forge sends them, written from the forges' documentation. `forge` is "github",
// "gitlab", "gitea" or "forgejo". A builder gives {forge, event, payload}; `sealed` turns that into
// the body and the headers, and `send` posts it to a project of support/server.js.
import assert from "node:assert/strict";
import { createHmac, randomUUID } from "node:crypto";

export const FORGES = ["github", "gitlab", "gitea"];
const REPO_ID = 7;
const FORK_ID = 8;

/** Where the target repository keeps a request's head. */
export const requestRef = (forge, number) =>
  `refs/${forge === "gitlab" ? "merge-requests" : "pull"}/${number}/head`;

export function pushEvent(forge, { branch, ref = `refs/heads/${branch}`, before, after, ...more }) {
  const { repo = "owner/repo", commits = [] } = more;
  const common = { ref, before, after, commits };
  if (forge !== "gitlab") {
    const repository = { id: REPO_ID, full_name: repo };
    return { forge, event: "push", payload: { ...common, repository } };
  }
  const tag = ref.startsWith("refs/tags/");
  const project = { id: REPO_ID, path_with_namespace: repo };
  const payload = { object_kind: tag ? "tag_push" : "push", ...common, project };
  return { forge, event: tag ? "Tag Push Hook" : "Push Hook", payload };
}

let lastSecond = 0;

/** Unless `second` is given, each description of a request is later than the one before. */
function withDefaults(request) {
  const defaults = { number: 1, title: "A change", source: "topic", target: "master" };
  const { second = ++lastSecond, action = "opened" } = request;
  const updated = new Date(Date.UTC(2025, 0, 1, 0, 0, second)).toISOString().replace(".000", "");
  const open = action !== "closed" && action !== "merged";
  return { ...defaults, repo: "owner/repo", draft: false, ...request, action, updated, open };
}

function pullRequest(forge, r) {
  const own = { id: REPO_ID, full_name: r.repo };
  const from = r.fork === "deleted" ? null : r.fork ? { id: FORK_ID, full_name: r.fork } : own;
  const base = { ref: r.target, label: r.target, repo: own };
  const head = { ref: r.source, label: r.source, sha: r.head, repo: from };
  if (forge !== "github") {
    base.repo_id = own.id;
    head.repo_id = from?.id ?? -1;
  }
  if (r.agit) Object.assign(head, { label: "", ref: requestRef(forge, r.number) });
  return {
    ...{ id: 1000 + r.number, number: r.number, title: r.title, body: "Why.", head, base },
    ...{ state: r.open ? "open" : "closed", merged: r.action === "merged", draft: r.draft },
    html_url: `https://forge.invalid/${r.repo}/${forge === "github" ? "pull" : "pulls"}/${r.number}`,
    updated_at: r.updated,
  };
}

function mergeRequest(r) {
  return {
    ...{ id: 1000 + r.number, iid: r.number, title: r.title, draft: r.draft },
    ...{ source_branch: r.source, target_branch: r.target, target_project_id: REPO_ID },
    source_project_id: r.fork === "deleted" ? null : r.fork ? FORK_ID : REPO_ID,
    state: r.open ? "opened" : r.action,
    updated_at: r.updated,
  };
}

const mergeRequestUrl = (r) => `https://forge.invalid/${r.repo}/-/merge_requests/${r.number}`;

/** A request as the API lists it; `request` is as for requestEvent. */
export function listedRequest(forge, request) {
  const r = withDefaults(request);
  if (forge !== "gitlab") return pullRequest(forge, r);
  return { ...mergeRequest(r), sha: r.head, web_url: mergeRequestUrl(r) };
}

/**
 * `request` has `head`, and may have: action (opened, synchronize, edited, closed, merged or
 * reopened), number, title, source, target, draft, repo, fork (its path, or "deleted"), agit, second.
 */
export function requestEvent(forge, request) {
  const r = withDefaults(request);
  if (forge !== "gitlab") {
    const renamed = { merged: "closed", ...(forge !== "github" && { synchronize: "synchronized" }) };
    const payload = {
      ...{ action: renamed[r.action] ?? r.action, number: r.number },
      ...{ pull_request: pullRequest(forge, r), repository: { id: REPO_ID, full_name: r.repo } },
    };
    return { forge, event: "pull_request", payload };
  }
  const actions = { opened: "open", reopened: "reopen", closed: "close", merged: "merge" };
  const object_attributes = {
    ...mergeRequest(r),
    ...{ action: actions[r.action] ?? "update", url: mergeRequestUrl(r) },
    updated_at: r.updated.replace("T", " ").replace("Z", " UTC"),
    last_commit: { id: r.head },
    source: r.fork === "deleted" ? null : { path_with_namespace: r.fork || r.repo },
  };
  const project = { id: REPO_ID, path_with_namespace: r.repo };
  const payload = { object_kind: "merge_request", project, object_attributes };
  return { forge, event: "Merge Request Hook", payload };
}

/** GitLab's news of a pipeline {id, sha, ref, source}, which is of the request `number` if any. */
export function pipelineEvent(pipeline, status, number) {
  const payload = {
    ...{ object_kind: "pipeline", object_attributes: { ...pipeline, status } },
    merge_request: number ? { id: 1000 + number, iid: number } : null,
  };
  return { forge: "gitlab", event: "Pipeline Hook", payload };
}

const hmac = (key, text, encoding) => createHmac("sha256", key).update(text).digest(encoding);

function gitlabHeaders(event, body, secret, { id, signingToken, sentS }) {
  const headers = { "X-Gitlab-Event": event, "Idempotency-Key": id, "webhook-id": id };
  headers["webhook-timestamp"] = String(sentS ?? Math.floor(Date.now() / 1000));
  if (!signingToken) return { ...headers, "X-Gitlab-Token": secret };
  const key = Buffer.from(signingToken.replace("whsec_", ""), "base64");
  const signature = hmac(key, `${id}.${headers["webhook-timestamp"]}.${body}`, "base64");
  return { ...headers, "webhook-signature": `v1,${signature}` };
}

/** `options`: form, id (of the delivery), and for GitLab signingToken and sentS. */
export function sealed({ forge, event, payload }, secret, options = {}) {
  const { form, id = randomUUID() } = options;
  const json = JSON.stringify(payload, null, forge === "gitea" ? 2 : 0);
  const body = form ? String(new URLSearchParams({ payload: json })) : json;
  const type = { "Content-Type": `application/${form ? "x-www-form-urlencoded" : "json"}` };
  if (forge === "gitlab") {
    return { body, headers: { ...type, ...gitlabHeaders(event, body, secret, { ...options, id }) } };
  }
  const signature = hmac(secret, forge === "github" ? body : json, "hex");
  const headers = { ...type, "X-Hub-Signature-256": `sha256=${signature}` };
  const names = { github: [], gitea: ["Gitea"], forgejo: ["Gitea", "Forgejo"] }[forge];
  for (const name of ["GitHub", ...names]) {
    Object.assign(headers, { [`X-${name}-Event`]: event, [`X-${name}-Delivery`]: id });
  }
  for (const name of names) headers[`X-${name}-Signature`] = signature;
  return { body, headers };
}

/** Posts the event, and gives the reply. */
export function post(project, event, options) {
  const request = { method: "POST", ...sealed(event, project.secret, options) };
  return project.server.request(project.hook, request);
}

/** Posts the event, and waits until its runs are made. */
export async function send(project, event, options) {
  const reply = await post(project, event, options);
  assert.equal(reply.status, 202, reply.text);
  await project.server.settled();
  return reply;
}
