/* Confirmations, uses and denials that wait, at their own times, for late samples to reach them. */
#ifndef GA_AGENDA_H
#define GA_AGENDA_H

#include "../base/maths.h"

enum { GA_MAX_WAITING = 64 };

typedef enum {
    GA_USE,
    GA_PIN,
    GA_PROOF, /* a confirmation with `learn` */
    GA_DENIAL /* it rejects at once, and waits only to discard the walk before it */
} ga_event_kind;

typedef struct {
    double time_s;
    ga_event_kind kind;
    uint32_t person;
} ga_event;

/* In time order. When it is full the oldest is dropped, unless that is the last confirmation. */
typedef struct {
    size_t count;
    ga_event events[GA_MAX_WAITING];
} ga_agenda;

static inline double ga_next_s(const ga_agenda *agenda) {
    return agenda->count ? agenda->events[0].time_s : GA_INFINITY;
}

void ga_agenda_add(ga_agenda *agenda, ga_event event);
ga_event ga_agenda_pop(ga_agenda *agenda);

/* NULL if none waits. */
const ga_event *ga_last_confirmation(const ga_agenda *agenda);

/* Drops the confirmations that must not clear a new rejection, and returns their number. Only a proof from
 * after it stays. The host took a PIN unaware of the rejection, or it would have asked for more. */
uint32_t ga_overrule(ga_agenda *agenda, double rejected_s);

#endif
