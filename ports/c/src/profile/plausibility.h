/* Whether a walk is fit to be learned: from a sound accelerometer, and of a human.
 * A broken sensor makes everybody's walk look alike, so a profile that learned from one lets strangers in. */
#ifndef GA_PLAUSIBILITY_H
#define GA_PLAUSIBILITY_H

#include "../signal/windows.h"

/* Sums over a walk's windows. All but the count and the lift are of natural logarithms. */
typedef struct {
    double windows, regularity, structure[GA_AXES], variance[GA_AXES], lift;
} ga_traits;

ga_traits ga_traits_of(const ga_window *window);
void ga_add_traits(ga_traits *total, const ga_traits *more);

/* What is wrong with the walk, or GAITAUTH_REASON_NONE. */
gaitauth_reason ga_fault_in(const ga_traits *total);

#endif
