// SPDX-License-Identifier: MIT
/* Usage: slowest_layers RECORDING [MODEL]. Prints each model's five slowest layers. */
#include <ctype.h>
#include <ethosu-profile.h>
#include <inttypes.h>

#define NUM_SLOWEST 5

/* Names come from the model, and could hold a terminal's control codes. */
static void print_text(const char *text)
{
	for (; *text; text++)
		putchar(isprint((unsigned char)*text) ? *text : '?');
}

static void print_layer(const struct ethosu_mon_layer *layer)
{
	const char *name = ethosu_mon_layer_get_name(layer);
	double share, cycles;
	int uncertain = ethosu_mon_layer_get_metric(layer, "share", &share, NULL);

	if (uncertain < 0 || ethosu_mon_layer_get_metric(layer, "cycles", &cycles, NULL) < 0)
		return;
	printf("%c%5.1f%% %9.0f cycles  #%zu ", uncertain ? '~' : ' ', 100 * share, cycles,
	       ethosu_mon_layer_get_index(layer));
	print_text(ethosu_mon_layer_get_operator(layer));
	putchar(' ');
	print_text(name ? name : "");
	putchar('\n');
}

static void print_profile(const struct ethosu_mon_profile *profile)
{
	const char *model = ethosu_mon_profile_get_model_name(profile);

	print_text(model ? model : "An unnamed model");
	printf(": %" PRIu64 " frames\n", ethosu_mon_profile_get_num_frames(profile));
	if (!ethosu_mon_profile_get_slowest_layer(profile, 0))
		puts("Its layers are not known, or there are too few samples to rank them.");

	for (size_t rank = 0; rank < NUM_SLOWEST; rank++) {
		const struct ethosu_mon_layer *layer = ethosu_mon_profile_get_slowest_layer(profile,
											    rank);

		if (layer)
			print_layer(layer);
	}
	for (size_t i = 0; i < ethosu_mon_profile_get_num_advice(profile); i++) {
		print_text(ethosu_mon_advice_get_text(ethosu_mon_profile_get_advice(profile, i)));
		putchar('\n');
	}
}

int main(int argc, char **argv)
{
	struct ethosu_mon_recording *recording;
	struct ethosu_mon_error error;

	if (argc < 2 || argc > 3) {
		fputs("usage: slowest_layers RECORDING [MODEL]\n", stderr);
		return 2;
	}
	if (ethosu_mon_recording_open(argv[1], argv[2], &recording, &error)) {
		fprintf(stderr, "%s\n", error.message);
		return 1;
	}

	if (!ethosu_mon_recording_is_complete(recording))
		puts("The recording is incomplete.");
	for (size_t i = 0; i < ethosu_mon_recording_get_num_profiles(recording); i++)
		print_profile(ethosu_mon_recording_get_profile(recording, i));
	ethosu_mon_recording_close(recording);
	return 0;
}
