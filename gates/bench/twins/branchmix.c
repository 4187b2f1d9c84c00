double BranchMix(SLICE(const double, x), int64_t reps) {
	int64_t state = 0;
	double sum = 0;
	for (int64_t r = 0; r < reps; r++) {
		for (isize i = 0; i < x_len; i++) {
			state += 17;
			if (state >= 97) state -= 97;
			if (state < 48) sum += x[i];
			else sum -= x[i];
		}
	}
	return sum;
}
