/* SPDX-License-Identifier: MIT */
/* Members that the JSON of a profile and of a comparison share. */
#ifndef PROFILE_FORMAT_JSON_H
#define PROFILE_FORMAT_JSON_H

#include "json.h"
#include "profile.h"

void json_layer_identity(struct json *json, const struct layer *layer);
/* What was recorded, and how far it can be trusted. */
void json_profile_summary(struct json *json, const struct profile *profile);

#endif /* PROFILE_FORMAT_JSON_H */
