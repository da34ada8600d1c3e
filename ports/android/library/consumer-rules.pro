# jni.c finds these by name.
-keep class org.gaitauth.core.Native { native <methods>; }
-keep class org.gaitauth.core.Encoder { float[] encode(float[]); }
-keep class org.gaitauth.core.Native*, org.gaitauth.core.Needs, org.gaitauth.core.ModelInfo, org.gaitauth.core.Envelope,
    org.gaitauth.GaitAuthException { <init>(...); }
