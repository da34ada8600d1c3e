@file:Suppress("unused")

package android.security.keystore

import java.security.InvalidKeyException
import java.security.spec.AlgorithmParameterSpec

class KeyPermanentlyInvalidatedException : InvalidKeyException()

class KeyGenParameterSpec(val alias: String, val needsProof: Boolean, val timeoutS: Int, val proofs: Int) :
    AlgorithmParameterSpec {
    class Builder(private val alias: String, purposes: Int) {
        private var needsProof = false
        private var timeoutS = 0
        private var proofs = 2

        fun setKeySize(bits: Int) = this
        fun setBlockModes(vararg modes: String) = this
        fun setEncryptionPaddings(vararg paddings: String) = this
        fun setUserAuthenticationRequired(required: Boolean) = apply { needsProof = required }
        fun build() = KeyGenParameterSpec(alias, needsProof, timeoutS, proofs)

        fun setUserAuthenticationParameters(seconds: Int, types: Int) = apply {
            if (android.os.Build.VERSION.SDK_INT < 30) throw NoSuchMethodError()
            timeoutS = seconds
            proofs = types
        }
    }
}
