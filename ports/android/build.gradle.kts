// Kotlin 2.1.21 supports the Android plugin up to 8.7.2 and Gradle up to 8.12.1. That plugin needs Gradle 8.9.
plugins {
    id("com.android.application") version "8.7.2" apply false
    id("com.android.library") version "8.7.2" apply false
    id("org.jetbrains.kotlin.android") version "2.1.21" apply false
}
