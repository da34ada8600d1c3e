#include "agenda.h"

/* A use between two that are this close adds nothing, since a snatch looks back 10 s. */
#define USE_STEP_S 5.0

static bool confirms(ga_event event) {
    return event.kind == GA_PIN || event.kind == GA_PROOF;
}

void ga_agenda_add(ga_agenda *agenda, ga_event event) {
    if (agenda->count >= 2) {
        const ga_event *run = &agenda->events[agenda->count - 2];
        bool are_uses = run[0].kind == GA_USE && run[1].kind == GA_USE && event.kind == GA_USE;
        if (are_uses && run[1].time_s <= event.time_s && event.time_s <= run[0].time_s + USE_STEP_S)
            agenda->count--;
    }
    if (agenda->count == GA_MAX_WAITING) {
        if (ga_last_confirmation(agenda) == agenda->events) agenda->events[1] = agenda->events[0];
        ga_agenda_pop(agenda);
    }
    size_t place = agenda->count++;
    for (; place && agenda->events[place - 1].time_s > event.time_s; place--)
        agenda->events[place] = agenda->events[place - 1];
    agenda->events[place] = event;
}

ga_event ga_agenda_pop(ga_agenda *agenda) {
    ga_event first = agenda->events[0];
    memmove(agenda->events, agenda->events + 1, --agenda->count * sizeof first);
    return first;
}

const ga_event *ga_last_confirmation(const ga_agenda *agenda) {
    for (size_t i = agenda->count; i--;)
        if (confirms(agenda->events[i])) return &agenda->events[i];
    return NULL;
}

uint32_t ga_overrule(ga_agenda *agenda, double rejected_s) {
    size_t count = agenda->count;
    agenda->count = 0;
    for (size_t i = 0; i < count; i++) {
        ga_event event = agenda->events[i];
        if (!confirms(event) || (event.kind == GA_PROOF && event.time_s > rejected_s))
            agenda->events[agenda->count++] = event;
    }
    return (uint32_t)(count - agenda->count);
}
