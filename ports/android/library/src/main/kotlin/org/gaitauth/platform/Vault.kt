package org.gaitauth.platform

import org.gaitauth.GaitAuthException
import org.gaitauth.core.Stored
import org.gaitauth.core.seal
import org.gaitauth.core.unseal
import java.io.File
import java.io.FileOutputStream
import java.nio.channels.FileChannel
import java.nio.file.Files
import java.nio.file.StandardCopyOption.ATOMIC_MOVE
import javax.crypto.SecretKey

/** What outlives the process. Every failure is a [GaitAuthException] that names the file. */
internal class Vault(private val folder: File) {
    /** It asks for no unlock, because a phone in a pocket is locked. */
    private val keystoreKey = KeystoreKey("org.gaitauth.vault")
    private var key: SecretKey? = null

    private val profile = File(folder, "profile.gait")
    private val state = File(folder, "snapshot.gait")

    /** Present while the app wants the walk followed. */
    private val started = File(folder, "started")

    /** Only release 0.1.0 wrote this file. That release kept no record of the owner's biometrics. */
    private val boot = File(folder, "boot")

    val isEmpty get() = !profile.exists() && !state.exists()

    var isStarted
        get() = started.exists()
        set(value) = naming(started.name) { if (value) replace(started, ByteArray(0)) else delete(started) }

    /** Runs [upgrade] once, if the files are those of release 0.1.0. */
    fun upgrading(upgrade: () -> Unit) {
        if (!boot.exists()) return
        upgrade()
        naming(boot.name) { delete(boot) }
    }

    /** Throws if the disk or the Keystore fails, which may pass. Damage is for the session to find. */
    fun read() = Stored(read(profile), read(state))

    /** The state goes first, since it may hold a rejection. */
    fun write(stateBytes: ByteArray, profileBytes: ByteArray?) {
        try {
            write(state, stateBytes)
        } catch (error: GaitAuthException) {
            state.delete() // the old state may hide a rejection, and a missing one counts as one
            throw error
        }
        if (profileBytes != null) write(profile, profileBytes)
    }

    /** The key goes first, so that whatever an interruption leaves is unreadable. */
    fun erase() {
        key = null
        try {
            naming("the key") { keystoreKey.delete() }
        } finally {
            if (!folder.deleteRecursively()) throw GaitAuthException("$folder: could not be deleted")
        }
    }

    private fun findKey() = key ?: keystoreKey.find()?.also { key = it }

    private fun read(file: File): ByteArray = naming(file.name) {
        if (!file.exists()) return@naming ByteArray(0)
        val found = findKey()
        if (found == null || file.length() > MAX_FILE_BYTES) return@naming DAMAGED
        try {
            unseal(file.readBytes(), found)
        } catch (_: GaitAuthException) {
            DAMAGED
        }
    }

    private fun write(file: File, plain: ByteArray) = naming(file.name) {
        replace(file, seal(plain, findKey() ?: keystoreKey.create().also { key = it }))
    }

    /** A crash leaves the old file or the new one. Both syncs keep a power cut from undoing a rejection. */
    private fun replace(file: File, bytes: ByteArray) {
        folder.mkdirs()
        val part = File(folder, "${file.name}.part")
        try {
            FileOutputStream(part).use {
                it.write(bytes)
                it.fd.sync()
            }
            Files.move(part.toPath(), file.toPath(), ATOMIC_MOVE)
        } finally {
            part.delete()
        }
        runCatching { FileChannel.open(folder.toPath()).use { it.force(true) } } // not every file system can
    }

    private fun delete(file: File) {
        Files.deleteIfExists(file.toPath())
    }

    private companion object {
        const val MAX_FILE_BYTES = 1 shl 20

        /** Stands for a file that does not unseal. The file itself might be a plain one, which anyone can write. */
        val DAMAGED = ByteArray(1)
    }
}

/** Catches everything: the Keystore's exceptions differ between makers, and a missing native library is an Error. */
internal fun <T> naming(what: String, action: () -> T): T =
    runCatching(action).getOrElse { throw GaitAuthException("$what: ${it.message ?: it}", it) }
