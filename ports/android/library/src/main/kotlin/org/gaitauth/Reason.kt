package org.gaitauth

/**
 * Why a state is what it is, why a window gave no evidence, or how an enrolment stands.
 *
 * @property text As the Python runtime spells it.
 * @property isFault The samples are at fault, so no amount of walking will help.
 */
enum class Reason(val text: String, val isFault: Boolean = false) {
    MATCH("match"),
    MISMATCH("mismatch"),
    UNCLEAR("unclear"),
    OTHER_SIGNAL("other signal"),
    SNATCHED("snatched"),
    DENIED("denied"),
    REJECTED_EARLIER("rejected earlier"),
    LAPSED("lapsed"),
    REST("rest"),
    NOT_WALKING("not walking"),
    RUNNING("running"),
    UNFAMILIAR_CARRY("unfamiliar carry"),
    UNFAMILIAR_STAIRS("unfamiliar stairs"),
    SAVING_POWER("saving power"),
    WRONG_UNIT("wrong unit", isFault = true),
    WRONG_TIME_SCALE("wrong time scale", isFault = true),
    RATE_TOO_SLOW("rate too slow", isFault = true),
    GAPS("gaps", isFault = true),
    NO_GRAVITY("no gravity", isFault = true),
    DEAD_SENSOR("dead sensor", isFault = true),
    WRONG_GYROSCOPE_SCALE("wrong gyroscope scale", isFault = true),
    NOT_HUMAN("not a human walk", isFault = true),
    BUNCHED_STAMPS("bunched stamps", isFault = true),
    SLOW_GYROSCOPE("slow gyroscope", isFault = true),
    GYROSCOPE_DISAGREES("gyroscope disagrees", isFault = true),
    NEGATED_MOTION("negated motion", isFault = true),
    TOO_SHORT("too short"),
    READY("ready"),
}
