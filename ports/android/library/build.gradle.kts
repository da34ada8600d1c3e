import org.jetbrains.kotlin.gradle.dsl.JvmTarget
import org.jetbrains.kotlin.gradle.dsl.KotlinVersion

plugins {
    id("com.android.library")
    id("org.jetbrains.kotlin.android")
    `maven-publish`
}

val modelAssets = layout.buildDirectory.dir("model").get()

val copyModel by tasks.registering(Copy::class) {
    from("../../../models/mobile-2/model.pack")
    into(modelAssets.dir("gaitauth"))
}

tasks.named("preBuild") { dependsOn(copyModel) }

android {
    namespace = "org.gaitauth"
    compileSdk = 35
    ndkVersion = "27.0.12077973"

    defaultConfig {
        minSdk = 26
        ndk.abiFilters += listOf("arm64-v8a", "armeabi-v7a", "x86_64")
        consumerProguardFiles("consumer-rules.pro")
    }

    externalNativeBuild.cmake.path = file("src/main/c/CMakeLists.txt")
    sourceSets["main"].assets.srcDir(modelAssets)
    publishing.singleVariant("release")
}

// A target, where a toolchain would ask for one exact JDK. Java 8 is the Android plugin's default.
kotlin {
    coreLibrariesVersion = providers.gradleProperty("kotlinStdlib").get()
    compilerOptions {
        jvmTarget = JvmTarget.JVM_1_8
        apiVersion = KotlinVersion.KOTLIN_2_0
        languageVersion = KotlinVersion.KOTLIN_2_0
    }
}

publishing {
    repositories.maven { url = rootProject.uri("out/maven") }
    publications.register<MavenPublication>("release") {
        groupId = "org.gaitauth"
        artifactId = "gaitauth"
        afterEvaluate { from(components["release"]) }
    }
}
