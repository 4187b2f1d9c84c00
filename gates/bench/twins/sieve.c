int64_t Sieve(SLICE(bool, composite)) {
	for (isize i = 0; i < composite_len; i++) composite[i] = false;
	for (isize i = 2; i * i < composite_len; i++)
		if (!composite[i])
			for (isize j = i * i; j < composite_len; j += i) composite[j] = true;
	int64_t count = 0;
	for (isize i = 2; i < composite_len; i++)
		if (!composite[i]) count++;
	return count;
}
