package org.gaitauth

/** The message gives the cause and, where there is one, the cure. */
open class GaitAuthException
@JvmOverloads
constructor(message: String, cause: Throwable? = null) :
    RuntimeException(message, cause)
