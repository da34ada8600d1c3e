/* One person's enrolled walk. */
#ifndef GA_PROFILE_H
#define GA_PROFILE_H

#include "prototypes.h"

/* Only walking on the leg counts towards a move: the older model is made for a pocket, which must not be
 * forgotten. */
enum { GA_STRETCHES_TO_MOVE = 4 };

/* A set that the profile lacks is empty. */
typedef struct {
    char name[GAITAUTH_MAX_NAME_BYTES + 1];
    uint32_t lessons;
    ga_prototypes current;
    ga_prototypes upgrade;     /* learned in a newer model's space, until there is enough to move there */
    ga_prototypes provisional; /* vouched walks that did not fit. They stop rejections, and accept nobody */
    ga_prototypes previous, previous_upgrade, previous_provisional; /* those three before the last lesson */
} ga_profile;

bool ga_is_name(gaitauth_bytes name);

/* formats.c. A parsed profile's rows stay in `file`, so it cannot be taught. */
gaitauth_status ga_profile_parse(gaitauth_bytes file, ga_profile *profile);
gaitauth_status ga_profile_write(const ga_profile *profile, gaitauth_buffer *file);

/* Takes room for any profile of `model`, for ga_profile_read to copy one into. `profile` is NULL if the arena
 * only counts. */
void ga_profile_in(ga_arena *arena, const gaitauth_model *model, ga_profile *profile);
gaitauth_status ga_profile_read(const gaitauth_model *model, gaitauth_bytes file, ga_profile *profile);

/* `lesson` is in the profile's space, and may be empty. `newer` is the same walk in a newer model's space, or
 * NULL. The profile moves there once that holds `to_move` stretches on the leg. */
void ga_profile_teach(ga_profile *profile, const ga_prototypes *lesson, const ga_prototypes *newer,
                      unsigned to_move);
gaitauth_status ga_profile_undo(ga_profile *profile);

/* Removes what is provisional, which an undo cannot bring back either. Returns whether there was any. */
bool ga_profile_deny(ga_profile *profile);

#endif
