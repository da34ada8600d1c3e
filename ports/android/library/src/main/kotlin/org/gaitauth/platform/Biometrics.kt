package org.gaitauth.platform

import android.os.Build
import android.security.keystore.KeyPermanentlyInvalidatedException
import android.security.keystore.KeyProperties
import org.gaitauth.Learning
import org.gaitauth.core.TRANSFORMATION
import java.security.InvalidAlgorithmParameterException
import javax.crypto.Cipher
import javax.crypto.SecretKey

/**
 * Tells a strong biometric from a PIN, and notices a new finger or face, by which Keystore keys still open.
 * They are apart from the vault's key, since removing the screen lock destroys them.
 */
internal class Biometrics {
    /** Android promises to invalidate a key at a new biometric only if the key has no timeout. */
    private val witness = KeystoreKey("org.gaitauth.biometrics") { setUserAuthenticationRequired(true) }
    private val probe = KeystoreKey("org.gaitauth.probe") { setUserAuthenticationRequired(true) }

    /** Opens for [RECENT_S] after a strong biometric, and never after a PIN, a swipe or a trust agent. */
    private val recent = KeystoreKey("org.gaitauth.unlock") {
        setUserAuthenticationRequired(true)
        setUserAuthenticationParameters(RECENT_S, KeyProperties.AUTH_BIOMETRIC_STRONG)
    }

    private val tellsUnlocks get() = Build.VERSION.SDK_INT >= 30

    /** Takes the fingers and faces that the phone has now for the owner's. */
    fun trust() {
        forget()
        if (witness.createIfEnrolled() && tellsUnlocks) recent.create()
    }

    fun forget() {
        witness.delete()
        recent.delete()
    }

    fun learning(): Learning = try {
        val key = witness.find()
        if (key == null) {
            if (probe.createIfEnrolled().also { probe.delete() }) Learning.BIOMETRICS_CHANGED else Learning.NO_BIOMETRIC
        } else {
            // Only `init` tells. `doFinal` fails for want of a prompt, which frees the Keystore's slot.
            cipherOf(key).runCatching { doFinal() }
            if (tellsUnlocks && recent.find() == null) recent.create() // Android was upgraded
            if (tellsUnlocks) Learning.FROM_UNLOCKS else Learning.OLD_ANDROID
        }
    } catch (_: KeyPermanentlyInvalidatedException) {
        Learning.BIOMETRICS_CHANGED
    } catch (_: Exception) {
        Learning.KEYSTORE_FAILED
    }

    fun wasJustUsed() = runCatching { cipherOf(checkNotNull(recent.find())).doFinal(ByteArray(1)) }.isSuccess

    private fun cipherOf(key: SecretKey) = Cipher.getInstance(TRANSFORMATION).apply { init(Cipher.ENCRYPT_MODE, key) }

    /** The Keystore refuses such a key while the phone has no strong biometric. */
    private fun KeystoreKey.createIfEnrolled() = try {
        create()
        true
    } catch (_: InvalidAlgorithmParameterException) {
        false
    }

    private companion object {
        /** Long enough for the unlock's broadcast to arrive, and too short to lock the phone and enter a PIN. */
        const val RECENT_S = 3
    }
}
