/* Little-endian reading and writing that cannot overrun. After one failure, reads give zeros and writes only
 * count, so a parser checks once, at its end. */
#ifndef GA_BYTES_H
#define GA_BYTES_H

#include "platform.h"

typedef struct {
    const uint8_t *next;
    size_t left;
    bool failed;
} ga_reader;

static inline ga_reader ga_reader_of(gaitauth_bytes bytes) {
    return (ga_reader){bytes.data, bytes.size, false};
}

/* Fails the reader unless `condition` holds. Returns whether it is still sound. */
static inline bool ga_require(ga_reader *reader, bool condition) {
    reader->failed |= !condition;
    return !reader->failed;
}

static inline bool ga_read_whole(const ga_reader *reader) {
    return !reader->failed && !reader->left;
}

/* The next `size` bytes in place, or NULL. */
const uint8_t *ga_read(ga_reader *reader, size_t size);
void ga_read_into(ga_reader *reader, void *value, size_t size);
uint32_t ga_read_unsigned(ga_reader *reader, size_t bytes);
double ga_read_double(ga_reader *reader);
double ga_read_finite(ga_reader *reader);

/* A u16 length, then that many bytes. */
gaitauth_bytes ga_read_text(ga_reader *reader);

/* A u32 length, then that many bytes. */
gaitauth_bytes ga_read_part(ga_reader *reader);

static inline bool ga_is_buffer(const gaitauth_buffer *buffer) {
    return buffer && (buffer->data || !buffer->capacity);
}

void ga_write(gaitauth_buffer *buffer, const void *data, size_t size);
void ga_write_unsigned(gaitauth_buffer *buffer, uint32_t value, size_t bytes);
void ga_write_double(gaitauth_buffer *buffer, double value);
void ga_write_text(gaitauth_buffer *buffer, const char *text);

/* A reason is stored as text, since the numbers change between releases. It is empty for none. */
gaitauth_reason ga_read_reason(ga_reader *reader);
void ga_write_reason(gaitauth_buffer *buffer, gaitauth_reason reason);

/* What is written to the first one's result, until the second is called, is read by ga_read_part. */
gaitauth_buffer ga_begin_part(const gaitauth_buffer *buffer);
void ga_end_part(gaitauth_buffer *buffer, const gaitauth_buffer *part);

gaitauth_bytes ga_bytes_of(const char *text);
bool ga_text_is(gaitauth_bytes bytes, const char *text);

/* `to` takes bytes.size + 1. */
void ga_copy_text(char *to, gaitauth_bytes bytes);

#endif
