/* An enroller's state, which a session reads too. */
#ifndef GA_ENROLLER_H
#define GA_ENROLLER_H

#include "../profile/plausibility.h"
#include "../profile/profile.h"
#include "../profile/summary.h"
#include "../profile/walkers.h"
#include "../signal/stream.h"

struct gaitauth_enroller {
    char name[GAITAUTH_MAX_NAME_BYTES + 1];
    double target_s, last_walking_s;
    ga_stream *stream;
    ga_observer observer;
    gaitauth_reason stream_fault, gyro_fault;
    gaitauth_reason implausible; /* why the last stretch that was checked is left out */
    int probation;               /* how many more must pass before one counts */
    uint32_t windows, off_leg_windows;
    uint32_t resting_windows; /* in a row, up to the latest */
    bool is_first_walk;

    ga_prototypes earlier; /* the parts that have ended and count */
    double earlier_s;
    bool earlier_has_two_walkers;

    /* A part is a run of checked stretches in one walk. All of them count, or none does. */
    ga_summary part;
    ga_parts walkers;
    bool part_counts, part_has_two_walkers;

    size_t unchecked_count;
    ga_walk unchecked[GA_STRETCH];
    double added_s[GA_STRETCH];
    float *embeddings; /* (GA_STRETCH, GA_MODES, size) */
    ga_traits unchecked_traits;
};

/* The prototypes of at least 15 s of walking. They, and `spare` room for their profile's file, are borrowed
 * until the enroller's next call. */
gaitauth_status ga_enroller_profile(const gaitauth_enroller *enroller, ga_profile *profile,
                                    gaitauth_buffer *spare);

#endif
