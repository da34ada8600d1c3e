/* The functions of Native.kt. It needs no C library, so it builds without an NDK. */
#include <gaitauth.h>
#include <jni.h>

#define PACKAGE "org/gaitauth/core/"
#define STRING "Ljava/lang/String;"
#define NATIVE(type, name, ...)                                                                              \
    JNIEXPORT type JNICALL Java_org_gaitauth_core_Native_##name(JNIEnv *env, jobject self, __VA_ARGS__)

/* One sensor may run this many samples ahead of the other: over 10 s at 400 Hz. */
enum { BACKLOG = 4096 };

/* What starts each direct buffer. The C object's own memory follows it. */
typedef struct {
    void *object;
    JavaVM *vm; /* these two are a model's, if the app runs its network */
    jobject encoder;
    _Alignas(8) uint8_t memory[];
} handle;

/* ---- Errors ---- */

static void throw_new(JNIEnv *env, const char *class_name, const char *message) {
    if ((*env)->ExceptionCheck(env)) return;
    jclass class = (*env)->FindClass(env, class_name);
    if (class) (*env)->ThrowNew(env, class, message);
}

static bool ok(JNIEnv *env, gaitauth_status status) {
    if (status != GAITAUTH_OK)
        throw_new(env, "org/gaitauth/GaitAuthException", gaitauth_status_message(status));
    return status == GAITAUTH_OK;
}

/* ---- Java values. After an exception, each does nothing and gives NULL ---- */

static jstring new_string(JNIEnv *env, const char *text) {
    return text && !(*env)->ExceptionCheck(env) ? (*env)->NewStringUTF(env, text) : NULL;
}

static jstring new_reason(JNIEnv *env, gaitauth_reason reason) {
    return new_string(env, gaitauth_reason_name(reason));
}

static jobject new_object(JNIEnv *env, const char *class_name, const char *signature,
                          const jvalue *arguments) {
    jclass class = (*env)->ExceptionCheck(env) ? NULL : (*env)->FindClass(env, class_name);
    jmethodID constructor = class ? (*env)->GetMethodID(env, class, "<init>", signature) : NULL;
    return constructor ? (*env)->NewObjectA(env, class, constructor, arguments) : NULL;
}

static jbyteArray new_bytes(JNIEnv *env, gaitauth_bytes bytes) {
    jbyteArray array = (*env)->ExceptionCheck(env) ? NULL : (*env)->NewByteArray(env, (jsize)bytes.size);
    if (array) (*env)->SetByteArrayRegion(env, array, 0, (jsize)bytes.size, (const jbyte *)bytes.data);
    return array;
}

static gaitauth_bytes borrow(JNIEnv *env, jbyteArray array) {
    if ((*env)->ExceptionCheck(env)) return (gaitauth_bytes){NULL, 0};
    size_t size = (size_t)(*env)->GetArrayLength(env, array);
    const jbyte *data = (*env)->GetByteArrayElements(env, array, NULL);
    return (gaitauth_bytes){(const uint8_t *)data, data ? size : 0};
}

static void give_back(JNIEnv *env, jbyteArray array, gaitauth_bytes bytes) {
    if (bytes.data) (*env)->ReleaseByteArrayElements(env, array, (jbyte *)(uintptr_t)bytes.data, JNI_ABORT);
}

typedef gaitauth_status (*writer)(void *source, gaitauth_buffer *buffer);

/* Calls `write` twice: for the size, then for the bytes. */
static jbyteArray written(JNIEnv *env, writer write, void *source) {
    gaitauth_buffer buffer = {NULL, 0, 0};
    gaitauth_status status = write(source, &buffer);
    if (status != GAITAUTH_TOO_SMALL && !ok(env, status)) return NULL;
    jbyteArray array = (*env)->NewByteArray(env, (jsize)buffer.size);
    jbyte *data = array ? (*env)->GetByteArrayElements(env, array, NULL) : NULL;
    if (!data) return NULL;
    buffer = (gaitauth_buffer){(uint8_t *)data, buffer.size, 0};
    status = write(source, &buffer);
    (*env)->ReleaseByteArrayElements(env, array, data, 0);
    return ok(env, status) ? array : NULL;
}

