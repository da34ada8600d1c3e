/* Gives the two JavaScript callbacks addresses, so that they can be passed to the core. */
#include "gaitauth.h"

__attribute__((import_name("encode"))) bool encode(void *, const float *, float *, gaitauth_outputs *);
__attribute__((import_name("listen"))) void listen(void *, const gaitauth_decision *);

gaitauth_encoder gaitauth_host_encoder(void) {
    return encode;
}

gaitauth_listener gaitauth_host_listener(void) {
    return listen;
}
