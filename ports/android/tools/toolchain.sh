# Installs whatever is missing of the Android toolchain on Debian 12, and names its parts. Source it from bash.
# Debian 12 has no NDK, android.jar or dexer, so those come from clang and from its neighbouring releases.

android=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=ports/debian.sh
source "$android/../debian.sh"

kotlin=$toolchains/kotlin/libexec/kotlin
stdlib=$kotlin/lib/kotlin-stdlib.jar
android_jar=$toolchains/android/android.jar
dx_jar=$toolchains/android/dx.jar
api_listing=$toolchains/android/current.txt

conda_install() {
    [[ -e $toolchains/$1/.complete ]] && return
    command -v micromamba >/dev/null || { echo "micromamba is needed, to install $1 from conda-forge" >&2 && return 1; }
    rm -rf "${toolchains:?}/$1"
    micromamba create -q -y -p "$toolchains/$1" -c conda-forge --no-deps "$1=$2" >/dev/null
    touch "$toolchains/$1/.complete"
}

# Runs apt-get in the current folder on one line of sources, leaving the system's own alone.
private_apt() {
    local kind=$1 release=$2 options
    shift 2
    mkdir -p lists/partial cache
    echo "$kind [signed-by=$debian_keyring] $(debian_mirror) $release main" >sources.list
    options=(-qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=- -o Dir::State::Lists="$PWD/lists"
        -o Dir::Cache="$PWD/cache" -o APT::Sandbox::User="$(id -un)")
    apt-get "${options[@]}" update
    apt-get "${options[@]}" "$@"
}

install_android_jars() (
    [[ -e $toolchains/android/.complete ]] && return
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch" || return
    private_apt deb bullseye download libandroid-23-java dalvik-exchange
    for package in *.deb; do dpkg -x "$package" .; done
    private_apt deb-src trixie source --download-only --tar-only android-platform-frameworks-base
    mkdir -p "$toolchains/android"
    cp usr/share/java/com.android.android-23.jar "$android_jar"
    # Android has had Java 8's versions of these since API 26, so the JDK's stand in.
    zip -qd "$android_jar" java/io/File.class java/nio/channels/FileChannel.class
    cp usr/share/java/com.android.dx.jar "$dx_jar"
    tar -xJOf ./*.orig.tar.xz --wildcards --occurrence=1 '*core/api/current.txt' >"$api_listing"
    touch "$toolchains/android/.complete"
)

install_toolchain() {
    apt_install aapt android-framework-res android-libnativehelper-dev apksigner binutils clang-19 \
        libgcc-12-dev-armel-cross libproguard-java lld-19 openjdk-17-jdk-headless python3 unzip xz-utils zip zipalign
    conda_install kotlin 2.3
    install_android_jars
}

# The JVM's tools run for seconds, too briefly for its optimising compiler to pay.
quick_jvm=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC)

# Apps on Kotlin 2.0 can read the result, and it needs no desugaring.
compile_kotlin() {
    JAVA_OPTS="-Xmx1g ${quick_jvm[*]}" "$kotlin/bin/kotlinc" -Werror -Wextra -no-reflect -jvm-target 1.8 \
        -language-version 2.0 -api-version 2.0 -Xsuppress-version-warnings -Xlambdas=class -Xsam-conversions=class "$@"
}
