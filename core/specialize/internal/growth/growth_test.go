package growth_test

import (
	"testing"

	"github.com/residua/residua/core/specialize/internal/growth"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// run adds members with the keys pc and sp until the group wants a key generalized, and returns their number.
func run(g *growth.Group, at func(i int64) (pc, sp int64)) (members int64, mask uint64) {
	for ; members < 5000 && mask == 0; members++ {
		pc, sp := at(members)
		nest := &growth.Nest{Member: g.Add([]*partial.Value{partial.Integer(pc), partial.Integer(sp)}, nil)}
		g.Started++
		nest.Consume(int32(1+pc), true)
		nest.ChargeInstr()
		mask = g.Review()
	}
	return members, mask
}

func newGroup() *growth.Group {
	return &growth.Group{Keys: []partial.Key{{Name: "pc", IsCounter: true}, {Name: "sp"}}, Trips: 64}
}

func TestTheKeyThatGrowsIsGeneralized(t *testing.T) {
	g := newGroup()
	members, mask := run(g, func(i int64) (int64, int64) { return min(i, 2-i%2), i / 2 })
	if members != 3+64+3*3+1 || mask != 0b10 || g.MostVaried().Name != "sp" {
		t.Errorf("after %d members, the mask is %b", members, mask)
	}
}

func TestNewOpcodesAreNeverLimited(t *testing.T) {
	if members, mask := run(newGroup(), func(i int64) (int64, int64) { return i, i }); mask != 0 {
		t.Errorf("after %d members, the mask is %b", members, mask)
	}
}
