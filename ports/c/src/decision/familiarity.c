#include "familiarity.h"

/* A few windows in a backpack can pass for a pocket, so a phone that has left is not back until that is
 * clear. */
#define SURE_PROBABILITY 0.98
#define SURE_WINDOWS 2
#define LIKELY_WINDOWS 12 /* for a back pocket, of which the model is seldom sure */

static int in_a_row(int count, bool holds, int enough) {
    return holds ? count + (count < enough) : 0;
}

bool ga_judge_familiarity(ga_familiarity *familiarity, const bool known[GA_CARRIES], const ga_walk *walk) {
    bool likely = known[walk->context.carry] && known[ga_likeliest_carry(walk->probabilities)];
    double probability = 0;
    for (int carry = 0; carry < GA_CARRIES; carry++)
        probability += known[carry] ? walk->probabilities[carry] : 0;
    familiarity->likely = in_a_row(familiarity->likely, likely, LIKELY_WINDOWS);
    familiarity->sure = in_a_row(familiarity->sure, probability >= SURE_PROBABILITY, SURE_WINDOWS);
    bool is_back = familiarity->sure == SURE_WINDOWS || familiarity->likely == LIKELY_WINDOWS;
    familiarity->is_away = !likely || (familiarity->is_away && !is_back);
    return !familiarity->is_away;
}
