/* gaitauth-replay BUNDLE PROFILE WALK.csv
 *
 * Reads time,ax,ay,az,gx,gy,gz after a header line, and prints time_s,state for each decision. The
 * gyroscope's columns may be absent or empty. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gaitauth.h"

enum { MAX_FILE_BYTES = 1 << 26, MAX_LINE_BYTES = 1024, COLUMNS = 7, COLUMNS_WITHOUT_GYRO = 4 };

static _Noreturn void fail(const char *path, unsigned long line, const char *cause) {
    if (line)
        fprintf(stderr, "%s, line %lu: %s\n", path, line, cause);
    else
        fprintf(stderr, "%s: %s\n", path, cause);
    exit(EXIT_FAILURE);
}

static void check(gaitauth_status status, const char *path, unsigned long line) {
    if (status != GAITAUTH_OK) fail(path, line, gaitauth_status_message(status));
}

static void *allocate(size_t size) {
    void *memory = malloc(size ? size : 1);
    if (!memory) fail("gaitauth-replay", 0, "out of memory");
    return memory;
}

static FILE *open_file(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) fail(path, 0, strerror(errno));
    return file;
}

static gaitauth_bytes read_all(FILE *file, const char *path) {
    if (getc(file) == EOF && ferror(file)) fail(path, 0, strerror(errno));
    long size = fseek(file, 0, SEEK_END) ? -1 : ftell(file);
    if (size < 0 || size > MAX_FILE_BYTES) fail(path, 0, "expected an ordinary file of at most 64 MB");
    rewind(file);
    uint8_t *data = allocate((size_t)size);
    gaitauth_bytes bytes = {data, fread(data, 1, (size_t)size, file)};
    fclose(file);
    return bytes;
}

static gaitauth_bytes read_pack(const char *bundle) {
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s/model.pack", bundle);
    FILE *file = fopen(path, "rb");
    if (file) return read_all(file, path);
    if (errno != ENOENT && errno != ENOTDIR) fail(path, 0, strerror(errno));
    fail(bundle, 0, "not a folder with a model.pack, as `gaitauth export` writes it");
}

/* Returns how many numbers the line holds, or -1 if it holds anything else. */
static int read_numbers(const char *line, double numbers[COLUMNS]) {
    int count = 0;
    for (char *end; count < COLUMNS; line = end + strspn(end, "\" \t")) {
        if (count && *line != ',') break;
        const char *start = line + (count > 0);
        start += strspn(start, "\" \t");
        numbers[count] = strtod(start, &end);
        if (end == start) break;
        count++;
    }
    return line[strspn(line, ",\" \t\r\n")] ? -1 : count;
}

/* Each fault in the samples is explained once. */
static void print_decision(void *context, const gaitauth_decision *decision) {
    bool *explained = (bool *)context + decision->reason;
    const char *advice = gaitauth_reason_advice(decision->reason);
    printf("%.6f,%s\n", decision->time_s, gaitauth_state_name(decision->state));
    if (advice && !*explained) fprintf(stderr, "at %.2f s: %s\n", decision->time_s, advice);
    *explained = true;
}

static void replay(gaitauth_authenticator *auth, const char *path) {
    FILE *file = open_file(path);
    char text[MAX_LINE_BYTES];
    unsigned long line = 0, rows = 0;
    bool explained[GAITAUTH_REASON_READY + 1] = {false};
    while (fgets(text, sizeof text, file)) {
        line++;
        if (!strchr(text, '\n') && !feof(file))
            fail(path, line, "expected text, in lines of under 1,024 bytes");
        double row[COLUMNS] = {0};
        int count = read_numbers(text, row);
        if (line == 1 || count == 0) continue;
        if (count != COLUMNS && count != COLUMNS_WITHOUT_GYRO)
            fail(path, line, "expected the numbers time,ax,ay,az,gx,gy,gz, with commas between them");
        float readings[COLUMNS - 1];
        for (int i = 1; i < COLUMNS; i++) readings[i - 1] = (float)row[i];
        gaitauth_samples sample = {.count = 1, .time_s = row, .acc = readings, .gyro = readings + 3};
        check(gaitauth_push(auth, &sample, print_decision, explained), path, line);
        rows++;
    }
    if (ferror(file)) fail(path, 0, strerror(errno));
    if (!rows) fail(path, 0, "it holds no samples after its header line");
    fclose(file);
}

int main(int count, char **arguments) {
    if (count != 4) {
        fputs("usage: gaitauth-replay BUNDLE PROFILE WALK.csv\n", stderr);
        return 2;
    }
    const char *bundle_path = arguments[1], *profile_path = arguments[2];
    gaitauth_bytes pack = read_pack(bundle_path), profile = read_all(open_file(profile_path), profile_path);

    gaitauth_model *model;
    void *model_memory = allocate(gaitauth_model_size());
    check(gaitauth_model_open(model_memory, gaitauth_model_size(), pack, GAITAUTH_KERNELS_BEST, &model),
          bundle_path, 0);

    gaitauth_authenticator *auth;
    size_t size = gaitauth_authenticator_size(model, 1, NULL);
    void *memory = allocate(size);
    check(gaitauth_authenticator_open(memory, size, model, &profile, 1, NULL, &auth), profile_path, 0);
    replay(auth, arguments[3]);

    gaitauth_wipe(memory, size);
    free(memory);
    free(model_memory);
    free((void *)profile.data);
    free((void *)pack.data);
    if (fflush(stdout)) fail("standard output", 0, strerror(errno));
}
