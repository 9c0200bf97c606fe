// The starter's filter as an Extism plug-in. It gets the text alone, and gives
// nothing to pass it.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define EXTISM(name)                                                           \
  __attribute__((import_module("extism:host/env"), import_name(#name))) name

uint64_t EXTISM(input_length)(void);
uint64_t EXTISM(input_load_u64)(uint64_t offset);
uint64_t EXTISM(alloc)(uint64_t length);
void EXTISM(store_u64)(uint64_t offset, uint64_t word);
void EXTISM(output_set)(uint64_t offset, uint64_t length);

enum { MAX_CHARS = 2000, WORD = 8 };

__attribute__((export_name("shorten"))) int32_t shorten(void) {
  size_t length = input_length(), end = 0;
  uint64_t *words = malloc(length + 2 * WORD);
  for (size_t at = 0; at < length; at += WORD) {
    words[at / WORD] = input_load_u64(at);
  }
  char *text = (char *)words;
  for (size_t chars = 0;
       end < length && ((text[end] & 0xC0) == 0x80 || chars++ < MAX_CHARS);) {
    end++;
  }
  if (end < length) {
    length = stpcpy(text + end, "…") - text;
    uint64_t output = alloc(length + WORD);
    for (size_t at = 0; at < length; at += WORD) {
      store_u64(output + at, words[at / WORD]);
    }
    output_set(output, length);
  }
  free(words);
  return 0;
}
