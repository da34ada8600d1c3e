/* fuzz PACK pack|profile|snapshot|session RUNS [FILE]: damages FILE, or else a sound file of its own, mends
 * its checksum so that the parser sees the damage, and uses whatever opens. A sanitizer, or a CHECK, reports
 * any harm.
 *
 * An input is a list of edits. Built with -DLIBFUZZER and -fsanitize=fuzzer, libFuzzer chooses them, and the
 * arguments come from FUZZ_PACK, FUZZ_KIND and FUZZ_FILE. */
#include "../src/base/bytes.h"
#include "../src/base/sha256.h"
#include "files.h"

enum { MAX_EDITS = 8, EDIT_BYTES = 8, MAX_GROWTH = 256, HEAD_BYTES = 512, MAX_FIELDS = 4096 };

static const gaitauth_now NOW = {0, 1e9};
static fixtures given;
static gaitauth_model *model;
static gaitauth_bytes sound;
static bool (*use)(gaitauth_bytes file);
static size_t fields[MAX_FIELDS], field_count; /* where the pack seems to hold a size */
static uint8_t written[1 << 17];

static gaitauth_authenticator *open_authenticator(void **memory, const gaitauth_model *with,
                                                  gaitauth_bytes profile) {
    gaitauth_authenticator *auth;
    size_t size = gaitauth_authenticator_size(with, 1, NULL);
    *memory = malloc(size);
    return gaitauth_authenticator_open(*memory, size, with, &profile, 1, NULL, &auth) ? NULL : auth;
}

static void check_decision(void *context, const gaitauth_decision *decision) {
    (void)context;
    CHECK(decision->trust >= 0 && decision->trust <= 1);
    CHECK((decision->state == GAITAUTH_ACCEPTED) == (decision->name != NULL));
}

/* Long enough for one window. */
static void walk_a_little(gaitauth_authenticator *auth) {
    gaitauth_samples start = given.walk;
    while (start.time_s[start.count - 1] > start.time_s[0] + 3) start.count--;
    gaitauth_push(auth, &start, check_decision, NULL);
}

static void learn_a_walk(gaitauth_authenticator *auth, const char *name) {
    gaitauth_reset_clock(auth);
    CHECK(!gaitauth_push(auth, &given.walk, check_decision, NULL));
    CHECK(!gaitauth_confirm(auth, name, NULL, true, NULL));
}

/* For a pack without weights. */
static bool encode_anything(void *context, const float *window, float *embedding, gaitauth_outputs *outputs) {
    size_t size = gaitauth_model_describe(context).embedding_size;
    for (size_t i = 0; i < size; i++) embedding[i] = window[i] / 100;
    outputs->walking = 1;
    return true;
}

static gaitauth_model *open_model(void *memory, gaitauth_bytes pack) {
    gaitauth_model *opened;
    if (gaitauth_model_open(memory, gaitauth_model_size(), pack, GAITAUTH_KERNELS_BEST, &opened)) return NULL;
    if (!gaitauth_model_describe(opened).has_weights)
        gaitauth_model_use_encoder(opened, encode_anything, opened);
    return opened;
}

static bool use_pack(gaitauth_bytes file) {
    void *model_memory = malloc(gaitauth_model_size()), *memory = NULL;
    gaitauth_model *opened = open_model(model_memory, file);
    bool opens = opened;
    if (opens) {
        /* Alone in its memory, so that a sanitizer sees the network overrun it. */
        static float window[128 * 6], embedding[1024];
        for (size_t i = 0; i < GA_COUNT(window); i++) window[i] = given.walk.acc[i];
        void *room = malloc(gaitauth_encode_size(opened));
        CHECK(!gaitauth_encode(room, gaitauth_encode_size(opened), opened, window, embedding,
                               &(gaitauth_outputs){0}));
        free(room);
        gaitauth_authenticator *auth = open_authenticator(&memory, opened, given.profile);
        if (auth) walk_a_little(auth);
    }
    free(memory);
    free(model_memory);
    return opens;
}

static bool use_profile(gaitauth_bytes file) {
    gaitauth_profile_info info;
    if (gaitauth_profile_describe(model, file, &info)) return false;
    void *memory;
    gaitauth_authenticator *auth = open_authenticator(&memory, model, file);
    if (!auth) return free(memory), false; /* a set of another space is too large */
    walk_a_little(auth);
    CHECK((gaitauth_undo(auth, info.name) == GAITAUTH_NOTHING_TO_UNDO) == !info.can_undo);
    if (random_below(64) == 0) /* since it is slow */
        learn_a_walk(auth, info.name);
    gaitauth_buffer again = {written, gaitauth_model_describe(model).max_profile_size, 0};
    CHECK(!gaitauth_profile(auth, info.name, &again));
    CHECK(!gaitauth_profile_describe(model, (gaitauth_bytes){written, again.size}, &info));
    free(memory);
    return true;
}

static bool use_snapshot(gaitauth_bytes file) {
    void *memory;
    gaitauth_authenticator *auth = open_authenticator(&memory, model, given.profile);
    bool opens = !gaitauth_restore(auth, file);
    gaitauth_state state = gaitauth_latest(auth).state;
    CHECK(opens ? state != GAITAUTH_ACCEPTED : state == GAITAUTH_REJECTED);
    if (opens) {
        walk_a_little(auth);
        gaitauth_deny(auth);
        CHECK(!gaitauth_restore(auth, file) && gaitauth_latest(auth).state == GAITAUTH_REJECTED);
    }
    free(memory);
    return opens;
}