/* ---- Handles ---- */

static handle *new_handle(JNIEnv *env, size_t size, jobject *buffer) {
    jclass class = (*env)->ExceptionCheck(env) ? NULL : (*env)->FindClass(env, "java/nio/ByteBuffer");
    jmethodID allocate =
        class ? (*env)->GetStaticMethodID(env, class, "allocateDirect", "(I)Ljava/nio/ByteBuffer;") : NULL;
    if (!allocate) return NULL;
    *buffer = (*env)->CallStaticObjectMethod(env, class, allocate, (jint)(sizeof(handle) + size));
    return (*env)->ExceptionCheck(env) ? NULL : (*env)->GetDirectBufferAddress(env, *buffer);
}

static void *object_of(JNIEnv *env, jobject buffer) {
    return ((handle *)(*env)->GetDirectBufferAddress(env, buffer))->object;
}

/* ---- The model ---- */

/* The pack is read in place, so the handle keeps a copy ahead of the model. */
NATIVE(jobject, openModel, jbyteArray pack) {
    jobject buffer;
    jsize length = (*env)->GetArrayLength(env, pack);
    size_t pack_size = (size_t)length;
    handle *made = new_handle(env, pack_size + gaitauth_model_size(), &buffer);
    if (!made) return NULL;
    (*env)->GetByteArrayRegion(env, pack, 0, length, (jbyte *)made->memory);
    gaitauth_model *model = NULL;
    ok(env, gaitauth_model_open(made->memory + pack_size, gaitauth_model_size(),
                                (gaitauth_bytes){made->memory, pack_size}, GAITAUTH_KERNELS_BEST, &model));
    made->object = model;
    return buffer;
}

NATIVE(jobject, describe, jobject model) {
    gaitauth_model_info info = gaitauth_model_describe(object_of(env, model));
    jvalue fields[] = {{.i = (jint)info.embedding_size},
                       {.z = info.has_weights},
                       {.z = info.tells_running},
                       {.z = info.tells_stairs},
                       {.z = info.tells_carry}};
    return new_object(env, PACKAGE "ModelInfo", "(IZZZZ)V", fields);
}

/* Calls Encoder.encode, which throws nothing, and gives null or the embedding followed by the outputs. */
static bool encode_in_app(void *context, const float *window, float *embedding, gaitauth_outputs *outputs) {
    const handle *model = context;
    JNIEnv *env;
    if ((*model->vm)->GetEnv(model->vm, (void **)&env, JNI_VERSION_1_6) != JNI_OK) return false;
    if ((*env)->ExceptionCheck(env) || (*env)->PushLocalFrame(env, 4) != JNI_OK) return false;
    gaitauth_model_info info = gaitauth_model_describe(model->object);
    jsize readings = (jsize)(6 * info.window), size = (jsize)info.embedding_size;
    jmethodID encode =
        (*env)->GetMethodID(env, (*env)->GetObjectClass(env, model->encoder), "encode", "([F)[F");
    jfloatArray input = encode ? (*env)->NewFloatArray(env, readings) : NULL, output = NULL;
    if (input) {
        (*env)->SetFloatArrayRegion(env, input, 0, readings, window);
        output = (*env)->CallObjectMethod(env, model->encoder, encode, input);
    }
    bool answered = !(*env)->ExceptionCheck(env) && output;
    if (answered) {
        float told[6];
        (*env)->GetFloatArrayRegion(env, output, 0, size, embedding);
        (*env)->GetFloatArrayRegion(env, output, size, 6, told);
        *outputs = (gaitauth_outputs){told[0], told[1], told[2], {told[3], told[4], told[5]}};
    }
    (*env)->PopLocalFrame(env, NULL);
    return answered;
}

