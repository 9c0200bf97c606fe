// Prints, for each preset, the headers with which its vendor's library signs a body now.

import { sign } from "@octokit/webhooks-methods";
import { Webhook } from "standardwebhooks";
import Stripe from "stripe";

const [secret, body] = process.argv.slice(2);
const now = new Date();

const headers = {
  github: { "X-Hub-Signature-256": await sign(secret, body) },
  stripe: {
    "Stripe-Signature": Stripe.webhooks.generateTestHeaderString({ secret, payload: body }),
  },
  "standard-webhooks": {
    "webhook-id": "msg_1",
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": new Webhook(secret).sign("msg_1", now, body),
  },
};
console.log(JSON.stringify(headers));
