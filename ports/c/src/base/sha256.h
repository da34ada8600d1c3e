/* SHA-256 (FIPS 180-4). */
#ifndef GA_SHA256_H
#define GA_SHA256_H

#include "platform.h"

enum { GA_DIGEST_BYTES = 32 };

void ga_sha256(const uint8_t *data, size_t size, uint8_t digest[GA_DIGEST_BYTES]);
void ga_sha256_of_parts(const gaitauth_bytes *parts, size_t count, uint8_t digest[GA_DIGEST_BYTES]);

/* Whether `file` ends in the digest of all that comes before. */
bool ga_ends_in_digest(gaitauth_bytes file);

#endif
