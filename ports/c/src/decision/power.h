/* How little sensing and inference will do. It counts windows, so its choices never depend on the chunking.
 */
#ifndef GA_POWER_H
#define GA_POWER_H

#include "../signal/sample.h"

enum { GA_SLEEP_AFTER_WINDOWS = 24 };

typedef struct {
    int to_skip, misses, since_walking, since_motion;
} ga_saver;

ga_saver ga_saver_new(void);
gaitauth_needs ga_saver_needs(const ga_saver *saver, bool gyro_is_useful);
void ga_saver_rest(ga_saver *saver);

/* Called for each window with motion. */
bool ga_saver_skips(ga_saver *saver);
void ga_saver_looked(ga_saver *saver, bool walking, bool sure);
void ga_saver_wake(ga_saver *saver);

#endif
