"""The console's page, as far as its requests go."""

import json
from contextlib import closing
from typing import Any

from harness import Home


class Console:
    def __init__(self, home: Home) -> None:
        self.connection = home.enter_context(closing(home.connect()))
        token = home.run("console", "--no-open").split("#")[1].split()[0]
        self.connection.request("POST", "/console/api/sign-in", json.dumps({"token": token}))
        response = self.connection.getresponse()
        cookie = response.headers["Set-Cookie"].split(";")[0]
        self.headers = {"Cookie": cookie, "Sluice-Proof": json.load(response)["proof"]}

    def get(self, endpoint: str) -> Any:
        self.connection.request("GET", f"/console/api/{endpoint}", headers=self.headers)
        return json.load(self.connection.getresponse())

    def search_in_vain(self) -> None:
        """Follows `next` to the oldest message."""
        page = self.get("messages?text=needle")
        while page["next"]:
            page = self.get(f"messages?text=needle&before={page['next']}")
