/* SPDX-License-Identifier: MIT */
/* Members that the JSON of a profile and of a comparison share. */
#ifndef TOOLS_REPORT_FORMAT_JSON_H
#define TOOLS_REPORT_FORMAT_JSON_H

#include "layers/profile.h"
#include "render/json.h"

void json_layer_identity(struct json *json, const struct layer *layer);
/* What was recorded, and how far it can be trusted. */
void json_profile_summary(struct json *json, const struct profile *profile);

#endif /* TOOLS_REPORT_FORMAT_JSON_H */
