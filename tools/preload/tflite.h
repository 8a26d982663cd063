/* SPDX-License-Identifier: MIT */
/* Sees the frames and the operators of each interpreter that uses an external delegate. */
#ifndef PRELOAD_TFLITE_H
#define PRELOAD_TFLITE_H

/* Takes a library's tflite_plugin_create_delegate(), and returns what to call in its place. */
void *tflite_watch_maker(void *maker);

#endif /* PRELOAD_TFLITE_H */
