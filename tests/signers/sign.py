"""Prints the headers with which Slack's library signs a body now."""

import json
import sys
import time

from slack_sdk.signature import SignatureVerifier


def headers(secret: str, body: str) -> dict[str, str | None]:
    now = str(int(time.time()))
    signature = SignatureVerifier(secret).generate_signature(timestamp=now, body=body)
    return {"X-Slack-Request-Timestamp": now, "X-Slack-Signature": signature}


print(json.dumps({"slack": headers(*sys.argv[1:])}))
