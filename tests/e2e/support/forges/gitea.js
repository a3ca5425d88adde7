// Gitea's API, where it differs from GitHub's. The token has the scopes write:repository and
// write:issue, so it may not read its own user.
import { GitHub } from "./github.js";
import { Refusal } from "./stand-in.js";

export class Gitea extends GitHub {
  kind = "gitea";
  prefix = "/api/v1";

  admit({ headers }) {
    if (headers.authorization !== `token ${this.token}`) {
      throw new Refusal(401, { message: "invalid username, password or token" });
    }
  }

  limitHeaders() {
    return {};
  }

  user() {
    throw new Refusal(403, { message: "token does not have the scope read:user" });
  }

  checkStatus() {}

  showStatus(status) {
    const { state, ...rest } = super.showStatus(status);
    return { ...rest, status: state };
  }

  listStatuses(call, sha) {
    return this.page(call, this.statusesOf(sha), { sizeKey: "limit", usual: 30, most: 50 });
  }

  checkComment(text) {
    if (!text) throw new Refusal(422, { message: "[Body]: Required" });
  }

  listComments(call, number) {
    return { status: 200, body: this.commentsOn(number) };
  }
}
