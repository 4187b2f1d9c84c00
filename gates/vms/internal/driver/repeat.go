package driver

import (
	"fmt"
	"strings"
)

// CutRuns splits the source of a guest that is run many times over, whose first line is "runs N".
func CutRuns(source string) (runs int, program string, err error) {
	header, program, _ := strings.Cut(source, "\n")
	if _, err := fmt.Sscanf(header, "runs %d", &runs); err != nil {
		return 0, "", fmt.Errorf("the first line is %q, not \"runs N\": %w", header, err)
	}
	return runs, strings.TrimSpace(program), nil
}

// A Digest sums up a sequence of results, in order, at little cost for each.
type Digest uint64

// Add takes in the next result.
func (d *Digest) Add(n int) { *d = (*d ^ Digest(n)) * 0x100000001b3 }

// AddText takes in a result that is a string.
func (d *Digest) AddText(s string) {
	d.Add(len(s))
	for i := range len(s) {
		d.Add(int(s[i]))
	}
}
