/* The wrapper around profiles and snapshots: magic (8) | format (u16) | sealed (u16) | body | SHA-256. */
#ifndef GA_ENVELOPE_H
#define GA_ENVELOPE_H

#include "bytes.h"

#define GA_PROFILE_MAGIC "GAITPROF"
#define GA_SNAPSHOT_MAGIC "GAITSNAP"
#define GA_ENROLMENT_MAGIC "GAITENRL"
#define GA_SESSION_MAGIC "GAITSESS"

/* Checks a plain file of any format up to `newest`, and sets `body` to read it. */
gaitauth_status ga_envelope_open(gaitauth_bytes file, const char *magic, unsigned newest, unsigned *format,
                                 ga_reader *body);

/* The body is written between these two. */
void ga_envelope_begin(gaitauth_buffer *file, const char *magic, unsigned format);
gaitauth_status ga_envelope_end(gaitauth_buffer *file);

#endif
