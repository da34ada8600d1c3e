package org.gaitauth.sample

import android.app.Activity
import android.view.View
import android.widget.LinearLayout
import android.widget.ScrollView

internal fun Activity.showColumn(fill: LinearLayout.() -> Unit) {
    val column = LinearLayout(this).apply { orientation = LinearLayout.VERTICAL }
    val margin = (24 * resources.displayMetrics.density).toInt()
    column.setPadding(margin, margin, margin, margin)
    column.fill()
    setContentView(ScrollView(this).apply { fitsSystemWindows = true }.also { it.addView(column) })
}

internal fun <T : View> LinearLayout.add(view: T) = view.also(::addView)
