/* player PACK KERNELS: makes one call on the library for each request on its input, and prints the result as
 * a line of JSON. player.py sends the requests, so the same test runs natively and under an emulator.
 *
 * A request is a u32 size, then the call's name and its arguments. */
#include "../src/decision/authenticator.h"
#include "files.h"

enum { STRIDE = 25, KEPT = (GA_WINDOW * GA_CHANNELS + STRIDE - 1) / STRIDE }; /* of a window, in the table */
enum { MAX_PEOPLE = 64, ROOM = 1 << 20 };

static gaitauth_model *model;
static gaitauth_authenticator *auth;
static gaitauth_enroller *enroller;
static ga_stream *stream;
static ga_reader request;
static uint8_t written[ROOM];
static gaitauth_buffer output = {written, sizeof written, 0};

/* Stands in for one model's network. */
typedef struct {
    float *rows; /* each the kept numbers, the outputs and the embedding */
    size_t count, embedding_size;
    double tolerance;
} table;

static uint32_t next_count(void) {
    return ga_read_unsigned(&request, 4);
}
static double next_number(void) {
    return ga_read_double(&request);
}

/* An aligned copy with a zero behind it, or NULL if it is empty. It outlasts the request. */
static void *next_blob(size_t *size) {
    static void *recent[2 * MAX_PEOPLE];
    static size_t used;
    size_t bytes = next_count();
    const uint8_t *data = ga_read(&request, bytes);
    CHECK(data);
    if (size) *size = bytes;
    if (!bytes) return NULL;
    void **copy = &recent[used++ % GA_COUNT(recent)];
    free(*copy);
    *copy = calloc(bytes + 1, 1);
    return memcpy(*copy, data, bytes);
}

static gaitauth_bytes next_bytes(void) {
    gaitauth_bytes bytes;
    bytes.data = next_blob(&bytes.size);
    return bytes;
}

static gaitauth_samples next_samples(void) {
    gaitauth_samples samples = {.apart = next_count()};
    samples.time_s = next_blob(&samples.count);
    samples.count /= sizeof(double);
    samples.acc = next_blob(NULL);
    samples.gyro = next_blob(NULL);
    return samples;
}

static void print_hex(const char *key, const void *data, size_t size) {
    printf("\"%s\":\"", key);
    for (const uint8_t *byte = data; size; size--, byte++) {
        putchar("0123456789abcdef"[*byte >> 4]);
        putchar("0123456789abcdef"[*byte & 15]);
    }
    printf("\",");
}

static void print_text(const char *key, const char *text) {
    if (text)
        printf("\"%s\":\"%s\",", key, text);
    else
        printf("\"%s\":null,", key);
}

static void print_number(const char *key, double value) {
    printf("\"%s\":%.17g,", key, value);
}
static void print_flag(const char *key, bool value) {
    printf("\"%s\":%s,", key, value ? "true" : "false");
}

static gaitauth_status print_output(gaitauth_status status) {
    if (status == GAITAUTH_OK) print_hex("bytes", output.data, output.size);
    return status;
}

static void print_decision(void *context, const gaitauth_decision *decision) {
    (void)context;
    printf("{");
    print_number("time_s", decision->time_s);
    print_text("state", gaitauth_state_name(decision->state));
    print_text("name", decision->name);
    print_number("trust", decision->trust);
    print_flag("walking", decision->walking);
    print_text("activity", gaitauth_activity_name(decision->activity));
    print_text("carry", gaitauth_carry_name(decision->carry));
    decision->has_score ? print_number("score", decision->score) : print_text("score", NULL);
    print_text("reason", gaitauth_reason_name(decision->reason));
    print_text("gyro_fault", gaitauth_reason_name(decision->gyro_fault));
    printf("\"\":0},");
}

static void print_window(void *context, const ga_window *window) {
    (void)context;
    printf("{");
    print_number("end_s", window->end_s);
    print_flag("has_gyro", window->has_gyro);
    print_text("reason", gaitauth_reason_name(window->reason));
    print_hex("samples", window->samples, window->samples ? sizeof(float[GA_WINDOW][GA_CHANNELS]) : 0);
    printf("\"\":0},");
}

