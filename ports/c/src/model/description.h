/* All of a model but its network: its space, its scoring and its calibration. */
#ifndef GA_DESCRIPTION_H
#define GA_DESCRIPTION_H

#include "../base/json.h"
#include "model.h"

/* Each fills a model that is all zeros. */
gaitauth_status ga_read_manifest(gaitauth_model *model, ga_json manifest, gaitauth_bytes cohort);
gaitauth_status ga_read_pack_1_description(gaitauth_model *model, ga_reader fields);

#endif
