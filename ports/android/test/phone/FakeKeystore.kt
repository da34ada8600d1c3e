package org.gaitauth

import android.security.keystore.KeyGenParameterSpec
import android.security.keystore.KeyPermanentlyInvalidatedException
import java.io.InputStream
import java.io.OutputStream
import java.security.InvalidAlgorithmParameterException
import java.security.InvalidKeyException
import java.security.Key
import java.security.KeyStoreSpi
import java.security.Provider
import java.security.ProviderException
import java.security.SecureRandom
import java.security.Security
import java.security.cert.Certificate
import java.security.spec.AlgorithmParameterSpec
import javax.crypto.KeyGeneratorSpi
import javax.crypto.SecretKey

/** Binds keys to biometrics as AOSP's KeyStore2ParameterUtils does. Every key's bytes are [KEY], for Python. */
internal class FakeKeystore {
    val keys = HashMap<String, SecretKey>()
    var isBusy = false

    /** Changes with each finger that is added. Null while there is none. */
    var biometricId: Int? = 1
    var biometricS = Double.NEGATIVE_INFINITY
    var pinS = Double.NEGATIVE_INFINITY

    fun create(spec: KeyGenParameterSpec): SecretKey = Held(spec, biometricId).also { enter().keys[spec.alias] = it }

    fun enter() = apply {
        phone.processor.block("the Keystore")
        if (isBusy) throw ProviderException("the Keystore is busy")
    }

    private inner class Held(private val spec: KeyGenParameterSpec, private val boundTo: Int?) : SecretKey {
        override fun getAlgorithm() = "AES"
        override fun getFormat() = "RAW"

        /** `Cipher.init` calls it. Android documents that only a key without a timeout is invalidated. */
        override fun getEncoded(): ByteArray {
            enter()
            val isPerUse = spec.needsProof && spec.timeoutS == 0
            if (isPerUse && boundTo != biometricId) throw KeyPermanentlyInvalidatedException()
            val provedS = if (spec.proofs and 1 != 0) maxOf(pinS, biometricS) else biometricS
            if (spec.timeoutS > 0 && phone.nowS > provedS + spec.timeoutS) throw InvalidKeyException("no proof")
            return KEY.copyOf()
        }
    }

    private companion object {
        init {
            val provider = object : Provider("AndroidKeyStore", "1", "") {}
            provider["KeyStore.AndroidKeyStore"] = StoreSpi::class.java.name
            provider["KeyGenerator.AES"] = GeneratorSpi::class.java.name
            Security.addProvider(provider)
        }
    }
}

class GeneratorSpi : KeyGeneratorSpi() {
    private lateinit var spec: KeyGenParameterSpec

    override fun engineInit(parameters: AlgorithmParameterSpec, random: SecureRandom?) {
        spec = parameters as KeyGenParameterSpec
        if (spec.needsProof && phone.keystore.biometricId == null) throw InvalidAlgorithmParameterException()
    }

    override fun engineGenerateKey() = phone.keystore.create(spec)
    override fun engineInit(random: SecureRandom?) = unused()
    override fun engineInit(bits: Int, random: SecureRandom?) = unused()
}

class StoreSpi : KeyStoreSpi() {
    override fun engineLoad(stream: InputStream?, password: CharArray?) = Unit
    override fun engineGetKey(alias: String, password: CharArray?): Key? = phone.keystore.enter().keys[alias]
    override fun engineDeleteEntry(alias: String) = phone.keystore.enter().keys.minusAssign(alias)
    override fun engineGetCertificateChain(alias: String) = unused()
    override fun engineGetCertificate(alias: String) = unused()
    override fun engineGetCreationDate(alias: String) = unused()
    override fun engineSetKeyEntry(alias: String, key: Key, password: CharArray, chain: Array<Certificate>) = unused()
    override fun engineSetKeyEntry(alias: String, key: ByteArray, chain: Array<Certificate>) = unused()
    override fun engineSetCertificateEntry(alias: String, certificate: Certificate) = unused()
    override fun engineAliases() = unused()
    override fun engineContainsAlias(alias: String) = unused()
    override fun engineSize() = unused()
    override fun engineIsKeyEntry(alias: String) = unused()
    override fun engineIsCertificateEntry(alias: String) = unused()
    override fun engineGetCertificateAlias(certificate: Certificate) = unused()
    override fun engineStore(stream: OutputStream, password: CharArray) = unused()
}

private fun unused(): Nothing = throw UnsupportedOperationException()
