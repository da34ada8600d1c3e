#include "roster.h"

/* When to spend a second inference on the window's mirror image. IF_DOUBT also never tries twice in a row in
 * vain, which bounds the cost while someone is accepted. */
typedef enum { NEVER, IF_NO_MATCH, IF_DOUBT } mirroring;

ga_roster ga_roster_in(ga_arena *arena, const ga_observer *first, size_t people) {
    const gaitauth_model *model = first->model;
    ga_roster roster = {.people = people, .viewer_count = 1 + model->predecessor_count};
    roster.members = GA_TAKE(arena, ga_member, people);
    roster.viewers = GA_TAKE(arena, ga_viewer, roster.viewer_count);
    for (size_t i = 0; i < roster.viewer_count; i++) {
        ga_observer observer = i ? ga_observer_beside(arena, first) : *first;
        if (i) observer.model = model->predecessors[i - 1];
        if (roster.viewers) roster.viewers[i].observer = observer;
    }
    return roster;
}

void ga_roster_take(ga_roster *roster, const ga_profile *profiles) {
    roster->any_gyro = false;
    for (size_t person = 0; person < roster->people; person++) {
        const gaitauth_model *its;
        ga_model_of(roster->viewers->observer.model, &profiles[person].current, &its);
        roster->members[person].scorer = ga_scorer_of(its, &profiles[person]);
        roster->any_gyro |= roster->members[person].scorer.has_gyro;
    }
    roster->familiarity = (ga_familiarity){0}; /* a carry that has just been learned is familiar at once */
}

void ga_roster_restart(ga_roster *roster) {
    roster->familiarity = (ga_familiarity){0};
    for (size_t i = 0; i < roster->viewer_count; i++) {
        ga_observer_restart(&roster->viewers[i].observer);
        roster->viewers[i].tried_in_vain = false;
    }
}

/* The first member from `start` on that `model` scores, or NULL. */
static ga_member *next_of(const ga_roster *roster, const gaitauth_model *model, ga_member *start) {
    for (; start < roster->members + roster->people; start++)
        if (start->scorer.model == model) return start;
    return NULL;
}

#define FOR_EACH_OF(each, roster, model)                                                                     \
    for (ga_member *each = next_of(roster, model, (roster)->members); each;                                  \
         each = next_of(roster, model, each + 1))

static bool needs_plain(const ga_roster *roster, const gaitauth_model *model) {
    FOR_EACH_OF(each, roster, model) {
        if (!each->scorer.has_gyro) return true;
    }
    return false;
}

/* Raises each member's scores to those of this side, and gives the best of this side's. */
static ga_fit score_side(const ga_roster *roster, const gaitauth_model *model, const ga_walk *walk,
                         bool mirrored) {
    double penalty = ga_steadiness_penalty(&model->scoring, walk->context.steadiness) +
                     (mirrored ? model->scoring.mirror_penalty : 0);
    ga_fit best = {-GA_INFINITY, -GA_INFINITY, 0};
    FOR_EACH_OF(each, roster, model) {
        ga_fit fit = ga_fit_of(&each->scorer, walk, penalty);
        each->score = ga_max(each->score, fit.score), each->lenient = ga_max(each->lenient, fit.lenient);
        best.score = ga_max(best.score, fit.score), best.lenient = ga_max(best.lenient, fit.lenient);
    }
    return best;
}

static void score(const ga_roster *roster, ga_viewer *viewer, const ga_window *window, const ga_walk *walk,
                  mirroring when) {
    ga_observer *observer = &viewer->observer;
    const gaitauth_model *model = observer->model;
    FOR_EACH_OF(each, roster, model) {
        each->score = each->lenient = -GA_INFINITY;
        each->can_accept = model->scoring.steadiness_weight == 0 || ga_finite(walk->context.steadiness);
    }
    ga_fit best = score_side(roster, model, walk, observer->is_mirrored);
    if (when == NEVER || !model->scoring.mirrors) return;
    bool skips =
        when == IF_DOUBT ? best.lenient >= 0 || viewer->tried_in_vain : best.score >= model->match_llr;
    viewer->tried_in_vain = false;
    if (skips || !ga_observer_look_in_mirror(observer, window, walk)) return;
    viewer->tried_in_vain =
        !(score_side(roster, model, walk, !observer->is_mirrored).score > ga_max(best.score, 0));
    if (!viewer->tried_in_vain) observer->is_mirrored = !observer->is_mirrored;
}

static mirroring note_familiarity(ga_roster *roster, const ga_walk *walk, gaitauth_state state) {
    bool known[GA_CARRIES] = {0}, all_on_unknown_stairs = true;
    for (ga_member *each = roster->members; each < roster->members + roster->people; each++) {
        for (int carry = 0; carry < GA_CARRIES; carry++) known[carry] |= each->scorer.knows_carry[carry];
        each->on_unknown_stairs = walk->context.on_stairs && !each->scorer.knows_stairs;
        all_on_unknown_stairs &= each->on_unknown_stairs;
    }
    roster->context = walk->context;
    roster->in_known_carry = !roster->viewers->observer.model->tells_carry ||
                             ga_judge_familiarity(&roster->familiarity, known, walk);
    if (state == GAITAUTH_REJECTED || !roster->in_known_carry || all_on_unknown_stairs) return NEVER;
    return state == GAITAUTH_ACCEPTED ? IF_DOUBT : IF_NO_MATCH;
}

gaitauth_activity ga_roster_look(ga_roster *roster, const ga_window *window, gaitauth_state state) {
    ga_window seen = *window;
    seen.has_gyro &= roster->any_gyro;
    ga_observer *newest = &roster->viewers->observer;
    ga_walk own, older;
    if (!ga_observer_look(newest, &seen, needs_plain(roster, newest->model), &own))
        return newest->saw_running ? GAITAUTH_ACTIVITY_RUNNING : GAITAUTH_ACTIVITY_OTHER;
    mirroring when = note_familiarity(roster, &own, state);
    for (ga_member *each = roster->members; each < roster->members + roster->people; each++) {
        const gaitauth_model *model = each->scorer.model;
        if (each != next_of(roster, model, roster->members)) continue; /* each model once */
        ga_viewer *viewer = roster->viewers;
        while (viewer->observer.model != model) viewer++;
        if (model != newest->model) {
            /* Its scores were calibrated on what it takes for walking. */
            if (!ga_observer_look(&viewer->observer, &seen, needs_plain(roster, model), &older))
                return GAITAUTH_ACTIVITY_OTHER;
            older.context.carry = own.context.carry;
        }
        score(roster, viewer, &seen, model == newest->model ? &own : &older, when);
    }
    return GAITAUTH_ACTIVITY_WALKING;
}

gaitauth_status ga_roster_status(ga_roster *roster) {
    gaitauth_status status = GAITAUTH_OK;
    for (size_t i = 0; i < roster->viewer_count; i++)
        if (ga_observer_status(&roster->viewers[i].observer)) status = GAITAUTH_NETWORK_FAILED;
    return status;
}
