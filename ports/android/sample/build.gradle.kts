import org.jetbrains.kotlin.gradle.dsl.JvmTarget

plugins {
    id("com.android.application")
    id("org.jetbrains.kotlin.android")
}

val vectorAssets = layout.buildDirectory.dir("vectors").get()

val copyVectors by tasks.registering(Copy::class) {
    from("../../../models/mobile-2/vectors.json")
    into(vectorAssets)
}

tasks.named("preBuild") { dependsOn(copyVectors) }

android {
    namespace = "org.gaitauth.sample"
    compileSdk = 35

    defaultConfig {
        minSdk = 26
        targetSdk = 35
        versionCode = 1
    }

    sourceSets["main"].assets.srcDir(vectorAssets)
}

kotlin.compilerOptions.jvmTarget = JvmTarget.JVM_1_8

dependencies {
    implementation(project(":library"))
}
