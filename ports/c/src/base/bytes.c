#include "bytes.h"

#include "maths.h"

const uint8_t *ga_read(ga_reader *reader, size_t size) {
    if (!ga_require(reader, size <= reader->left)) return NULL;
    const uint8_t *start = reader->next;
    reader->next += size;
    reader->left -= size;
    return start;
}

void ga_read_into(ga_reader *reader, void *value, size_t size) {
    const uint8_t *bytes = ga_read(reader, size);
    if (bytes) memcpy(value, bytes, size);
}

uint32_t ga_read_unsigned(ga_reader *reader, size_t bytes) {
    uint32_t value = 0;
    ga_read_into(reader, &value, bytes);
    return value;
}

double ga_read_double(ga_reader *reader) {
    double value = 0;
    ga_read_into(reader, &value, sizeof value);
    return value;
}

double ga_read_finite(ga_reader *reader) {
    double value = ga_read_double(reader);
    return ga_require(reader, ga_finite(value)) ? value : 0;
}

static gaitauth_bytes read_counted(ga_reader *reader, size_t count_bytes) {
    size_t size = ga_read_unsigned(reader, count_bytes);
    const uint8_t *data = ga_read(reader, size);
    return data ? (gaitauth_bytes){data, size} : ga_bytes_of("");
}

gaitauth_bytes ga_read_text(ga_reader *reader) {
    return read_counted(reader, 2);
}

gaitauth_bytes ga_read_part(ga_reader *reader) {
    return read_counted(reader, 4);
}

void ga_write(gaitauth_buffer *buffer, const void *data, size_t size) {
    if (size && buffer->size + size <= buffer->capacity) memmove(buffer->data + buffer->size, data, size);
    buffer->size += size;
}

void ga_write_unsigned(gaitauth_buffer *buffer, uint32_t value, size_t bytes) {
    ga_write(buffer, &value, bytes);
}

void ga_write_double(gaitauth_buffer *buffer, double value) {
    ga_write(buffer, &value, sizeof value);
}

void ga_write_text(gaitauth_buffer *buffer, const char *text) {
    gaitauth_bytes bytes = ga_bytes_of(text);
    ga_write_unsigned(buffer, (uint32_t)bytes.size, 2);
    ga_write(buffer, bytes.data, bytes.size);
}

gaitauth_reason ga_read_reason(ga_reader *reader) {
    gaitauth_bytes text = ga_read_text(reader);
    for (int reason = 1; reason <= GAITAUTH_REASON_READY; reason++)
        if (ga_text_is(text, gaitauth_reason_name((gaitauth_reason)reason))) return (gaitauth_reason)reason;
    ga_require(reader, !text.size);
    return GAITAUTH_REASON_NONE;
}

void ga_write_reason(gaitauth_buffer *buffer, gaitauth_reason reason) {
    ga_write_text(buffer, reason ? gaitauth_reason_name(reason) : "");
}

gaitauth_buffer ga_begin_part(const gaitauth_buffer *buffer) {
    size_t start = buffer->size + 4;
    if (start >= buffer->capacity) return (gaitauth_buffer){0};
    return (gaitauth_buffer){.data = buffer->data + start, .capacity = buffer->capacity - start};
}

void ga_end_part(gaitauth_buffer *buffer, const gaitauth_buffer *part) {
    ga_write_unsigned(buffer, (uint32_t)part->size, 4);
    buffer->size += part->size;
}

gaitauth_bytes ga_bytes_of(const char *text) {
    const volatile char *end = text; /* volatile, or the compiler turns the loop into a call to strlen */
    while (*end) end++;
    return (gaitauth_bytes){(const uint8_t *)text, (size_t)(end - text)};
}

bool ga_text_is(gaitauth_bytes bytes, const char *text) {
    return ga_bytes_of(text).size == bytes.size && memcmp(bytes.data, text, bytes.size) == 0;
}

void ga_copy_text(char *to, gaitauth_bytes bytes) {
    memmove(to, bytes.data, bytes.size);
    to[bytes.size] = 0;
}

void gaitauth_wipe(void *memory, size_t size) {
    for (volatile uint8_t *byte = memory; size; size--) *byte++ = 0;
}
