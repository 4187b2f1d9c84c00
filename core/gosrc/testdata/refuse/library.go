package p

import "slices"

func Entry(words []string) {
	slices.Reverse(words) // ERROR stored in memory that Entry gets from Go
}
