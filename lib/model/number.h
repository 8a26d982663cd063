/* SPDX-License-Identifier: MIT */
/*
 * Numbers as Vela or a spreadsheet writes them. 16.725 may be a fraction or sixteen
 * thousand, so it is read only if other numbers of its table show what the mark means.
 */
#ifndef LIB_MODEL_NUMBER_H
#define LIB_MODEL_NUMBER_H

/* What a table's numbers have shown so far: a bit for the point and one for the comma. */
struct number_style {
	unsigned int decimal_marks, group_marks;
};

enum number_result {
	NUMBER_READ,
	NUMBER_AMBIGUOUS,
	NUMBER_INVALID
};

/* Text that is no number is ignored. */
void number_observe(struct number_style *style, const char *text);
enum number_result number_parse(const struct number_style *style, const char *text, double *number);

#endif /* LIB_MODEL_NUMBER_H */
