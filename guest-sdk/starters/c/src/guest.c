// A Sluice filter that shortens long messages and drops empty ones.
//
// Strings are UTF-8 with a length, and have no NUL at the end. A role owns its
// arguments; the bindings free what it returns.

#include <stdlib.h>
#include <string.h>

#include "guest.h"

enum { DEFAULT_MAX_CHARS = 2000 };

typedef exports_sluice_channel_filter_message_t message_t;
typedef exports_sluice_channel_filter_decision_t decision_t;

static void *resize(void *memory, size_t size) {
  void *resized = realloc(memory, size);
  if (resized == NULL) {
    abort();
  }
  return resized;
}

static void append(guest_string_t *text, const char *bytes, size_t length) {
  text->ptr = resize(text->ptr, text->len + length);
  memcpy(text->ptr + text->len, bytes, length);
  text->len += length;
}

// Reads this guest's `config` table in sluice.toml, which arrives as JSON.
// Returns 0 for a value that is not a whole number. For strings or nested
// tables, put a JSON parser in src/.
static long read_max_chars(void) {
  static const char key[] = "\"max_chars\":";
  guest_string_t json;
  sluice_channel_config_get(&json);
  append(&json, "", 1);

  long value = DEFAULT_MAX_CHARS;
  const char *found = strstr((const char *)json.ptr, key);
  if (found != NULL) {
    char *end;
    value = strtol(found + strlen(key), &end, 10);
    if (*end != ',' && *end != '}') {
      value = 0;
    }
  }
  guest_string_free(&json);
  return value;
}

// The number of bytes in the first `count` characters.
static size_t first_chars(const guest_string_t *text, long count) {
  for (size_t at = 0; at < text->len; at++) {
    bool starts_char = (text->ptr[at] & 0xC0) != 0x80;
    if (starts_char && count-- == 0) {
      return at;
    }
  }
  return text->len;
}

static void add_meta(sluice_channel_types_meta_t *meta, const char *key,
                     const char *value) {
  // An empty list's pointer did not come from malloc.
  void *entries = meta->len > 0 ? meta->ptr : NULL;
  meta->ptr = resize(entries, (meta->len + 1) * sizeof *meta->ptr);
  guest_string_dup(&meta->ptr[meta->len].f0, key);
  guest_string_dup(&meta->ptr[meta->len].f1, value);
  meta->len++;
}

bool exports_sluice_channel_filter_on_message(message_t *message,
                                              decision_t *decision,
                                              guest_string_t *error) {
  long max_chars = read_max_chars();
  if (max_chars < 1) {
    guest_string_dup(error, "max_chars must be a whole number above 0");
    exports_sluice_channel_filter_message_free(message);
    return false;
  }

  size_t kept = first_chars(&message->content, max_chars);
  if (kept < message->content.len) {
    message->content.len = kept;
    append(&message->content, "…", strlen("…"));
    add_meta(&message->meta, "shortened", "true");
    decision->tag = EXPORTS_SLUICE_CHANNEL_FILTER_DECISION_REPLACE;
    decision->val.replace = *message;
    return true;
  }

  if (message->content.len == 0) {
    decision->tag = EXPORTS_SLUICE_CHANNEL_FILTER_DECISION_DROP;
    guest_string_dup(&decision->val.drop, "empty");
  } else {
    decision->tag = EXPORTS_SLUICE_CHANNEL_FILTER_DECISION_PASS;
  }
  exports_sluice_channel_filter_message_free(message);
  return true;
}
