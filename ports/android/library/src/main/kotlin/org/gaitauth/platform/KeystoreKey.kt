package org.gaitauth.platform

import android.security.keystore.KeyGenParameterSpec
import android.security.keystore.KeyProperties
import java.security.KeyStore
import javax.crypto.KeyGenerator
import javax.crypto.SecretKey

/** An AES-256 key that never leaves the Keystore. Every call may block, or throw what the phone's maker likes. */
internal class KeystoreKey(
    private val alias: String,
    private val restrict: KeyGenParameterSpec.Builder.() -> Unit = {},
) {
    /** Null if there is none, or it was lost. */
    fun find() = store().getKey(alias, null) as? SecretKey

    /** Replaces any earlier one. */
    fun create(): SecretKey {
        val spec = KeyGenParameterSpec.Builder(alias, KeyProperties.PURPOSE_ENCRYPT or KeyProperties.PURPOSE_DECRYPT)
            .setKeySize(256)
            .setBlockModes(KeyProperties.BLOCK_MODE_GCM)
            .setEncryptionPaddings(KeyProperties.ENCRYPTION_PADDING_NONE)
            .apply(restrict)
            .build()
        return KeyGenerator.getInstance(KeyProperties.KEY_ALGORITHM_AES, PROVIDER).apply { init(spec) }.generateKey()
    }

    fun delete() = store().deleteEntry(alias)

    private fun store() = KeyStore.getInstance(PROVIDER).apply { load(null) }

    private companion object {
        const val PROVIDER = "AndroidKeyStore"
    }
}