/* The reference to `encoder` is never released, as a process has one model. */
NATIVE(void, useEncoder, jobject buffer, jobject encoder) {
    handle *model = (*env)->GetDirectBufferAddress(env, buffer);
    (*env)->GetJavaVM(env, &model->vm);
    model->encoder = (*env)->NewGlobalRef(env, encoder);
    gaitauth_model_use_encoder(model->object, encode_in_app, model);
}

/* ---- Envelopes ---- */

NATIVE(jobject, unwrap, jbyteArray file) {
    gaitauth_bytes bytes = borrow(env, file);
    gaitauth_envelope envelope;
    jobject result = NULL;
    if (ok(env, gaitauth_unwrap(bytes, &envelope))) {
        jvalue fields[] = {
            {.l = new_bytes(env, (gaitauth_bytes){envelope.associated, sizeof envelope.associated})},
            {.z = envelope.sealed},
            {.l = new_bytes(env, envelope.body)}};
        result = new_object(env, PACKAGE "Envelope", "([BZ[B)V", fields);
    }
    give_back(env, file, bytes);
    return result;
}

static gaitauth_status write_envelope(void *envelope, gaitauth_buffer *file) {
    return gaitauth_wrap(envelope, file);
}

NATIVE(jbyteArray, wrap, jbyteArray associated, jboolean sealed, jbyteArray body) {
    gaitauth_envelope envelope = {.sealed = sealed};
    (*env)->GetByteArrayRegion(env, associated, 0, sizeof envelope.associated, (jbyte *)envelope.associated);
    envelope.body = borrow(env, body);
    jbyteArray file = (*env)->ExceptionCheck(env) ? NULL : written(env, write_envelope, &envelope);
    give_back(env, body, envelope.body);
    return file;
}

/* ---- Samples. Samples.kt has checked that there are three readings for each time ---- */

typedef struct {
    jdoubleArray times;
    jfloatArray acc, gyro; /* either may be NULL */
    gaitauth_samples samples;
} lent_samples;

static jfloat *borrow_readings(JNIEnv *env, jfloatArray xyz) {
    return xyz && !(*env)->ExceptionCheck(env) ? (*env)->GetFloatArrayElements(env, xyz, NULL) : NULL;
}

/* Call give_back_samples even if it fails. */
static bool borrow_samples(JNIEnv *env, lent_samples *lent) {
    if ((*env)->ExceptionCheck(env)) return false;
    lent->samples.count = (size_t)(*env)->GetArrayLength(env, lent->times);
    lent->samples.time_s = (*env)->GetDoubleArrayElements(env, lent->times, NULL);
    lent->samples.acc = borrow_readings(env, lent->acc);
    lent->samples.gyro = borrow_readings(env, lent->gyro);
    return !(*env)->ExceptionCheck(env);
}

static void give_back_samples(JNIEnv *env, const lent_samples *lent) {
    gaitauth_samples samples = lent->samples;
    if (samples.time_s)
        (*env)->ReleaseDoubleArrayElements(env, lent->times, (jdouble *)(uintptr_t)samples.time_s, JNI_ABORT);
    if (samples.acc)
        (*env)->ReleaseFloatArrayElements(env, lent->acc, (jfloat *)(uintptr_t)samples.acc, JNI_ABORT);
    if (samples.gyro)
        (*env)->ReleaseFloatArrayElements(env, lent->gyro, (jfloat *)(uintptr_t)samples.gyro, JNI_ABORT);
}

/* ---- Whole recordings ---- */

