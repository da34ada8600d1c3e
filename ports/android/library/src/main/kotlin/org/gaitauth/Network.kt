package org.gaitauth

/** Runs a bundle's `model.onnx` on the app's own engine, for a network that the C core cannot run. */
fun interface Network {
    /**
     * Takes the graph's input `windows`, of shape (1, window, 6), and returns its outputs by name.
     *
     * Calls come one at a time, on the library's thread or from [GaitAuth.identify] and [GaitAuth.embed].
     * An exception ends an acceptance, and appears as [Status.problem].
     */
    @Throws(Exception::class)
    fun run(window: FloatArray): Map<String, FloatArray>
}
