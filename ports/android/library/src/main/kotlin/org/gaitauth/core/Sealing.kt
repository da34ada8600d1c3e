package org.gaitauth.core

import org.gaitauth.GaitAuthException
import javax.crypto.AEADBadTagException
import javax.crypto.Cipher
import javax.crypto.SecretKey
import javax.crypto.spec.GCMParameterSpec
import javax.crypto.spec.SecretKeySpec

internal const val TRANSFORMATION = "AES/GCM/NoPadding"
private const val KEY_BYTES = 32
private const val NONCE_BYTES = 12
private const val TAG_BYTES = 16

internal fun keyOf(bytes: ByteArray): SecretKey {
    require(bytes.size == KEY_BYTES) { "the key must be $KEY_BYTES bytes, not ${bytes.size}" }
    return SecretKeySpec(bytes, "AES")
}

/** Seals a profile or a snapshot as Python does. */
internal fun seal(plain: ByteArray, key: SecretKey): ByteArray {
    val envelope = Native.unwrap(plain)
    // The cipher picks the nonce: a Keystore key refuses one from the caller.
    val cipher = Cipher.getInstance(TRANSFORMATION).apply { init(Cipher.ENCRYPT_MODE, key) }
    val nonce = cipher.iv
    check(nonce.size == NONCE_BYTES) { "this device's AES-GCM chose a nonce of ${nonce.size} bytes" }
    cipher.updateAAD(envelope.associated)
    return Native.wrap(envelope.associated, true, nonce + cipher.doFinal(envelope.body))
}

internal fun unseal(sealed: ByteArray, key: SecretKey): ByteArray {
    val envelope = Native.unwrap(sealed)
    val body = envelope.body
    if (!envelope.isSealed || body.size < NONCE_BYTES + TAG_BYTES) {
        throw GaitAuthException("the file is not sealed, so anyone could have written it")
    }
    val cipher = Cipher.getInstance(TRANSFORMATION)
    cipher.init(Cipher.DECRYPT_MODE, key, GCMParameterSpec(8 * TAG_BYTES, body, 0, NONCE_BYTES))
    cipher.updateAAD(envelope.associated)
    try {
        return Native.wrap(envelope.associated, false, cipher.doFinal(body, NONCE_BYTES, body.size - NONCE_BYTES))
    } catch (error: AEADBadTagException) {
        throw GaitAuthException("wrong key for the file, or it was tampered with", error)
    }
}