static jobject identify(JNIEnv *env, const gaitauth_model *model, gaitauth_bytes profile,
                        const gaitauth_samples *recording) {
    jobject buffer;
    size_t size = gaitauth_identify_size(model, 1, recording);
    handle *work = new_handle(env, size, &buffer);
    if (!work) return NULL;
    double score;
    gaitauth_match match;
    gaitauth_status status =
        gaitauth_identify(work->memory, size, model, &profile, 1, recording, NULL, &score, &match);
    gaitauth_wipe(work->memory, size);
    if (!ok(env, status)) return NULL;
    jvalue fields[] = {{.l = new_string(env, gaitauth_state_name(match.state))},
                       {.d = score},
                       {.d = match.walking_s},
                       {.l = new_reason(env, match.reason)},
                       {.l = new_string(env, match.advice)},
                       {.l = new_reason(env, match.gyro_fault)}};
    return new_object(env, PACKAGE "NativeMatch", "(" STRING "DD" STRING STRING STRING ")V", fields);
}

NATIVE(jobject, identify, jobject model, jbyteArray profile, jdoubleArray times, jfloatArray acc,
       jfloatArray gyro) {
    lent_samples lent = {.times = times, .acc = acc, .gyro = gyro};
    gaitauth_bytes bytes = borrow(env, profile);
    jobject match =
        borrow_samples(env, &lent) ? identify(env, object_of(env, model), bytes, &lent.samples) : NULL;
    give_back_samples(env, &lent);
    give_back(env, profile, bytes);
    return match;
}

static jobject embed(JNIEnv *env, const gaitauth_model *model, const gaitauth_samples *recording) {
    jobject buffer, result = NULL;
    size_t most = gaitauth_most_windows(model, recording),
           width = gaitauth_model_describe(model).embedding_size;
    size_t rows_size = most * (sizeof(double) + width * sizeof(float) + sizeof(gaitauth_carry));
    size_t size = gaitauth_recordings_size(model);
    handle *work = new_handle(env, rows_size + size, &buffer);
    if (!work) return NULL;
    gaitauth_embeddings rows = {.capacity = most, .time_s = (void *)work->memory};
    rows.vectors = (void *)(rows.time_s + most);
    rows.carry = (void *)(rows.vectors + most * width);
    if (ok(env, gaitauth_embed(work->memory + rows_size, size, model, recording, &rows))) {
        jdoubleArray times = (*env)->NewDoubleArray(env, (jsize)rows.count);
        jfloatArray vectors = times ? (*env)->NewFloatArray(env, (jsize)(rows.count * width)) : NULL;
        if (vectors) {
            (*env)->SetDoubleArrayRegion(env, times, 0, (jsize)rows.count, rows.time_s);
            (*env)->SetFloatArrayRegion(env, vectors, 0, (jsize)(rows.count * width), rows.vectors);
            result = new_object(env, PACKAGE "NativeEmbeddings", "([D[F)V",
                                (jvalue[]){{.l = times}, {.l = vectors}});
        }
    }
    gaitauth_wipe(work->memory, rows_size + size);
    return result;
}

NATIVE(jobject, embed, jobject model, jdoubleArray times, jfloatArray acc, jfloatArray gyro) {
    lent_samples lent = {.times = times, .acc = acc, .gyro = gyro};
    jobject rows = borrow_samples(env, &lent) ? embed(env, object_of(env, model), &lent.samples) : NULL;
    give_back_samples(env, &lent);
    return rows;
}

/* ---- The session. Android's clock since boot runs through sleep, so it needs no wall clock ---- */

#define AT(now_s) ((gaitauth_now){.steady_s = (now_s)})

static jobject open_session(JNIEnv *env, const gaitauth_model *model, gaitauth_bytes profile,
                            gaitauth_bytes state, const gaitauth_session_options *options, double now_s) {
    jobject buffer;
    size_t size = gaitauth_session_size(model, 1, options);
    handle *made = new_handle(env, size, &buffer);
    if (!made) return NULL;
    gaitauth_stored stored = {.profiles = &profile, .profile_count = profile.size > 0, .state = state};
    gaitauth_session *session = NULL;
    ok(env, gaitauth_session_open(made->memory, size, model, &stored, options, AT(now_s), &session));
    made->object = session;
    return buffer;
}

