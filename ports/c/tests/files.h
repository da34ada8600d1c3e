/* The files that the test programs read. */
#ifndef FILES_H
#define FILES_H

#include "check.h"
#include "gaitauth.h"

static inline gaitauth_bytes read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    CHECK(file && !fseek(file, 0, SEEK_END));
    size_t size = (size_t)ftell(file);
    uint8_t *data = malloc(size);
    rewind(file);
    CHECK(data && fread(data, size, 1, file));
    fclose(file);
    return (gaitauth_bytes){data, size};
}

/* What fixtures.py wrote: an owner's profile, and a walk of theirs. */
typedef struct {
    gaitauth_bytes pack, profile;
    gaitauth_samples walk;
} fixtures;

static inline gaitauth_samples read_walk(void) {
    static gaitauth_samples walk;
    if (walk.count) return walk;
    gaitauth_bytes times = read_file("walk.times");
    walk = (gaitauth_samples){.count = times.size / sizeof(double), .time_s = (const void *)times.data};
    walk.acc = (const void *)read_file("walk.acc").data;
    walk.gyro = (const void *)read_file("walk.gyro").data;
    return walk;
}

static inline fixtures read_fixtures(const char *pack_path) {
    return (fixtures){read_file(pack_path), read_file("owner.gait"), read_walk()};
}

#endif
