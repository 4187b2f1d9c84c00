package order

// Equal integers or strings are alike, so every way of sorting them gives Go's result. Zeros and NaNs are not.
type IntegersOrStrings interface {
	~string | ~uintptr | ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

func Sort[E IntegersOrStrings](s []E) { quicksort(s, len(s)*len(s)) }

// quicksort halves its budget at each level, and gives up on its pivots when that is spent.
func quicksort[E IntegersOrStrings](s []E, budget int) {
	for ; len(s) > 12; budget >>= 1 {
		if budget == 0 {
			heapsort(s)
			return
		}
		a, b, c := s[len(s)/4], s[len(s)/2], s[len(s)-1-len(s)/4]
		pivot, i, j := max(min(a, b), min(max(a, b), c)), 0, len(s)-1
		for i <= j {
			for s[i] < pivot {
				i++
			}
			for s[j] > pivot {
				j--
			}
			if i <= j {
				s[i], s[j] = s[j], s[i]
				i, j = i+1, j-1
			}
		}
		quicksort(s[:j+1], budget>>1)
		s = s[i:]
	}
	for i, next := range s {
		for ; i > 0 && s[i-1] > next; i-- {
			s[i] = s[i-1]
		}
		s[i] = next
	}
}

func heapsort[E IntegersOrStrings](s []E) {
	for root, end := len(s)/2, len(s); end > 1; {
		if root > 0 {
			root--
		} else {
			end--
			s[0], s[end] = s[end], s[0]
		}
		for parent, child := root, 2*root+1; child < end; parent, child = child, 2*child+1 {
			if child+1 < end && s[child+1] > s[child] {
				child++
			}
			if s[parent] >= s[child] {
				break
			}
			s[parent], s[child] = s[child], s[parent]
		}
	}
}