NATIVE(jobject, openSession, jobject model_buffer, jbyteArray profile, jbyteArray state, jstring preset_name,
       jdoubleArray preset_levels, jboolean rejects_unfamiliar, jboolean ignores_running,
       jboolean rejects_running, jboolean save_power, jdouble lapse_s, jdouble max_delay_s, jdouble now_s) {
    const gaitauth_model *model = object_of(env, model_buffer);
    jdouble levels[4] = {0};
    if (preset_levels) (*env)->GetDoubleArrayRegion(env, preset_levels, 0, 4, levels);
    if ((*env)->ExceptionCheck(env)) return NULL;
    gaitauth_preset own = {.accept = levels[0], .ceiling = levels[1], .reject = levels[2], .bias = levels[3]};
    const char *preset = preset_name ? (*env)->GetStringUTFChars(env, preset_name, NULL) : NULL;
    gaitauth_session_options options = {.authenticator = {.preset = preset,
                                                          .own_preset = preset_levels ? &own : NULL,
                                                          .power_saving = save_power,
                                                          .lapse_s = lapse_s,
                                                          .backlog = BACKLOG},
                                        .max_delay_s = max_delay_s};
    if (rejects_unfamiliar) options.authenticator.unfamiliar = GAITAUTH_UNFAMILIAR_REJECT;
    if (ignores_running) options.authenticator.running = GAITAUTH_RUNNING_IGNORE;
    if (rejects_running) options.authenticator.running = GAITAUTH_RUNNING_REJECT;
    gaitauth_bytes profile_bytes = borrow(env, profile), state_bytes = borrow(env, state);
    jobject buffer = open_session(env, model, profile_bytes, state_bytes, &options, now_s);
    give_back(env, state, state_bytes);
    give_back(env, profile, profile_bytes);
    if (preset) (*env)->ReleaseStringUTFChars(env, preset_name, preset);
    return buffer;
}

static jobject new_progress(JNIEnv *env, gaitauth_progress progress) {
    jvalue fields[] = {{.d = progress.walking_s},
                       {.d = progress.fraction},
                       {.l = new_reason(env, progress.reason)},
                       {.l = new_string(env, progress.warning)},
                       {.d = progress.unvouched_s}};
    return new_object(env, PACKAGE "NativeProgress", "(DD" STRING STRING "D)V", fields);
}

static jobject new_needs(JNIEnv *env, gaitauth_needs needs) {
    jvalue fields[] = {{.z = needs.gyroscope}, {.z = needs.wake_on_motion}};
    return new_object(env, PACKAGE "Needs", "(ZZ)V", fields);
}

NATIVE(jobject, status, jobject session, jdouble now_s) {
    gaitauth_session_status status = gaitauth_session_status_at(object_of(env, session), AT(now_s));
    jvalue fields[] = {{.l = new_string(env, gaitauth_state_name(status.state))},
                       {.d = status.trust},
                       {.l = new_reason(env, status.reason)},
                       {.l = new_string(env, gaitauth_activity_name(status.activity))},
                       {.l = new_string(env, gaitauth_carry_name(status.carry))},
                       {.l = new_reason(env, status.gyro_fault)},
                       {.l = new_reason(env, status.missed_rejection)},
                       {.l = new_string(env, gaitauth_problem_message(status.problem))},
                       {.z = status.enrolled},
                       {.z = status.enrolling},
                       {.l = new_progress(env, status.progress)},
                       {.l = new_needs(env, status.needs)},
                       {.z = status.state_due},
                       {.z = status.profiles_due}};
    return new_object(env, PACKAGE "NativeStatus",
                      "(" STRING "D" STRING STRING STRING STRING STRING STRING "ZZL" PACKAGE
                      "NativeProgress;L" PACKAGE "Needs;ZZ)V",
                      fields);
}

