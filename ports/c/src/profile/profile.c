#include "profile.h"

enum { MAX_NAME_LENGTH = 200 };

static bool is_blank(uint32_t code) {
    return (code >= 9 && code <= 13) || (code >= 28 && code <= ' ') || code == 0x85 || code == 0xa0 ||
           code == 0x1680 || (code >= 0x2000 && code <= 0x200a) || code == 0x2028 || code == 0x2029 ||
           code == 0x202f || code == 0x205f || code == 0x3000;
}

/* Python must be able to read whatever is written here, so this takes no name that it would refuse. */
bool ga_is_name(gaitauth_bytes name) {
    static const uint32_t least[] = {1, 0x80, 0x800, 0x10000};
    size_t length = 0;
    bool visible = false;
    for (ga_reader text = ga_reader_of(name); text.left; length++) {
        uint32_t code = ga_read_unsigned(&text, 1);
        int following = (code >= 0xc0) + (code >= 0xe0) + (code >= 0xf0);
        ga_require(&text, code < 0x80 || (following && code < 0xf8));
        if (following) code &= 0x3fu >> following;
        for (int i = 0; i < following; i++) {
            uint32_t byte = ga_read_unsigned(&text, 1);
            ga_require(&text, byte >> 6 == 2);
            code = code << 6 | (byte & 0x3f);
        }
        if (text.failed || code < least[following] || code > 0x10ffff) return false;
        visible |= !is_blank(code);
    }
    return visible && length <= MAX_NAME_LENGTH;
}

void ga_profile_in(ga_arena *arena, const gaitauth_model *model, ga_profile *profile) {
    size_t size = ga_largest_size(model), most = GA_MAX_PROTOTYPES * size;
    ga_profile counted;
    if (!profile) profile = &counted;
    profile->current = ga_prototypes_in(arena, 1, most < GA_MAX_NUMBERS ? most : GA_MAX_NUMBERS);
    profile->previous = ga_prototypes_in(arena, 1, profile->current.mode_bytes);
    profile->upgrade = ga_prototypes_in(arena, size, GA_MAX_PENDING);
    profile->previous_upgrade = ga_prototypes_in(arena, size, GA_MAX_PENDING);
    profile->provisional = ga_prototypes_in(arena, size, GA_MAX_PENDING);
    profile->previous_provisional = ga_prototypes_in(arena, size, GA_MAX_PENDING);
}

gaitauth_status ga_profile_read(const gaitauth_model *model, gaitauth_bytes file, ga_profile *profile) {
    ga_profile stored;
    GA_TRY(ga_profile_parse(file, &stored));
    GA_TRY(ga_model_of(model, &stored.current, &(const gaitauth_model *){0}));
    memcpy(profile->name, stored.name, sizeof stored.name);
    profile->lessons = stored.lessons;
    bool fits = ga_copy_prototypes(&stored.current, &profile->current) &&
                ga_copy_prototypes(&stored.previous, &profile->previous) &&
                ga_copy_prototypes(&stored.upgrade, &profile->upgrade) &&
                ga_copy_prototypes(&stored.previous_upgrade, &profile->previous_upgrade) &&
                ga_copy_prototypes(&stored.provisional, &profile->provisional) &&
                ga_copy_prototypes(&stored.previous_provisional, &profile->previous_provisional);
    return fits ? GAITAUTH_OK : GAITAUTH_OTHER_MODEL;
}

gaitauth_status gaitauth_profile_describe(const gaitauth_model *model, gaitauth_bytes profile,
                                          gaitauth_profile_info *info) {
    if (!info) return GAITAUTH_BAD_ARGUMENT;
    ga_profile stored;
    GA_TRY(ga_profile_parse(profile, &stored));
    if (model) GA_TRY(ga_model_of(model, &stored.current, &(const gaitauth_model *){0}));
    const ga_prototypes *set = &stored.current;
    *info = (gaitauth_profile_info){.lessons = stored.lessons,
                                    .walking_s = ga_walking_s(set),
                                    .provisional_s = ga_walking_s(&stored.provisional),
                                    .has_gyro = ga_has_gyro(set),
                                    .can_undo = stored.previous.count};
    memcpy(info->name, stored.name, sizeof info->name);
    memcpy(info->space_id, set->space_id, sizeof info->space_id);
    for (int carry = 0; carry < GA_CARRIES; carry++)
        info->carries[carry] = ga_count_in_carry(set, carry) || ga_count_in_carry(&stored.upgrade, carry);
    return GAITAUTH_OK;
}

static void swap(ga_prototypes *one, ga_prototypes *other) {
    ga_prototypes kept = *one;
    *one = *other;
    *other = kept;
}

static void swap_with_previous(ga_profile *profile) {
    swap(&profile->current, &profile->previous);
    swap(&profile->upgrade, &profile->previous_upgrade);
    swap(&profile->provisional, &profile->previous_provisional);
}

/* Returns whether the profile now knows enough in the newer space, and has moved there. */
static bool teach_newer(ga_profile *profile, const ga_prototypes *newer, unsigned to_move) {
    const ga_prototypes *gathered = &profile->previous_upgrade;
    unsigned stretches = ga_stretches_in_carry(newer, GAITAUTH_CARRY_LEG);
    if (ga_same_space(gathered, newer))
        stretches += ga_stretches_in_carry(gathered, GAITAUTH_CARRY_LEG);
    else
        gathered = NULL;
    if (stretches < to_move) {
        ga_condense(gathered, newer, ga_most_pending(newer->size), &profile->upgrade);
        return false;
    }
    ga_condense(gathered, newer, ga_most_prototypes(newer->size), &profile->current);
    profile->upgrade.count = profile->provisional.count = 0;
    return true;
}

void ga_profile_teach(ga_profile *profile, const ga_prototypes *lesson, const ga_prototypes *newer,
                      unsigned to_move) {
    swap_with_previous(profile);
    ga_copy_prototypes(&profile->previous_upgrade, &profile->upgrade);
    ga_copy_prototypes(&profile->previous_provisional, &profile->provisional);
    profile->lessons += profile->lessons < UINT32_MAX;
    if (newer && teach_newer(profile, newer, to_move)) return;
    /* At the first lesson, pin the enrolment's prototypes. */
    ga_prototypes known = profile->previous;
    size_t enrolled = ga_most_enrolled(known.size);
    if (!known.pinned) known.pinned = known.count < enrolled ? known.count : enrolled;
    ga_condense(&known, lesson, ga_most_prototypes(known.size), &profile->current);
}

bool ga_profile_deny(ga_profile *profile) {
    bool had_any = profile->provisional.count || profile->previous_provisional.count;
    profile->provisional.count = profile->previous_provisional.count = 0;
    return had_any;
}

gaitauth_status ga_profile_undo(ga_profile *profile) {
    if (!profile->previous.count) return GAITAUTH_NOTHING_TO_UNDO;
    swap_with_previous(profile);
    profile->previous.count = profile->previous_upgrade.count = profile->previous_provisional.count = 0;
    profile->lessons -= profile->lessons > 0;
    return GAITAUTH_OK;
}

gaitauth_status gaitauth_profile_undo(gaitauth_bytes profile, gaitauth_buffer *earlier) {
    ga_profile stored;
    GA_TRY(ga_profile_parse(profile, &stored));
    GA_TRY(ga_profile_undo(&stored));
    return ga_profile_write(&stored, earlier);
}
