#include "envelope.h"

#include "sha256.h"

enum { MAGIC_BYTES = 8, FORMAT_AT = 8, SEALED_AT = 10, HEADER_BYTES = 12, MAX_BYTES = 1 << 20 };

static bool starts_with(const uint8_t *data, const char *magic) {
    return memcmp(data, magic, MAGIC_BYTES) == 0;
}

static bool is_ours(const uint8_t *data) {
    return starts_with(data, GA_PROFILE_MAGIC) || starts_with(data, GA_SNAPSHOT_MAGIC) ||
           starts_with(data, GA_ENROLMENT_MAGIC) || starts_with(data, GA_SESSION_MAGIC);
}

gaitauth_status gaitauth_unwrap(gaitauth_bytes file, gaitauth_envelope *envelope) {
    if (!envelope) return GAITAUTH_BAD_ARGUMENT;
    if (!file.data || file.size < GAITAUTH_ENVELOPE_BYTES || file.size > MAX_BYTES || !is_ours(file.data))
        return GAITAUTH_WRONG_KIND;
    if (!ga_ends_in_digest(file)) return GAITAUTH_DAMAGED;
    memcpy(envelope->associated, file.data, SEALED_AT);
    envelope->associated[SEALED_AT] = 1;
    envelope->associated[SEALED_AT + 1] = 0;
    envelope->sealed = file.data[SEALED_AT] || file.data[SEALED_AT + 1];
    envelope->body = (gaitauth_bytes){file.data + HEADER_BYTES, file.size - GAITAUTH_ENVELOPE_BYTES};
    return GAITAUTH_OK;
}

gaitauth_status gaitauth_wrap(const gaitauth_envelope *envelope, gaitauth_buffer *file) {
    if (!envelope || !ga_is_buffer(file) || !envelope->body.data ||
        envelope->body.size > MAX_BYTES - GAITAUTH_ENVELOPE_BYTES)
        return GAITAUTH_BAD_ARGUMENT;
    file->size = 0;
    ga_write(file, envelope->associated, SEALED_AT);
    ga_write_unsigned(file, envelope->sealed, 2);
    ga_write(file, envelope->body.data, envelope->body.size);
    return ga_envelope_end(file);
}

gaitauth_status ga_envelope_open(gaitauth_bytes file, const char *magic, unsigned newest, unsigned *format,
                                 ga_reader *body) {
    gaitauth_envelope envelope;
    GA_TRY(gaitauth_unwrap(file, &envelope));
    if (!starts_with(file.data, magic)) return GAITAUTH_WRONG_KIND;
    *format = file.data[FORMAT_AT] | (unsigned)file.data[FORMAT_AT + 1] << 8;
    if (*format > newest) return GAITAUTH_TOO_NEW;
    if (envelope.sealed) return GAITAUTH_SEALED;
    *body = ga_reader_of(envelope.body);
    return GAITAUTH_OK;
}

void ga_envelope_begin(gaitauth_buffer *file, const char *magic, unsigned format) {
    file->size = 0;
    ga_write(file, magic, MAGIC_BYTES);
    ga_write_unsigned(file, format, 2);
    ga_write_unsigned(file, false, 2);
}

gaitauth_status ga_envelope_end(gaitauth_buffer *file) {
    size_t covered = file->size;
    file->size += GA_DIGEST_BYTES;
    if (file->size > file->capacity) return GAITAUTH_TOO_SMALL;
    ga_sha256(file->data, covered, file->data + covered);
    return GAITAUTH_OK;
}