static bool look_up(void *context, const float *window, float *embedding, gaitauth_outputs *outputs) {
    const table *answers = context;
    size_t size = answers->embedding_size, width = KEPT + sizeof *outputs / sizeof(float) + size;
    const float *best = NULL;
    double least = answers->tolerance;
    for (const float *row = answers->rows; row < answers->rows + answers->count; row += width) {
        double error = 0;
        for (size_t i = 0; i < KEPT && error < least; i++)
            error = ga_max(error, ga_abs(row[i] - window[i * STRIDE]));
        if (error < least) least = error, best = row;
    }
    if (!best) return false;
    memcpy(outputs, best + KEPT, sizeof *outputs);
    memcpy(embedding, best + width - size, size * sizeof(float));
    return true;
}

/* Exactly as large as asked for and misaligned, so that a sanitizer sees any overrun. */
static void *renewed(uint8_t **memory, size_t size) {
    free(*memory);
    CHECK(*memory = malloc(size + 1));
    return *memory + 1;
}

static gaitauth_status do_model(void) {
    print_text("kernels", gaitauth_model_describe(model).kernels);
    print_flag("has_weights", gaitauth_model_describe(model).has_weights);
    return GAITAUTH_OK;
}

/* Without rows, the model's own weights run again. */
static void use_next_table(gaitauth_model *of, table *answers) {
    gaitauth_bytes rows = next_bytes();
    free(answers->rows);
    *answers = (table){rows.size ? memcpy(malloc(rows.size), rows.data, rows.size) : NULL,
                       rows.size / sizeof(float), of->size, next_number()};
    gaitauth_model_use_encoder(of, rows.size ? look_up : NULL, answers);
}

static gaitauth_status do_table(void) {
    static table answers;
    return use_next_table(model, &answers), GAITAUTH_OK;
}

/* Its pack, and its table. */
static gaitauth_status do_predecessor(void) {
    static uint8_t memory[1 << 14];
    static table answers;
    static gaitauth_bytes pack;
    gaitauth_model *predecessor;
    pack = next_bytes();
    pack.data = memcpy(malloc(pack.size), pack.data, pack.size);
    GA_TRY(gaitauth_model_open(memory, sizeof memory, pack, GAITAUTH_KERNELS_BEST, &predecessor));
    use_next_table(predecessor, &answers);
    return gaitauth_model_use_predecessor(model, predecessor);
}

static gaitauth_status encode(const float *window, float *embedding, gaitauth_outputs *outputs) {
    static uint8_t *memory;
    size_t size = gaitauth_encode_size(model);
    return gaitauth_encode(renewed(&memory, size), size, model, window, embedding, outputs);
}

static gaitauth_status do_encode(void) {
    float embedding[GA_MAX_EMBEDDING];
    gaitauth_outputs outputs;
    GA_TRY(encode(next_blob(NULL), embedding, &outputs));
    print_hex("embedding", embedding, model->size * sizeof(float));
    print_hex("outputs", &outputs, sizeof outputs);
    return GAITAUTH_OK;
}

static gaitauth_status do_stream(void) {
    static uint8_t memory[ROOM];
    ga_arena arena = ga_arena_in(memory);
    ga_stream_restart(stream = ga_stream_in(&arena, 0), -GA_INFINITY);
    return GAITAUTH_OK;
}

static gaitauth_status do_stream_push(void) {
    gaitauth_samples samples = next_samples();
    GA_TRY(ga_stream_check(stream, &samples, &(double){0}));
    printf("\"windows\":[");
    ga_stream_push(stream, &samples, print_window, NULL);
    printf("null],");
    return GAITAUTH_OK;
}

static gaitauth_status do_describe(void) {
    gaitauth_profile_info info;
    GA_TRY(gaitauth_profile_describe(model, next_bytes(), &info));
    print_number("lessons", info.lessons);
    print_number("walking_s", info.walking_s);
    print_number("provisional_s", info.provisional_s);
    print_flag("can_undo", info.can_undo);
    print_text("space_id", info.space_id);
    return GAITAUTH_OK;
}

static gaitauth_status do_enroller(void) {
    static uint8_t *memory;
    size_t size = gaitauth_enroller_size(model, NULL);
    return gaitauth_enroller_open(renewed(&memory, size), size, model,
                                  &(gaitauth_enroller_options){.target_s = 15}, &enroller);
}

