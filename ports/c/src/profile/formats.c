/* A profile's file in each released format. docs/profiles.md gives the layouts. */
#include "../base/envelope.h"
#include "../base/json.h"
#include "profile.h"

enum { FORMAT = 3, NO_CARRY = 255 };

/* A profile's sets, by their number in a file. */
#define ROLES_OF(profile)                                                                                    \
    {&(profile)->current,          &(profile)->previous,    &(profile)->upgrade,                             \
     &(profile)->previous_upgrade, &(profile)->provisional, &(profile)->previous_provisional}

static void read_rows(ga_reader *fields, ga_prototypes *set) {
    ga_require(fields, set->count && set->size && set->size <= GA_MAX_EMBEDDING &&
                           set->count <= ga_most_prototypes(set->size));
    set->mode_bytes = set->count * set->size;
    set->rows = (int8_t *)ga_read(fields, GA_MODES * set->mode_bytes);
    for (size_t i = 0; !fields->failed && i < set->count; i++) ga_require(fields, set->each[i].weight);
}

/* ---- Format 1: a JSON header, and then each set's rows ---- */

static uint32_t whole_number(ga_reader *fields, ga_json value, double most) {
    double number = ga_json_number(value, GA_NAN);
    return ga_require(fields, number >= 0 && number <= most) ? (uint32_t)number : 0;
}

static void read_set_1(ga_reader *fields, ga_json header, ga_json described, ga_prototypes *set) {
    ga_require(fields,
               ga_json_text(ga_json_member(header, "space_id"), set->space_id, sizeof set->space_id).data);
    set->size = whole_number(fields, ga_json_member(header, "size"), GA_MAX_EMBEDDING);
    ga_reader weights = ga_json_items(ga_json_member(described, "weights"));
    ga_reader flags = ga_json_items(ga_json_member(described, "with_gyro"));
    for (ga_json weight, flag; ga_json_next(&weights, NULL, &weight);) {
        if (!ga_require(fields, ga_json_next(&flags, NULL, &flag) && set->count < GA_MAX_PROTOTYPES)) return;
        set->each[set->count].weight = (uint8_t)whole_number(fields, weight, UINT8_MAX);
        set->each[set->count++].with_gyro = whole_number(fields, flag, 1);
    }
    read_rows(fields, set);
}

static gaitauth_bytes read_format_1(ga_reader *fields, ga_profile *profile) {
    ga_json header = ga_read_part(fields), sets = ga_json_member(header, "sets");
    profile->lessons = whole_number(fields, ga_json_member(header, "lessons"), UINT32_MAX);
    read_set_1(fields, header, ga_json_item(sets, 0), &profile->current);
    if (ga_json_item(sets, 1).size) read_set_1(fields, header, ga_json_item(sets, 1), &profile->previous);
    return ga_json_text(ga_json_member(header, "name"), profile->name, sizeof profile->name);
}

/* ---- Later formats ---- */

static void read_set(ga_reader *fields, unsigned format, ga_prototypes *set) {
    gaitauth_bytes space_id = ga_read_text(fields);
    set->size = ga_read_unsigned(fields, 2);
    set->count = ga_read_unsigned(fields, 2);
    set->walking_ms = ga_read_unsigned(fields, 4);
    if (!ga_require(fields, space_id.size < sizeof set->space_id && set->count <= GA_MAX_PROTOTYPES)) return;
    ga_copy_text(set->space_id, space_id);
    for (size_t i = 0; i < set->count; i++) set->each[i].weight = (uint8_t)ga_read_unsigned(fields, 1);
    for (size_t i = 0; i < set->count; i++) set->each[i].with_gyro = ga_read_unsigned(fields, 1);
    for (size_t i = 0; i < set->count; i++) {
        uint32_t carry = ga_read_unsigned(fields, 1);
        if (!i) set->tells_carry = carry != NO_CARRY;
        ga_require(fields, set->tells_carry ? carry < GA_CARRIES : carry == NO_CARRY);
        set->each[i].carry = set->tells_carry ? (uint8_t)carry : GAITAUTH_CARRY_LEG;
    }
    if (format >= 3) {
        set->pinned = ga_read_unsigned(fields, 2);
        ga_require(fields, set->pinned <= set->count);
        for (size_t i = 0; i < set->count; i++) set->each[i].on_stairs = ga_read_unsigned(fields, 1);
        for (size_t i = 0; i < set->count; i++) set->each[i].age = (uint8_t)ga_read_unsigned(fields, 1);
    }
    read_rows(fields, set);
}

