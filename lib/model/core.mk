# SPDX-License-Identifier: MIT
# The files here that belong to libethosu-mon, which needs only libc. The rest are libethosu-profile's.
CORE_MODEL := file file_kind model payload pte refusal stream* tflite
