#include "sha256.h"

enum { BLOCK_BYTES = 64, LENGTH_BYTES = 8 };

static const uint32_t ROUND_CONSTANTS[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static uint32_t rotated(uint32_t x, int bits) {
    return x >> bits | x << (32 - bits);
}

static void compress(uint32_t state[8], const uint8_t *block) {
    uint32_t words[64];
    for (int i = 0; i < 16; i++, block += 4)
        words[i] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 | (uint32_t)block[2] << 8 | block[3];
    for (int i = 16; i < 64; i++) {
        uint32_t far = words[i - 15], near = words[i - 2];
        words[i] = words[i - 16] + (rotated(far, 7) ^ rotated(far, 18) ^ far >> 3) + words[i - 7] +
                   (rotated(near, 17) ^ rotated(near, 19) ^ near >> 10);
    }
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (int i = 0; i < 64; i++) {
        uint32_t first = h + (rotated(e, 6) ^ rotated(e, 11) ^ rotated(e, 25)) + ((e & f) ^ (~e & g)) +
                         ROUND_CONSTANTS[i] + words[i];
        uint32_t second = (rotated(a, 2) ^ rotated(a, 13) ^ rotated(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
    }
    const uint32_t result[8] = {a, b, c, d, e, f, g, h};
    for (int i = 0; i < 8; i++) state[i] += result[i];
}

void ga_sha256_of_parts(const gaitauth_bytes *parts, size_t count, uint8_t digest[GA_DIGEST_BYTES]) {
    uint32_t state[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                         0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    uint8_t tail[2 * BLOCK_BYTES];
    size_t size = 0;
    for (const gaitauth_bytes *part = parts; part < parts + count; part++)
        for (size_t at = 0, taken; at < part->size; at += taken, size += taken) {
            size_t held = size % BLOCK_BYTES;
            taken = part->size - at < BLOCK_BYTES - held ? part->size - at : BLOCK_BYTES - held;
            memcpy(tail + held, part->data + at, taken);
            if (held + taken == BLOCK_BYTES) compress(state, tail);
        }

    size_t left = size % BLOCK_BYTES;
    size_t end = left + 1 + LENGTH_BYTES > BLOCK_BYTES ? 2 * BLOCK_BYTES : BLOCK_BYTES;
    memset(tail + left, 0, end - left);
    tail[left] = 0x80;
    uint64_t bits = (uint64_t)size * 8;
    for (size_t i = 1; i <= LENGTH_BYTES; i++, bits >>= 8) tail[end - i] = (uint8_t)bits;
    for (size_t start = 0; start < end; start += BLOCK_BYTES) compress(state, tail + start);
    for (int i = 0; i < GA_DIGEST_BYTES; i++) digest[i] = (uint8_t)(state[i / 4] >> (24 - 8 * (i % 4)));
}

void ga_sha256(const uint8_t *data, size_t size, uint8_t digest[GA_DIGEST_BYTES]) {
    ga_sha256_of_parts(&(gaitauth_bytes){data, size}, 1, digest);
}

bool ga_ends_in_digest(gaitauth_bytes file) {
    if (file.size < GA_DIGEST_BYTES) return false;
    uint8_t digest[GA_DIGEST_BYTES];
    ga_sha256(file.data, file.size - GA_DIGEST_BYTES, digest);
    return memcmp(digest, file.data + file.size - GA_DIGEST_BYTES, GA_DIGEST_BYTES) == 0;
}
