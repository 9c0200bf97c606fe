"""A Sluice filter that shortens long messages and drops empty ones."""

# Import everything here at the top: a guest has no files to import from when it runs.
import json

from componentize_py_types import Err
from wit_world import exports
from wit_world.exports.filter import (
    Decision,
    Decision_Drop,
    Decision_Pass,
    Decision_Replace,
)
from wit_world.imports import config
from wit_world.imports.types import Message

DEFAULT_MAX_CHARS = 2000


class Filter(exports.Filter):
    def on_message(self, message: Message) -> Decision:
        # This guest's `config` table in sluice.toml.
        settings = json.loads(config.get())
        max_chars = settings.get("max_chars", DEFAULT_MAX_CHARS)
        if type(max_chars) is not int or max_chars < 1:
            raise Err("max_chars must be a whole number above 0")
        if not message.content:
            return Decision_Drop("empty")
        if len(message.content) <= max_chars:
            return Decision_Pass()
        message.content = message.content[:max_chars] + "…"
        message.meta.append(("shortened", "true"))
        return Decision_Replace(message)
