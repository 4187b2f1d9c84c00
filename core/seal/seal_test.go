package seal_test

import (
	"fmt"
	"testing"

	"github.com/residua/residua/core/seal"
)

func Example() {
	e := seal.New("ab")
	e.Version(seal.Version{1, 0, 2})
	e.Bool(true)
	e.Text("c")
	e.U64(7)
	fmt.Printf("%x\n", e.Encoded())
	// Output: 6162000001000000020100000001630000000000000007
}

func TestHashText(t *testing.T) {
	const abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	var h seal.Hash
	if err := h.UnmarshalText([]byte(abc)); err != nil || h != seal.Of([]byte("abc")) || h.String() != abc {
		t.Errorf("read %v, %v", h, err)
	}
	for _, bad := range []string{"", abc[2:], abc + "00", "zz" + abc[2:]} {
		if h.UnmarshalText([]byte(bad)) == nil {
			t.Errorf("%q was read as a hash", bad)
		}
	}
}

func ExampleEncoder_Naturals() {
	e := seal.New("first")
	e.Reset("a", 16)
	e.Naturals(1, 128, -1)
	fmt.Printf("%x\n", e.Encoded())
	// Output: 6100018001ffffffff0f
}