static jintArray new_counts(JNIEnv *env, const uint32_t *counts, jsize size) {
    jintArray array = (*env)->ExceptionCheck(env) ? NULL : (*env)->NewIntArray(env, size);
    if (array) (*env)->SetIntArrayRegion(env, array, 0, size, (const jint *)counts);
    return array;
}

NATIVE(jobject, counters, jobject session) {
    gaitauth_counters counters = gaitauth_session_counters(object_of(env, session));
    jvalue fields[] = {{.l = new_counts(env, counters.unlocks, 3)},
                       {.l = new_counts(env, counters.rejections, GAITAUTH_REASON_SLOTS)},
                       {.i = (jint)counters.lessons},
                       {.d = counters.walking_s}};
    return new_object(env, PACKAGE "NativeCounters", "([I[IID)V", fields);
}

NATIVE(jstring, stateName, jint state) {
    return new_string(env, gaitauth_state_name((gaitauth_state)state));
}

NATIVE(jstring, reasonName, jint reason) {
    return new_reason(env, (gaitauth_reason)reason);
}

NATIVE(void, push, jobject session, jdouble now_s, jdoubleArray times, jfloatArray acc, jfloatArray gyro,
       jboolean apart) {
    lent_samples lent = {.times = times, .acc = acc, .gyro = gyro, .samples.apart = apart};
    gaitauth_session *target = object_of(env, session);
    if (borrow_samples(env, &lent))
        ok(env, gaitauth_session_push(target, AT(now_s), &lent.samples, NULL, NULL));
    give_back_samples(env, &lent);
}

NATIVE(void, caughtUp, jobject session, jdouble now_s, jdouble time_s) {
    ok(env, gaitauth_session_caught_up(object_of(env, session), AT(now_s), time_s));
}

NATIVE(void, wake, jobject session) {
    gaitauth_session_wake(object_of(env, session));
}

NATIVE(void, confirm, jobject session, jdouble now_s, jdouble time_s, jboolean learn) {
    ok(env, gaitauth_session_confirm(object_of(env, session), AT(now_s), NULL, &time_s, learn, NULL));
}

NATIVE(void, reportUse, jobject session, jdouble now_s, jdouble time_s) {
    ok(env, gaitauth_session_report_use(object_of(env, session), AT(now_s), &time_s));
}

NATIVE(void, deny, jobject session, jdouble now_s) {
    ok(env, gaitauth_session_deny(object_of(env, session), AT(now_s)));
}

NATIVE(void, enroll, jobject session, jdouble now_s, jdouble target_s) {
    ok(env, gaitauth_session_enroll(object_of(env, session), AT(now_s), NULL, target_s));
}

NATIVE(void, teach, jobject session, jdouble now_s, jdouble target_s) {
    ok(env, gaitauth_session_teach(object_of(env, session), AT(now_s), NULL, target_s));
}

NATIVE(void, cancel, jobject session) {
    gaitauth_session_cancel(object_of(env, session));
}

NATIVE(void, undo, jobject session) {
    ok(env, gaitauth_session_undo(object_of(env, session), NULL));
}

NATIVE(void, importProfile, jobject session, jbyteArray profile) {
    gaitauth_session *target = object_of(env, session);
    gaitauth_bytes bytes = borrow(env, profile);
    ok(env, gaitauth_session_import(target, bytes));
    give_back(env, profile, bytes);
}

NATIVE(void, erase, jobject session) {
    gaitauth_session_erase(object_of(env, session));
}

static gaitauth_status write_profile(void *session, gaitauth_buffer *profile) {
    return gaitauth_session_profile(session, 0, profile);
}

NATIVE(jbyteArray, profile, jobject session) {
    return written(env, write_profile, object_of(env, session));
}

static gaitauth_status write_state(void *session, gaitauth_buffer *state) {
    return gaitauth_session_state(session, state);
}

NATIVE(jbyteArray, state, jobject session) {
    return written(env, write_state, object_of(env, session));
}

NATIVE(void, saved, jobject session) {
    gaitauth_session_saved(object_of(env, session));
}
