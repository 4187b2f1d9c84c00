package lir

import "testing"

func TestPoolSharesEqualConstants(t *testing.T) {
	var p Pool
	narrow, wide := Constant{Size: 4, Bytes: [64]byte{1}}, Constant{Size: 8, Bytes: [64]byte{1}}
	if got := [...]int32{p.Add(narrow), p.Add(wide), p.Add(narrow)}; got != [...]int32{0, 1, 0} {
		t.Errorf("got numbers %v", got)
	}
	p.Reset()
	if p.Add(wide) != 0 || len(p.List) != 1 {
		t.Errorf("after a reset the pool holds %v", p.List)
	}
}
