/* The two sequential tests that turn evidence into a state.
 *
 * Each is a capped sum of evidence for each person: Page's CUSUM for a change of walker. The caps keep a
 * thief from spending what the owner saved up. Between the two tests lies `unknown`, so the leniency that
 * spares an owner a rejection does not carry a stranger to acceptance. */
#ifndef GA_TRUST_H
#define GA_TRUST_H

#include "../model/model.h"

#define GA_NOBODY SIZE_MAX

typedef struct {
    double credit;               /* the test to accept. It accepts at `accept`, and that ends at 0 */
    double standing;             /* the test to reject. Below 0 it is doubt */
    double to_accept, to_reject; /* the evidence for ga_trust_add */
} ga_tests;

typedef struct {
    size_t people;
    ga_tests *each;
    double accept, most_credit, ceiling, reject;
    double crowd; /* the log of the number of people */
    gaitauth_state state;
    size_t holder; /* GA_NOBODY unless accepted */
} ga_trust;

double ga_evidence_to_accept(double score, const gaitauth_preset *preset, const ga_scoring *scoring);
double ga_evidence_to_reject(double lenient, const gaitauth_preset *preset, const ga_scoring *scoring,
                             double clarity);

/* `tests` are zeros. */
ga_trust ga_trust_of(ga_tests *tests, size_t people, const gaitauth_preset *preset);

double ga_trust_value(const ga_trust *trust);
bool ga_trust_is_full(const ga_trust *trust);
size_t ga_trust_likeliest(const ga_trust *trust);

void ga_trust_add(ga_trust *trust);
void ga_trust_accept(ga_trust *trust, size_t person);
void ga_trust_reject(ga_trust *trust);

/* Forgets credit. Doubt stays, or a thief could try again after every rest. */
void ga_trust_lapse(ga_trust *trust, size_t person);
void ga_trust_lapse_all(ga_trust *trust);

/* Spends credit, and adds no doubt. */
void ga_trust_fade(ga_trust *trust);

#endif
