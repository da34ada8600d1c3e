import android.content.Context;
import org.gaitauth.GaitAuth;
import org.gaitauth.Options;
import org.gaitauth.Policy;
import org.gaitauth.State;

/** It only has to compile: the calls and their defaults must be usable from Java. */
class JavaApp {
    static void use(Context context, Runnable askForBiometric) {
        GaitAuth gait = new GaitAuth(context, new Options(new Policy()));
        gait.addListener(status -> {
            if (status.getState() == State.REJECTED) askForBiometric.run();
        });
        gait.confirm();
        gait.enroll();
        gait.confirm(true);
        gait.teach();
    }
}
