package android.content.res

import org.gaitauth.phone
import java.io.File
import java.io.InputStream

class AssetManager {
    fun open(name: String): InputStream {
        phone.processor.block("an asset")
        return File(phone.bundle, name.substringAfterLast('/')).inputStream()
    }
}
