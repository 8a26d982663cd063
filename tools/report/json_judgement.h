/* SPDX-License-Identifier: MIT */
#ifndef TOOLS_REPORT_JSON_JUDGEMENT_H
#define TOOLS_REPORT_JSON_JUDGEMENT_H

#include "layers/profile.h"
#include "render/json.h"

/* The members "verdict", "advice", "traffic", "operators" and "cpu_operators". */
void json_judgement(struct json *json, const struct profile *profile);

#endif /* TOOLS_REPORT_JSON_JUDGEMENT_H */
