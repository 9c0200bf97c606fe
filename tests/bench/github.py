"""A GitHub source, and a signed delivery for it."""

import hmac
import json
import os
from pathlib import Path

from harness import ROOT, SECRET

SOURCE = """
    [sources.github]
    path = "/github"
    auth = "github"
    secret = "SECRET"
    adapter = "github"
    allow = ["*"]
    filters = ["redact"]
"""


def comment() -> bytes:
    """A real delivery if SLUICE_PAYLOADS has one, or else a made-up one of the same size and kind."""
    for real in sorted(Path(os.environ.get("SLUICE_PAYLOADS", ROOT)).glob("github/issue_comment.created*")):
        return json.dumps(json.loads(real.read_bytes()), separators=(",", ":")).encode()

    def padded(count: int, **fields: object) -> dict[str, object]:
        return {f"link_{n}_url": f"https://api.github.com/repos/acme/widgets/link-{n}" for n in range(count)} | fields

    user = padded(16, login="ada", id=1, type="User")
    page = "https://github.com/acme/widgets/issues/7"
    event = {
        "action": "created",
        "issue": padded(30, number=7, title="The build fails on Tuesdays", user=user, html_url=page),
        "comment": padded(5, id=9, body="It failed on a Wednesday too.", user=user, html_url=f"{page}#9"),
        "repository": padded(75, full_name="acme/widgets", owner=user),
        "sender": user,
    }
    return json.dumps(event, separators=(",", ":")).encode()


def delivery() -> tuple[str, bytes, dict[str, str]]:
    """Its path, body and headers."""
    body = comment()
    signature = "sha256=" + hmac.digest(SECRET.encode(), body, "sha256").hex()
    headers = {"X-GitHub-Event": "issue_comment", "X-GitHub-Delivery": "NEW-ID", "X-Hub-Signature-256": signature}
    return "/github", body, headers
