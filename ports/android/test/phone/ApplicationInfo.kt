package android.content.pm

class ApplicationInfo {
    @JvmField val processName = "app"
}
