package org.gaitauth

/**
 * The app's choices.
 *
 * @property lapseS How long an acceptance outlives its last evidence, in seconds.
 * @property savePower Scores fewer windows, switches sensors off at rest, and lets the processor sleep.
 */
data class Options
@JvmOverloads
constructor(
    val policy: Policy = Policy(),
    val preset: Preset = Preset.Named.BALANCED,
    val lapseS: Double = 60.0,
    val savePower: Boolean = true,
) {
    init {
        require(lapseS > 1.28 && lapseS.isFinite()) {
            "lapseS must be over 1.28, the time between decisions, not $lapseS"
        }
    }
}

data class Policy(val unfamiliar: Unfamiliar = Unfamiliar.UNKNOWN, val running: Running = Running.UNKNOWN)

/** What walking does in a carry that the profile does not know. */
enum class Unfamiliar { REJECT, UNKNOWN }

/** What a few seconds of running do. Unless it is ignored, running just after use of the phone rejects. */
enum class Running { IGNORE, UNKNOWN, REJECT }

/** Trades false rejections against the time to reject. */
sealed interface Preset {
    /** The model's own. */
    enum class Named : Preset { STRICT, BALANCED, RELAXED }

    /** Levels of summed evidence. [bias] is added to each window's. */
    data class Levels(val accept: Double, val ceiling: Double, val reject: Double, val bias: Double = 0.0) : Preset {
        init {
            require(reject < 0 && 0 < accept && accept <= ceiling && (ceiling - reject + bias).isFinite()) {
                "a preset needs finite levels with reject < 0 < accept <= ceiling, not $this"
            }
        }
    }
}
