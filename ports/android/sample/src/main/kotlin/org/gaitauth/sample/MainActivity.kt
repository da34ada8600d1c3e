package org.gaitauth.sample

import android.app.Activity
import android.app.AlertDialog
import android.content.Intent
import android.graphics.Color
import android.hardware.biometrics.BiometricManager
import android.hardware.biometrics.BiometricPrompt
import android.os.Build
import android.os.Bundle
import android.os.CancellationSignal
import android.widget.ArrayAdapter
import android.widget.Button
import android.widget.EditText
import android.widget.LinearLayout
import android.widget.ProgressBar
import android.widget.Spinner
import android.widget.TextView
import android.widget.Toast
import org.gaitauth.State
import org.gaitauth.Status
import org.gaitauth.StatusListener

/** Enrols, shows trust and saves labelled walks. A real app must ask for proof before it enrols or erases. */
class MainActivity :
    Activity(),
    StatusListener {
    private val app get() = application as SampleApp
    private val gait get() = app.gait

    private lateinit var headline: TextView
    private lateinit var bar: ProgressBar
    private lateinit var detail: TextView
    private lateinit var enrol: Button
    private lateinit var person: EditText
    private lateinit var placement: Spinner
    private lateinit var record: Button
    private lateinit var saved: TextView

    override fun onCreate(savedInstanceState: Bundle?) {
        super.onCreate(savedInstanceState)
        showColumn {
            addTrustViews()
            addTrialViews()
        }
        // The service runs without it, but its notification would be hidden.
        if (Build.VERSION.SDK_INT >= 33) requestPermissions(arrayOf("android.permission.POST_NOTIFICATIONS"), 0)
    }

    override fun onStart() {
        super.onStart()
        gait.addListener(this)
        attempt { if (gait.statusNow().run { isReady && (isEnrolled || enrolment != null) }) gait.start() }
    }

    override fun onStop() {
        gait.removeListener(this)
        super.onStop()
    }

    override fun onStatus(status: Status) {
        val enrolling = status.enrolment?.takeUnless { it.isDone }
        headline.text = when {
            !status.isReady -> "Not ready"
            enrolling != null -> "Learning: keep walking"
            status.state == State.ACCEPTED -> "Accepted"
            status.state == State.REJECTED -> "Rejected"
            status.isEnrolled -> "Enrolled: walk to be recognised"
            else -> "Not enrolled"
        }
        headline.setTextColor(if (status.state == State.REJECTED) Color.RED else Color.BLACK)
        bar.progress = (100 * (enrolling?.fraction ?: status.trust)).toInt()
        val reason = enrolling?.reason ?: status.reason
        val notes = listOfNotNull(
            reason?.text,
            status.carry?.name?.lowercase(),
            status.enrolment?.warning,
            status.gyroFault?.let { "gyroscope left out: ${it.text}" },
            status.missedRejection?.let { "rejected before the last unlock: ${it.text}" },
            "learning: ${status.learning.name.lowercase().replace('_', ' ')}",
            status.problem,
        )
        detail.text = notes.joinToString("\n")
        enrol.isEnabled = !status.isEnrolled
    }

    private fun LinearLayout.addTrustViews() {
        headline = add(TextView(context).apply { textSize = 28f })
        bar = add(ProgressBar(context, null, android.R.attr.progressBarStyleHorizontal))
        detail = add(TextView(context))
        enrol = addButton("Enrol: pocket the phone and walk for a minute") { gait.enroll() }
        addButton("It's me") { afterStrongBiometric { gait.confirm(learn = true) } }
        addButton("Teach my next walk") {
            afterStrongBiometric {
                gait.confirm(learn = true)
                gait.teach()
            }
        }
        addButton("That was not me") { gait.deny() }
        addButton("Undo the last lesson") { gait.undo() }
        addButton("Erase the profile") {
            AlertDialog.Builder(context)
                .setMessage("Erase the profile? Saved walks stay.")
                .setPositiveButton("Erase") { _, _ -> attempt(gait::erase) }
                .setNegativeButton("Keep", null)
                .show()
        }
        addButton("Check this phone") {
            check(app.walk == null) { "Save the walk first" }
            startActivity(Intent(context, DeviceCheckActivity::class.java))
        }
    }

    private fun LinearLayout.addTrialViews() {
        add(TextView(context).apply { textSize = 22f }).text = "Field trial"
        person = add(EditText(context).apply { hint = "Who walks, such as p01" })
        person.setSingleLine()
        placement = add(Spinner(context))
        placement.adapter =
            ArrayAdapter(context, android.R.layout.simple_spinner_dropdown_item, LabelledWalk.PLACEMENTS)
        record = addButton("") {
            val name = person.text.trim().toString()
            if (app.walk == null) app.startWalk(name, "${placement.selectedItem}") else app.saveWalk { attempt {} }
        }
        saved = add(TextView(context))
    }

    private fun afterStrongBiometric(action: () -> Unit) {
        check(Build.VERSION.SDK_INT >= 28) { "This sample's prompt needs Android 9" }
        val prompt = BiometricPrompt.Builder(this).setTitle("Is it you?").setNegativeButton("Cancel", mainExecutor) {
                _,
                _,
            ->
        }
        // Before Android 11 the prompt takes only strong biometrics.
        if (Build.VERSION.SDK_INT >= 30) {
            prompt.setAllowedAuthenticators(BiometricManager.Authenticators.BIOMETRIC_STRONG)
        }
        val callback = object : BiometricPrompt.AuthenticationCallback() {
            override fun onAuthenticationSucceeded(result: BiometricPrompt.AuthenticationResult) = attempt(action)

            override fun onAuthenticationError(code: Int, message: CharSequence) = tell("$message")
        }
        prompt.build().authenticate(CancellationSignal(), mainExecutor, callback)
    }

    private fun LinearLayout.addButton(label: String, action: () -> Unit) = add(Button(context)).apply {
        text = label
        setOnClickListener { attempt(action) }
    }

    private fun attempt(action: () -> Unit) {
        try {
            action()
        } catch (error: RuntimeException) {
            tell(error.message ?: error.toString())
        }
        record.text = if (app.walk == null) "Record a walk" else "Stop and save"
        saved.text = app.lastSaved
    }

    private fun tell(message: String) = Toast.makeText(this, message, Toast.LENGTH_LONG).show()
}