static gaitauth_status do_enroller_push(void) {
    gaitauth_samples samples = next_samples();
    GA_TRY(gaitauth_enroller_push(enroller, &samples));
    gaitauth_progress progress = gaitauth_enroller_progress(enroller);
    print_number("walking_s", progress.walking_s);
    print_text("reason", gaitauth_reason_name(progress.reason));
    print_flag("warning", progress.warning);
    return GAITAUTH_OK;
}

static gaitauth_status do_finish(void) {
    return print_output(gaitauth_enroller_finish(enroller, &output));
}

/* Enrols if no profile is given. */
static gaitauth_status do_recordings(void) {
    static uint8_t *memory;
    gaitauth_bytes profile = next_bytes();
    gaitauth_samples recordings[MAX_PEOPLE / 2];
    gaitauth_progress report = {0};
    size_t count = 0, size = gaitauth_recordings_size(model);
    while (request.left && count < GA_COUNT(recordings)) recordings[count++] = next_samples();
    void *room = renewed(&memory, size);
    gaitauth_status status =
        profile.size ? gaitauth_learn(room, size, model, profile, recordings, count, &output, &report)
                     : gaitauth_enroll(room, size, model, "owner", recordings, count, &output, &report);
    print_text("reason", gaitauth_reason_name(report.reason));
    return print_output(status);
}

static gaitauth_status do_embed(void) {
    static uint8_t *memory, *arrays[3];
    gaitauth_samples recording = next_samples();
    size_t size = gaitauth_recordings_size(model), most = gaitauth_most_windows(model, &recording);
    const size_t row_bytes[] = {sizeof(double), model->size * sizeof(float), sizeof(gaitauth_carry)};
    for (size_t i = 0; i < GA_COUNT(arrays); i++) renewed(&arrays[i], most * row_bytes[i]);
    gaitauth_embeddings rows = {most, 0, (void *)arrays[0], (void *)arrays[1], (void *)arrays[2]};
    GA_TRY(gaitauth_embed(renewed(&memory, size), size, model, &recording, &rows));
    printf("\"rows\":[");
    for (size_t row = 0; row < rows.count; row++) {
        printf("{");
        print_number("time_s", rows.time_s[row]);
        print_text("carry", gaitauth_carry_name(rows.carry[row]));
        printf("\"\":0},");
    }
    printf("null],");
    return GAITAUTH_OK;
}

static size_t next_profiles(gaitauth_bytes profiles[MAX_PEOPLE]) {
    size_t people = 0;
    while (request.left && people < MAX_PEOPLE) profiles[people++] = next_bytes();
    return people;
}

static gaitauth_status do_identify(void) {
    static uint8_t *memory;
    gaitauth_samples recording = next_samples();
    const double *threshold = next_blob(NULL);
    gaitauth_bytes profiles[MAX_PEOPLE];
    size_t people = next_profiles(profiles), size = gaitauth_identify_size(model, people, &recording);
    double scores[MAX_PEOPLE];
    gaitauth_match match;
    GA_TRY(gaitauth_identify(renewed(&memory, size), size, model, profiles, people, &recording, threshold,
                             scores, &match));
    print_text("state", gaitauth_state_name(match.state));
    print_text("name", *match.name ? match.name : NULL);
    print_number("walking_s", match.walking_s);
    print_text("reason", gaitauth_reason_name(match.reason));
    print_text("advice", match.advice);
    print_text("gyro_fault", gaitauth_reason_name(match.gyro_fault));
    print_hex("scores", scores, people * sizeof *scores);
    return GAITAUTH_OK;
}

static gaitauth_status do_start(void) {
    static uint8_t *memories[2]; /* a start that fails leaves the last authenticator in use */
    static size_t started;
    gaitauth_options options = {.preset = next_blob(NULL)};
    options.own_preset = next_blob(NULL);
    options.unfamiliar = (gaitauth_unfamiliar)next_count();
    options.running = (gaitauth_running)next_count();
    options.power_saving = next_count();
    options.lapse_s = next_number();
    gaitauth_bytes profiles[MAX_PEOPLE];
    size_t people = next_profiles(profiles);
    size_t size = gaitauth_authenticator_size(model, people, &options);
    GA_TRY(gaitauth_authenticator_open(renewed(&memories[started % 2], size), size, model, profiles, people,
                                       &options, &auth));
    started++;
    return GAITAUTH_OK;
}

