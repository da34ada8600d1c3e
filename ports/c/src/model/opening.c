/* Opens a model from a pack, or from a bundle's own files. ports/c/README.md gives the pack's layout. */
#include "../base/sha256.h"
#include "description.h"

enum { PACK_FORMAT = 2, MAGIC_BYTES = 8, HEADER_BYTES = 16, MAX_PACK_BYTES = 1 << 26 };
enum { HEX_DIGITS = 2 * GA_DIGEST_BYTES };

size_t gaitauth_model_size(void) {
    return sizeof(gaitauth_model) + GA_ALIGNMENT - 1;
}

static gaitauth_status begin(void *memory, size_t size, gaitauth_kernels kernels, gaitauth_model **model) {
    if (!memory) return GAITAUTH_BAD_ARGUMENT;
    if (size < gaitauth_model_size()) return GAITAUTH_TOO_SMALL;
    *model = memset(ga_arena_in(memory).start, 0, sizeof **model);
    (*model)->kernels = ga_choose_kernels(kernels);
    return (*model)->kernels ? GAITAUTH_OK : GAITAUTH_UNSUPPORTED_KERNELS;
}

static gaitauth_status read_description(gaitauth_model *model, ga_reader fields, size_t format) {
    if (format == 1) return ga_read_pack_1_description(model, fields);
    gaitauth_bytes manifest = ga_read_part(&fields);
    gaitauth_bytes cohort = ga_read_part(&fields);
    return fields.failed ? GAITAUTH_DAMAGED : ga_read_manifest(model, manifest, cohort);
}

static gaitauth_status read_pack(gaitauth_model *model, gaitauth_bytes pack) {
    if (!pack.data || pack.size < HEADER_BYTES + GA_DIGEST_BYTES || pack.size > MAX_PACK_BYTES ||
        memcmp(pack.data, "GAITPACK", MAGIC_BYTES))
        return GAITAUTH_NOT_A_PACK;
    if ((uintptr_t)pack.data % sizeof(float)) return GAITAUTH_BAD_ARGUMENT;
    if (!ga_ends_in_digest(pack)) return GAITAUTH_DAMAGED;
    ga_reader header = {pack.data + MAGIC_BYTES, HEADER_BYTES - MAGIC_BYTES, false};
    size_t format = ga_read_unsigned(&header, 4), weights_at = ga_read_unsigned(&header, 4),
           end = pack.size - GA_DIGEST_BYTES;
    if (format > PACK_FORMAT) return GAITAUTH_TOO_NEW;
    if (weights_at < HEADER_BYTES || weights_at > end || weights_at % sizeof(float)) return GAITAUTH_DAMAGED;
    GA_TRY(read_description(model, (ga_reader){header.next, weights_at - HEADER_BYTES, false}, format));
    gaitauth_bytes weights = {pack.data + weights_at, end - weights_at};
    model->has_weights = weights.size;
    bool runs = !model->has_weights || ga_network_unpack(&model->network, weights, model->size);
    return runs ? GAITAUTH_OK : GAITAUTH_UNSUPPORTED_MODEL;
}

gaitauth_status gaitauth_model_open(void *memory, size_t size, gaitauth_bytes pack, gaitauth_kernels kernels,
                                    gaitauth_model **model) {
    gaitauth_model *opened;
    if (!model) return GAITAUTH_BAD_ARGUMENT;
    GA_TRY(begin(memory, size, kernels, &opened));
    GA_TRY(read_pack(opened, pack));
    *model = opened;
    return GAITAUTH_OK;
}

static bool has_digest(const gaitauth_bytes *parts, size_t count, ga_json expected) {
    uint8_t digest[GA_DIGEST_BYTES];
    char hex[HEX_DIGITS + 1] = {0};
    ga_sha256_of_parts(parts, count, digest);
    for (int i = 0; i < HEX_DIGITS; i++) hex[i] = "0123456789abcdef"[digest[i / 2] >> (i % 2 ? 0 : 4) & 0xf];
    return ga_json_is(expected, hex);
}

/* A manifest's checksum covers its own bytes, with zeros in the checksum's place. */
static bool is_intact(ga_json manifest, ga_json checksum) {
    if (checksum.size != HEX_DIGITS + 2) return false;
    uint8_t zeros[HEX_DIGITS];
    size_t before = (size_t)(checksum.data - manifest.data) + 1, after = before + HEX_DIGITS;
    const gaitauth_bytes parts[] = {{manifest.data, before},
                                    {memset(zeros, '0', sizeof zeros), sizeof zeros},
                                    {manifest.data + after, manifest.size - after}};
    return has_digest(parts, GA_COUNT(parts), checksum);
}

static bool matches_if_given(ga_json manifest, const char *name, gaitauth_bytes file) {
    ga_json needed = ga_json_member(ga_json_member(manifest, "files"), name);
    return !file.size ||
           has_digest(&file, 1,
                      needed.size ? needed : ga_json_member(ga_json_member(manifest, "optional"), name));
}

gaitauth_status gaitauth_model_open_bundle(void *memory, size_t size, const gaitauth_bundle *bundle,
                                           gaitauth_model **model) {
    gaitauth_model *opened;
    if (!bundle || !model || !bundle->manifest.data || (bundle->cohort.size && !bundle->cohort.data) ||
        (bundle->graph.size && !bundle->graph.data))
        return GAITAUTH_BAD_ARGUMENT;
    GA_TRY(begin(memory, size, GAITAUTH_KERNELS_BEST, &opened));
    GA_TRY(ga_read_manifest(opened, bundle->manifest, bundle->cohort));
    if (!is_intact(bundle->manifest, ga_json_member(bundle->manifest, "checksum")) ||
        !matches_if_given(bundle->manifest, "cohort.int8", bundle->cohort) ||
        !matches_if_given(bundle->manifest, "model.onnx", bundle->graph))
        return GAITAUTH_DAMAGED;
    *model = opened;
    return GAITAUTH_OK;
}
