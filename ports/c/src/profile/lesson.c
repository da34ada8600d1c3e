#include "lesson.h"

#include "walkers.h"

#define GRACE_LIMIT_S 120.0 /* walking in short bursts cannot stretch the grace past this */
#define PATIENCE_S 60.0     /* from the last walking to the second confirmation */
#define TOLERANCE_S 1e-3

enum {
    GRACE_WINDOWS = 16, /* about 20 s of walking */
    LIFETIME_S = 240,   /* from the first confirmation to the second */
    MAX_WINDOWS = LIFETIME_S * GA_RATE_HZ / GA_HOP
};

ga_lesson ga_lesson_in(ga_arena *arena, const gaitauth_model *model) {
    ga_lesson lesson = {.embeddings = GA_TAKE(arena, int8_t, MAX_WINDOWS * model->size)};
    lesson.grace = ga_summary_in(arena, model, GRACE_WINDOWS);
    return lesson;
}

void ga_lesson_start(ga_lesson *lesson, size_t person, double start_s) {
    *lesson = (ga_lesson){
        .pending = true,
        .person = person,
        .start_s = start_s,
        .last_walking_s = start_s,
        .last_grace_s = -GA_INFINITY,
        /* The windows that straddle the confirmation come free. A time that is too late earns no more. */
        .allowance = GRACE_WINDOWS + GA_WINDOW / GA_HOP,
        .embeddings = lesson->embeddings,
        .grace = lesson->grace,
    };
    ga_summary_reset(&lesson->grace);
}

bool ga_lesson_in_grace(const ga_lesson *lesson, double time_s) {
    return lesson->grace_windows < GRACE_WINDOWS && lesson->allowance > 0 &&
           time_s <= lesson->start_s + GRACE_LIMIT_S;
}

bool ga_lesson_expired(const ga_lesson *lesson, double time_s) {
    return time_s > ga_min(lesson->last_walking_s + PATIENCE_S, lesson->start_s + LIFETIME_S);
}

void ga_lesson_add(ga_lesson *lesson, const ga_window *window, const ga_walk *walk) {
    double end_s = window->end_s;
    size_t size = lesson->grace.done.size;
    lesson->last_walking_s = ga_max(end_s, lesson->last_walking_s);
    /* A window that began earlier may hold whoever carried the phone before the confirmation. */
    if (end_s - GA_WINDOW_S >= lesson->start_s - TOLERANCE_S && lesson->windows < MAX_WINDOWS) {
        if (ga_lesson_in_grace(lesson, end_s)) {
            ga_traits traits = ga_traits_of(window);
            ga_add_traits(&lesson->traits, &traits);
            ga_summary_add(&lesson->grace, walk, ga_min(end_s - lesson->last_grace_s, GA_WINDOW_S));
            lesson->last_grace_s = end_s;
            lesson->grace_windows++;
        }
        ga_to_int8(walk->plain, size, lesson->embeddings + lesson->windows++ * size);
    }
    lesson->allowance -= lesson->allowance > 0;
}

/* Every start of the whole, and every run within the grace, must be like the rest. */
static bool is_one_walker(const ga_lesson *lesson, double same_walker) {
    size_t size = lesson->grace.done.size;
    float whole[GA_MAX_EMBEDDING] = {0};
    for (size_t i = 0; i < lesson->windows; i++)
        ga_add_direction(whole, lesson->embeddings + i * size, size, 1);
    for (size_t first = 0; first < lesson->grace_windows; first++) {
        size_t end = first ? lesson->grace_windows : lesson->windows;
        float run[GA_MAX_EMBEDDING] = {0};
        for (size_t length = 1; first + length <= end && length + GA_SHORTEST_PART <= lesson->windows;
             length++) {
            ga_add_direction(run, lesson->embeddings + (first + length - 1) * size, size, 1);
            if (length >= GA_SHORTEST_PART && ga_likeness_to_rest(run, whole, size) < same_walker)
                return false;
        }
    }
    return true;
}

bool ga_lesson_teach(const ga_lesson *lesson, const ga_observer *observer, ga_profile *profile) {
    if (lesson->windows < 2 * GA_SHORTEST_PART || lesson->grace_windows < GA_SHORTEST_PART ||
        lesson->grace.walking_s < GA_MIN_LESSON_S || ga_fault_in(&lesson->traits) ||
        !is_one_walker(lesson, observer->model->same_walker))
        return false;
    ga_arena arena = ga_arena_in(observer->room);
    ga_prototypes learned = ga_summarise(&lesson->grace, &arena);
    ga_profile_teach(profile, &learned, NULL);
    return true;
}