static gaitauth_status do_push(void) {
    gaitauth_samples samples = next_samples();
    printf("\"decisions\":[");
    gaitauth_status status = gaitauth_push(auth, &samples, print_decision, NULL);
    printf("null],");
    return status;
}

static gaitauth_status do_evidence(void) {
    double time_s = next_number(), llr = next_number();
    bool trusted = next_count();
    gaitauth_decision decision;
    GA_TRY(gaitauth_push_evidence(auth, time_s, llr, trusted, next_blob(NULL), &decision));
    printf("\"decisions\":[");
    print_decision(NULL, &decision);
    printf("null],");
    return GAITAUTH_OK;
}

static gaitauth_status do_confirm(void) {
    const char *name = next_blob(NULL);
    const double *time_s = next_blob(NULL);
    bool learned;
    GA_TRY(gaitauth_confirm(auth, name, time_s, next_count(), &learned));
    print_flag("learned", learned);
    return GAITAUTH_OK;
}

static gaitauth_status do_state_at(void) {
    print_text("state_at", gaitauth_state_name(gaitauth_state_at(auth, next_number())));
    return GAITAUTH_OK;
}

static gaitauth_status do_status(void) {
    gaitauth_needs needs = gaitauth_needs_now(auth);
    print_text("state", gaitauth_state_name(gaitauth_latest(auth).state));
    print_number("doubt", gaitauth_doubt(auth));
    print_number("inferences", (double)gaitauth_inferences(auth));
    printf("\"needs\":{");
    print_flag("gyroscope", needs.gyroscope);
    print_flag("wake_on_motion", needs.wake_on_motion);
    printf("\"max_latency_s\":%.17g},", needs.max_latency_s);
    return GAITAUTH_OK;
}

static gaitauth_status do_deny(void) {
    return print_flag("changed", gaitauth_deny(auth)), GAITAUTH_OK;
}
static gaitauth_status do_report_use(void) {
    return gaitauth_report_use(auth, next_number());
}
static gaitauth_status do_reset_clock(void) {
    return gaitauth_reset_clock(auth), GAITAUTH_OK;
}
static gaitauth_status do_undo(void) {
    return gaitauth_undo(auth, next_blob(NULL));
}
static gaitauth_status do_profile(void) {
    return print_output(gaitauth_profile(auth, next_blob(NULL), &output));
}
static gaitauth_status do_snapshot(void) {
    return print_output(gaitauth_snapshot(auth, &output));
}
static gaitauth_status do_restore(void) {
    return gaitauth_restore(auth, next_bytes());
}

#include "player_session.h"

#define CALL(name) {#name, do_##name}
static const struct {
    const char *name;
    gaitauth_status (*make)(void);
} CALLS[] = {
    CALL(model),      CALL(table),        CALL(encode),        CALL(stream),       CALL(stream_push),
    CALL(describe),   CALL(enroller),     CALL(enroller_push), CALL(finish),       CALL(recordings),
    CALL(start),      CALL(push),         CALL(evidence),      CALL(confirm),      CALL(state_at),
    CALL(status),     CALL(deny),         CALL(reset_clock),   CALL(undo),         CALL(profile),
    CALL(snapshot),   CALL(restore),      CALL(predecessor),   CALL(embed),        CALL(identify),
    CALL(report_use), CALL(session_open), CALL(session_push),  CALL(session_call), CALL(session_status)};

int main(int count, char **arguments) {
    CHECK(count == 3);
    static uint8_t memory[1 << 14];
    static gaitauth_bytes pack;
    pack = read_file(arguments[1]);
    CHECK(gaitauth_model_open(memory, sizeof memory, pack, (gaitauth_kernels)atoi(arguments[2]), &model) ==
          GAITAUTH_OK);
    for (uint32_t size; fread(&size, sizeof size, 1, stdin);) {
        uint8_t *data = malloc(size);
        CHECK(data && fread(data, size, 1, stdin));
        request = ga_reader_of((gaitauth_bytes){data, size});
        gaitauth_bytes name = next_bytes();
        size_t call = 0;
        while (call < GA_COUNT(CALLS) && !ga_text_is(name, CALLS[call].name)) call++;
        CHECK(call < GA_COUNT(CALLS));
        printf("{");
        printf("\"status\":%d}\n", CALLS[call].make());
        fflush(stdout);
        free(data);
    }
}
