//go:build amd64 || arm64

package differential_test

import (
	"bytes"
	"context"
	"testing"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
)

const shortBytes = `package p

import "bytes"

// F compares a and b, counts their common prefix, and then copies a to b[1:].
func F(a, b []byte, times int) (order int, equal bool, common int) {
	order, equal = bytes.Compare(a, b), bytes.Equal(a, b)
	for range times {
		for common < len(a) && common < len(b) && a[common] == b[common] {
			common++
		}
		if len(b) > 0 {
			copy(b[1:], a)
		}
	}
	return
}`

// TestShortBytes tries each length that comparing and copying treat apart, with a difference at each place.
func TestShortBytes(t *testing.T) {
	t.Parallel()
	p, err := gosrc.Compile("bytes.go", []byte(shortBytes), "F")
	if err != nil {
		t.Fatal(err)
	}
	const text = "abcdefghijklmnopqrstuvwxyz0123456789"
	for target := range pipeline.HostTarget() + 1 {
		unit, err := jit.Compile(p, "F", jit.Target(target))
		if err != nil {
			t.Fatal(err)
		}
		defer unit.Close()
		for n := 1; n < len(text); n++ {
			for i := range 3 * (n + 1) {
				at, a, b := i/3, []byte(text[:n]), []byte(text[:n-1+i%3])
				if at < n {
					a[at], a[n-1] = a[at]+byte(0x80*(n%2)+1), a[n-1]-2 // A later difference points the other way.
				}
				order, common, copied := bytes.Compare(a, b), min(at, n, len(b)), bytes.Clone(b)
				copy(copied[min(1, len(b)):], a)
				got, err := unit.Call(context.Background(), a, b, 1)
				if err != nil || got[0] != order || got[1] != (order == 0) || got[2] != common || !bytes.Equal(b, copied) {
					t.Fatalf("on %v, %q differing at %d: got %v, %q and %v, want order %d, %d in common and %q", target, a, at, got, b, err, order, common, copied)
				}
			}
		}
	}
}
