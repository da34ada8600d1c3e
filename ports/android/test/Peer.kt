package org.gaitauth

import org.junit.Assert.assertEquals
import java.io.File
import java.nio.file.Files

/** The repository's root. */
internal val checkout = File(System.getProperty("gaitauth.checkout"))

internal const val PEER = "ports/android/test/peer.py"

/** The one that peer.py uses, and that the stored files of earlier releases are sealed under. */
internal val KEY = ByteArray(32) { it.toByte() }

/** Starts the Python that has gaitauth's dependencies. */
internal fun startPython(vararg arguments: Any): Process {
    val builder = ProcessBuilder(listOf(System.getenv("PYTHON") ?: "python3") + arguments.map { "$it" })
    builder.environment()["PYTHONPATH"] = checkout.path
    return builder.directory(checkout).redirectError(ProcessBuilder.Redirect.INHERIT).start()
}

/** Returns what it prints. */
internal fun python(vararg arguments: Any): String {
    val process = startPython(*arguments)
    val printed = process.inputStream.bufferedReader().readText()
    assertEquals("${arguments.toList()} printed $printed", 0, process.waitFor())
    return printed.trim()
}

/** One that lasts as long as the tests. */
internal fun temporaryFolder(): File = Files.createTempDirectory("gaitauth").toFile().also {
    Runtime.getRuntime().addShutdownHook(Thread { it.deleteRecursively() })
}
