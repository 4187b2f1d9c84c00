package kernels

// EditDistance returns the Levenshtein distance between a and b. It works in
// row, which needs len(b)+1 elements.
func EditDistance(a, b []byte, row []int32) int32 {
	for j := range row {
		row[j] = int32(j)
	}
	for i, x := range a {
		diagonal := row[0]
		row[0] = int32(i + 1)
		for j, y := range b {
			if x != y {
				diagonal++
			}
			best := min(diagonal, row[j]+1, row[j+1]+1)
			diagonal = row[j+1]
			row[j+1] = best
		}
	}
	return row[len(b)]
}
