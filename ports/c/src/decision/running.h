/* Running, and whether it began so soon after the phone was used that it may be a snatch. A run is running
 * with no break of over GA_SNATCH_S, and a spell of use likewise. */
#ifndef GA_RUNNING_H
#define GA_RUNNING_H

#include "../signal/sample.h"

#define GA_SNATCH_S 10.0

enum { GA_RUNNING_SEEN = 2, GA_RUNNING_SURE = 3 }; /* windows in a row: to report running, and to act on it */

typedef struct {
    unsigned windows;  /* in a row, up to the latest; it stops at GA_RUNNING_SURE */
    bool began_in_use; /* whether the latest run began in a spell of use, or within GA_SNATCH_S of its end */
    double ran_s, first_use_s, last_use_s;
} ga_running;

static inline ga_running ga_no_running(void) {
    return (ga_running){0, false, -GA_INFINITY, -GA_INFINITY, -GA_INFINITY};
}

static inline void ga_running_report_use(ga_running *running, double time_s) {
    if (ga_abs(time_s - running->last_use_s) > GA_SNATCH_S)
        running->first_use_s = running->last_use_s = time_s;
    running->first_use_s = ga_min(running->first_use_s, time_s);
    running->last_use_s = ga_max(running->last_use_s, time_s);
}

static inline void ga_running_add(ga_running *running, double end_s) {
    double start_s = end_s - GA_WINDOW_S;
    if (start_s - running->ran_s > GA_SNATCH_S)
        running->began_in_use = running->first_use_s <= end_s && start_s <= running->last_use_s + GA_SNATCH_S;
    running->windows += running->windows < GA_RUNNING_SURE;
    running->ran_s = end_s;
}

/* The owner has proved who they are, so the run under way is theirs. */
static inline void ga_running_excuse(ga_running *running) {
    running->windows = 0, running->began_in_use = false;
}

#endif
