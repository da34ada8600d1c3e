/* test_memory PACK: the model, a handle and the deepest stack together stay within their limit. */
#define _POSIX_C_SOURCE 200112L
#include <pthread.h>
#include <string.h>

#include "files.h"

enum { LIMIT = 230000, SESSION_LIMIT = 400000, PAINT = 0xa5 };

static fixtures given;
static gaitauth_model *model;
static uint8_t model_memory[1 << 14], memory[1 << 19], written[1 << 17];
static _Alignas(4096) uint8_t stack[1 << 18];
static uintptr_t stack_start;

static void *use_everything(void *unused) {
    stack_start = (uintptr_t)&unused;
    for (int kernels = GAITAUTH_KERNELS_PLAIN; kernels >= GAITAUTH_KERNELS_BEST; kernels--) {
        gaitauth_buffer profile = {written, sizeof written, 0};
        gaitauth_enroller *enroller;
        gaitauth_authenticator *auth;
        bool learned;
        CHECK(!gaitauth_model_open(model_memory, sizeof model_memory, given.pack, (gaitauth_kernels)kernels,
                                   &model));
        CHECK(!gaitauth_enroller_open(memory, sizeof memory, model, NULL, &enroller));
        CHECK(!gaitauth_enroller_push(enroller, &given.walk) &&
              !gaitauth_enroller_finish(enroller, &profile));
        static gaitauth_samples walks[60]; /* enough to fill a profile, so that prototypes merge */
        for (size_t i = 0; i < sizeof walks / sizeof *walks; i++) walks[i] = given.walk;
        CHECK(!gaitauth_enroll(memory, sizeof memory, model, "owner", walks, sizeof walks / sizeof *walks,
                               &profile, NULL));
        CHECK(!gaitauth_authenticator_open(memory, sizeof memory, model,
                                           &(gaitauth_bytes){written, profile.size}, 1, NULL, &auth));
        CHECK(!gaitauth_push(auth, &given.walk, NULL, NULL));
        CHECK(!gaitauth_confirm(auth, "owner", NULL, true, &learned) && learned);
        CHECK(!gaitauth_identify(memory, sizeof memory, model, &given.profile, 1, &given.walk, NULL, NULL,
                                 &(gaitauth_match){0}));
    }
    return NULL;
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    given = read_fixtures(arguments[1]);
    memset(stack, PAINT, sizeof stack);
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(!pthread_attr_init(&attributes) && !pthread_attr_setstack(&attributes, stack, sizeof stack));
    CHECK(!pthread_create(&thread, &attributes, use_everything, NULL) && !pthread_join(thread, NULL));
    const uint8_t *deepest = stack;
    while (*deepest == PAINT) deepest++;

    size_t used = stack_start - (uintptr_t)deepest, one = gaitauth_authenticator_size(model, 1, NULL);
    size_t handles[] = {one, gaitauth_enroller_size(model, NULL), gaitauth_recordings_size(model)};
    printf("bytes: model %zu, authenticator %zu and %zu for each more profile, enroller %zu, recordings %zu, "
           "stack %zu\n",
           gaitauth_model_size(), one, gaitauth_authenticator_size(model, 2, NULL) - one, handles[1],
           handles[2], used);
    size_t session = gaitauth_session_size(model, 1, NULL);
    printf("a session %zu, identifying in %.0f s %zu\n", session, given.walk.time_s[given.walk.count - 1],
           gaitauth_identify_size(model, 1, &given.walk));
    CHECK(gaitauth_model_size() + session + used <= SESSION_LIMIT);
    for (int i = 0; i < 3; i++) CHECK(gaitauth_model_size() + handles[i] + used <= LIMIT);
}
