// SPDX-License-Identifier: MIT
#include "stand_ins.h"

/* A runtime has about 200 kinds of operator, with two functions each. */
#define NUM_STAND_INS 512

static struct call {
	stand_in_handler handler;
	_Atomic(tflite_function) real; /* set last */
} calls[NUM_STAND_INS];
static _Atomic unsigned int num_taken;

static __attribute__((noinline)) int pass_on(struct tflite_context *context, void *subject,
					     unsigned int number)
{
	return calls[number].handler(context, subject, calls[number].real);
}

/* These apply @each to the octal numbers from 0000 to 0777. */
/* clang-format off */
#define FOR_8(each, n) \
	each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define FOR_64(each, n) \
	FOR_8(each, n##0) FOR_8(each, n##1) FOR_8(each, n##2) FOR_8(each, n##3) \
	FOR_8(each, n##4) FOR_8(each, n##5) FOR_8(each, n##6) FOR_8(each, n##7)
#define FOR_512(each) \
	FOR_64(each, 00) FOR_64(each, 01) FOR_64(each, 02) FOR_64(each, 03) \
	FOR_64(each, 04) FOR_64(each, 05) FOR_64(each, 06) FOR_64(each, 07)
/* clang-format on */

#define DEFINE(number)                                                              \
	static int stand_in_##number(struct tflite_context *context, void *subject) \
	{                                                                           \
		return pass_on(context, subject, number);                           \
	}
#define LIST(number) stand_in_##number,

FOR_512(DEFINE)

static const tflite_function stand_ins[NUM_STAND_INS] = { FOR_512(LIST) };

static unsigned int count_taken(void)
{
	unsigned int count = num_taken;

	return count < NUM_STAND_INS ? count : NUM_STAND_INS;
}

bool is_stand_in(tflite_function function)
{
	for (unsigned int i = count_taken(); i-- > 0;)
		if (stand_ins[i] == function)
			return true;
	return false;
}

/* It needs no lock: at worst, two threads each take one for the same function. */
bool stand_in_for(tflite_function *pointer, stand_in_handler handler)
{
	unsigned int number = 0, count = count_taken();

	if (is_stand_in(*pointer))
		return true;
	while (number < count &&
	       (calls[number].real != *pointer || calls[number].handler != handler))
		number++;
	if (number == count) {
		number = num_taken++;
		if (number >= NUM_STAND_INS)
			return false;
		calls[number].handler = handler;
		calls[number].real = *pointer;
	}
	*pointer = stand_ins[number];
	return true;
}
