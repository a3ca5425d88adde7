// A Slack incoming webhook.
import { Refusal, StandIn } from "./stand-in.js";

export class Slack extends StandIn {
  path = "/services/T0/B0/secret-of-the-channel";
  messages = [];

  answer({ method, path, body }) {
    if (method !== "POST" || path !== this.path) throw new Refusal(404, "no_service");
    if (!body.text && !body.blocks) throw new Refusal(400, "no_text");
    if (body.blocks?.some((block) => block.text?.text.length > 3000)) {
      throw new Refusal(400, "invalid_blocks");
    }
    this.messages.push(body);
    return { status: 200, body: "ok" };
  }
}
