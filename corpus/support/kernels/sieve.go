package kernels

// Sieve counts the primes below len(composite), marking the composite numbers.
func Sieve(composite []bool) int {
	for i := range composite {
		composite[i] = false
	}
	for i := 2; i*i < len(composite); i++ {
		if !composite[i] {
			for j := i * i; j < len(composite); j += i {
				composite[j] = true
			}
		}
	}
	count := 0
	for i := 2; i < len(composite); i++ {
		if !composite[i] {
			count++
		}
	}
	return count
}