static gaitauth_session *open_session(gaitauth_bytes state) {
    static uint8_t memory[1 << 19];
    gaitauth_session *session;
    gaitauth_stored stored = {&given.profile, 1, state};
    CHECK(!gaitauth_session_open(memory, sizeof memory, model, &stored, NULL, NOW, &session));
    return session;
}

static bool use_session(gaitauth_bytes file) {
    gaitauth_session *session = open_session(file);
    gaitauth_session_status status = gaitauth_session_status_at(session, NOW);
    CHECK(!status.problem || status.problem == GAITAUTH_PROBLEM_TIMED_OUT ||
          status.state == GAITAUTH_REJECTED);
    CHECK(!gaitauth_session_state(session, &(gaitauth_buffer){written, sizeof written, 0}));
    return !status.problem;
}

/* Returns the new size. Most of a file is weights, so most edits go where its structure is. */
static size_t edit(uint8_t *file, size_t size, ga_reader *edits) {
    uint32_t kind = ga_read_unsigned(edits, 1), place = ga_read_unsigned(edits, 3),
             value = ga_read_unsigned(edits, 4);
    size_t at = kind / 8 % 4 == 0                   ? place
                : kind / 8 % 4 == 1 || !field_count ? place % (kind & 32   ? 64
                                                               : kind & 64 ? HEAD_BYTES
                                                                           : 3 * HEAD_BYTES)
                                                    : fields[place % field_count];
    if (size <= sizeof value) return size;
    at %= size - sizeof value;
    size_t span = value % MAX_GROWTH < size - at ? value % MAX_GROWTH : size - at;
    switch (kind % 8) {
    case 0:
        return at;
    case 1:
        memmove(file + at, file + at + span, size - at - span);
        return size - span;
    case 2:
        memmove(file + at + span, file + at, size - at);
        return size + span;
    case 3:
        memcpy(file + at, &value, sizeof value);
        return size;
    case 4:
        file[at] ^= (uint8_t)(1 << value % 8);
        return size;
    default:
        file[at] = (uint8_t)(kind % 8 == 5 ? value : value % 17);
        return size;
    }
}

static bool try_edits(const uint8_t *data, size_t size) {
    ga_reader edits = {data, size, false};
    size_t length = sound.size - GA_DIGEST_BYTES;
    uint8_t *draft = memcpy(malloc(length + MAX_EDITS * MAX_GROWTH), sound.data, length);
    for (int i = 0; i < MAX_EDITS && edits.left >= EDIT_BYTES; i++) length = edit(draft, length, &edits);
    uint8_t *file = memcpy(malloc(length + GA_DIGEST_BYTES), draft, length);
    ga_sha256(file, length, file + length);
    bool opened = use((gaitauth_bytes){file, length + GA_DIGEST_BYTES});
    free(file);
    free(draft);
    return opened;
}

static void prepare(const char *pack_path, const char *kind, const char *path) {
    static uint8_t model_memory[1 << 14], seed[sizeof written];
    static void *memory;
    gaitauth_buffer buffer = {seed, sizeof seed, 0};
    given = read_fixtures(pack_path);
    CHECK(model = open_model(model_memory, given.pack));
    if (gaitauth_profile_describe(model, given.profile, &(gaitauth_profile_info){0})) {
        free((void *)given.profile.data);
        given.profile = read_file("older.gait");
    }
    if (!strcmp(kind, "pack")) {
        use = use_pack, sound = given.pack;
        for (ga_reader words = ga_reader_of(sound); words.left >= 4 && field_count < MAX_FIELDS;) {
            uint32_t word = ga_read_unsigned(&words, 4);
            if (word && word <= 256 && (word < 16 || word % 8 == 0))
                fields[field_count++] = sound.size - words.left - 4;
        }
        return;
    }
    if (!strcmp(kind, "profile")) {
        gaitauth_profile_info info;
        gaitauth_authenticator *auth = open_authenticator(&memory, model, given.profile);
        CHECK(auth && !gaitauth_profile_describe(model, given.profile, &info));
        learn_a_walk(auth, info.name);
        CHECK(!gaitauth_profile(auth, info.name, &buffer));
        use = use_profile;
    } else if (!strcmp(kind, "session")) {
        gaitauth_session *session = open_session((gaitauth_bytes){0});
        CHECK(!gaitauth_session_confirm(session, NOW, NULL, NULL, true, NULL));
        CHECK(!gaitauth_session_teach(session, NOW, NULL, 0) && !gaitauth_session_state(session, &buffer));
        use = use_session;
    } else {
        gaitauth_authenticator *auth = open_authenticator(&memory, model, given.profile);
        CHECK(auth && !gaitauth_snapshot(auth, &buffer));
        use = use_snapshot;
    }
    sound = path ? read_file(path) : (gaitauth_bytes){seed, buffer.size};
}

#ifdef LIBFUZZER
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!use) prepare(getenv("FUZZ_PACK"), getenv("FUZZ_KIND"), getenv("FUZZ_FILE"));
    try_edits(data, size);
    return 0;
}
#else
int main(int count, char **arguments) {
    CHECK(count == 4 || count == 5);
    prepare(arguments[1], arguments[2], arguments[4]);
    int runs = atoi(arguments[3]), opened = 0;
    CHECK(try_edits(written, 0));
    for (int run = 0; run < runs; run++) {
        uint8_t edits[2 * EDIT_BYTES];
        for (size_t i = 0; i < sizeof edits; i++) edits[i] = (uint8_t)random_below(256);
        opened += try_edits(edits, EDIT_BYTES * (1 + random_below(2)));
    }
    printf("%d of %d damaged files opened\n", opened, runs);
    CHECK(opened > 0 && opened < runs);
}
#endif
