#include "trust.h"

enum { FADE_WINDOWS = 4 }; /* in an unfamiliar carry, the most that it takes to spend all credit */

double ga_evidence_to_accept(double score, const gaitauth_preset *preset, const ga_scoring *scoring) {
    double evidence = scoring->window_weight * score + (preset->bias - scoring->accept_margin);
    return ga_clamp(evidence, -scoring->most_credit_lost, scoring->best_evidence);
}

/* The upper bound comes after the weight for clarity. */
double ga_evidence_to_reject(double lenient, const gaitauth_preset *preset, const ga_scoring *scoring,
                             double clarity) {
    double weight = 1 - (1 - scoring->unclear_weight) * (1 - clarity);
    double evidence = ga_max(scoring->worst_evidence, scoring->window_weight * lenient + preset->bias);
    return ga_min(weight * evidence, scoring->best_evidence);
}

ga_trust ga_trust_of(ga_tests *tests, size_t people, const gaitauth_preset *preset) {
    /* Every added profile is one more chance for a stranger to resemble someone. */
    double crowd = ga_log((double)people);
    return (ga_trust){
        .people = people,
        .each = tests,
        .accept = preset->accept + crowd,
        .most_credit = preset->ceiling - preset->reject + crowd,
        .ceiling = preset->ceiling,
        .reject = preset->reject,
        .crowd = crowd,
        .holder = GA_NOBODY,
    };
}

static size_t most_credited(const ga_trust *trust) {
    size_t best = 0;
    for (size_t person = 1; person < trust->people; person++)
        best = trust->each[person].credit > trust->each[best].credit ? person : best;
    return best;
}

size_t ga_trust_likeliest(const ga_trust *trust) {
    return trust->holder == GA_NOBODY ? most_credited(trust) : trust->holder;
}

double ga_trust_value(const ga_trust *trust) {
    if (trust->state == GAITAUTH_REJECTED) return 0;
    return trust->each[ga_trust_likeliest(trust)].credit / trust->most_credit;
}

bool ga_trust_is_full(const ga_trust *trust) {
    return trust->holder != GA_NOBODY && trust->each[trust->holder].credit >= trust->most_credit;
}

void ga_trust_add(ga_trust *trust) {
    if (trust->state == GAITAUTH_REJECTED) return;
    const ga_tests *holder = trust->holder == GA_NOBODY ? NULL : &trust->each[trust->holder];
    double top_standing = -GA_INFINITY;
    for (ga_tests *each = trust->each; each < trust->each + trust->people; each++) {
        each->credit = ga_clamp(each->credit + each->to_accept, 0, trust->most_credit);
        each->standing = ga_clamp(each->standing + each->to_reject, trust->reject, trust->ceiling);
        if (holder && each != holder) {
            /* Anyone enrolled may be handed the phone next, so the others gather no doubt meanwhile. */
            each->standing = ga_max(each->standing, 0);
            /* Nor does a look-alike catch up with the holder while the holder fits better. */
            if (holder->to_accept > 0 && each->to_accept < holder->to_accept)
                each->credit = ga_min(each->credit, trust->accept / 2);
        }
        top_standing = ga_max(top_standing, each->standing);
    }
    size_t best = most_credited(trust);
    double top_credit = trust->each[best].credit;
    bool is_holder_out = holder && holder->standing <= trust->reject;
    if (top_standing <= (is_holder_out ? 0 : trust->reject))
        ga_trust_reject(trust);
    else if (top_credit >= trust->accept && (!holder || top_credit > holder->credit))
        trust->state = GAITAUTH_ACCEPTED, trust->holder = best;
    else if (holder && (is_holder_out || holder->credit <= 0))
        ga_trust_lapse(trust, trust->holder);
}

void ga_trust_accept(ga_trust *trust, size_t person) {
    memset(trust->each, 0, trust->people * sizeof *trust->each);
    trust->each[person] = (ga_tests){.credit = trust->most_credit, .standing = trust->ceiling};
    trust->state = GAITAUTH_ACCEPTED, trust->holder = person;
}

void ga_trust_reject(ga_trust *trust) {
    trust->state = GAITAUTH_REJECTED, trust->holder = GA_NOBODY;
}

void ga_trust_lapse(ga_trust *trust, size_t person) {
    trust->each[person].credit = 0;
    if (trust->holder == person) trust->state = GAITAUTH_UNKNOWN, trust->holder = GA_NOBODY;
}

void ga_trust_lapse_all(ga_trust *trust) {
    for (size_t person = 0; person < trust->people; person++) ga_trust_lapse(trust, person);
}

void ga_trust_fade(ga_trust *trust) {
    for (size_t person = 0; person < trust->people; person++) {
        trust->each[person].credit -= trust->most_credit / FADE_WINDOWS;
        if (trust->each[person].credit < 1e-9) ga_trust_lapse(trust, person);
    }
}