static gaitauth_bytes read_fields(ga_reader *fields, unsigned format, ga_profile *profile) {
    ga_prototypes *const sets[] = ROLES_OF(profile);
    gaitauth_bytes name = ga_read_text(fields);
    profile->lessons = ga_read_unsigned(fields, 4);
    for (uint32_t left = ga_read_unsigned(fields, 1), next_role = 0; left; left--) {
        uint32_t role = ga_read_unsigned(fields, 1);
        if (ga_require(fields, role >= next_role && role < GA_COUNT(sets)))
            read_set(fields, format, sets[role]);
        next_role = role + 1;
    }
    return name;
}

static bool belongs_with(const ga_prototypes *provisional, const ga_prototypes *known) {
    return !provisional->count || (provisional->count <= GA_MAX_PENDING && ga_same_space(provisional, known));
}

gaitauth_status ga_profile_parse(gaitauth_bytes file, ga_profile *profile) {
    ga_reader fields;
    unsigned format;
    GA_TRY(ga_envelope_open(file, GA_PROFILE_MAGIC, FORMAT, &format, &fields));
    memset(profile, 0, sizeof *profile);
    gaitauth_bytes name =
        format == 1 ? read_format_1(&fields, profile) : read_fields(&fields, format, profile);
    if (!ga_read_whole(&fields) || !profile->current.count ||
        !belongs_with(&profile->provisional, &profile->current) ||
        !belongs_with(&profile->previous_provisional, &profile->previous))
        return GAITAUTH_DAMAGED;
    if (!ga_is_name(name)) return GAITAUTH_BAD_NAME;
    ga_copy_text(profile->name, name);
    return GAITAUTH_OK;
}

static void write_set(gaitauth_buffer *file, const ga_prototypes *set) {
    ga_write_text(file, set->space_id);
    ga_write_unsigned(file, (uint32_t)set->size, 2);
    ga_write_unsigned(file, (uint32_t)set->count, 2);
    ga_write_unsigned(file, set->walking_ms, 4);
    for (size_t i = 0; i < set->count; i++) ga_write_unsigned(file, set->each[i].weight, 1);
    for (size_t i = 0; i < set->count; i++) ga_write_unsigned(file, set->each[i].with_gyro, 1);
    for (size_t i = 0; i < set->count; i++)
        ga_write_unsigned(file, set->tells_carry ? set->each[i].carry : NO_CARRY, 1);
    ga_write_unsigned(file, (uint32_t)set->pinned, 2);
    for (size_t i = 0; i < set->count; i++) ga_write_unsigned(file, set->each[i].on_stairs, 1);
    for (size_t i = 0; i < set->count; i++) ga_write_unsigned(file, set->each[i].age, 1);
    for (int mode = 0; mode < GA_MODES; mode++) ga_write(file, ga_row(set, 0, mode), set->count * set->size);
}

gaitauth_status ga_profile_write(const ga_profile *profile, gaitauth_buffer *file) {
    if (!ga_is_buffer(file)) return GAITAUTH_BAD_ARGUMENT;
    const ga_prototypes *const sets[] = ROLES_OF(profile);
    uint32_t present = 0;
    for (size_t role = 0; role < GA_COUNT(sets); role++) present += sets[role]->count > 0;
    ga_envelope_begin(file, GA_PROFILE_MAGIC, FORMAT);
    ga_write_text(file, profile->name);
    ga_write_unsigned(file, profile->lessons, 4);
    ga_write_unsigned(file, present, 1);
    for (uint32_t role = 0; role < GA_COUNT(sets); role++) {
        if (!sets[role]->count) continue;
        ga_write_unsigned(file, role, 1);
        write_set(file, sets[role]);
    }
    return ga_envelope_end(file);
}
