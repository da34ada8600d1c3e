/* Enough JSON for a bundle's manifest, and for profiles and snapshots of format 1.
 *
 * A value is the span of its text, and is empty if it is missing or malformed. Every such file has a
 * checksum, so this stays within bounds on any input but does not check the grammar in full. */
#ifndef GA_JSON_H
#define GA_JSON_H

#include "bytes.h"

typedef gaitauth_bytes ga_json;

/* A reader for ga_json_next, over an object's members or an array's items. Anything else has none. */
ga_reader ga_json_items(ga_json container);

/* Returns false after the last. `key` is NULL for an array. */
bool ga_json_next(ga_reader *items, ga_json *key, ga_json *value);

ga_json ga_json_member(ga_json object, const char *key);
ga_json ga_json_item(ga_json array, size_t index);

/* True is 1 and false is 0. Gives `absent` for an empty value or null, and NaN for anything else. */
double ga_json_number(ga_json value, double absent);

/* Whether `value` is this string, written without escapes. */
bool ga_json_is(ga_json value, const char *text);

/* Writes a string as UTF-8 with a zero behind it, and gives its bytes. Their `data` is NULL if it is no
 * string, or does not fit. */
gaitauth_bytes ga_json_text(ga_json value, char *to, size_t capacity);

#endif
