package spare

import (
	"runtime"
	"testing"
)

func TestOnlyASmallItemOutlastsCollections(t *testing.T) {
	for size, outlasts := range map[int]bool{small: true, small + 1: false} {
		var p Pool[[64]byte]
		first, second := p.Get(size), p.Get(size)
		if first == second {
			t.Fatalf("size %d: one item was handed out twice", size)
		}
		p.Put(first, size)
		p.Put(second, size)
		runtime.GC()
		runtime.GC()
		if got := p.Get(size) == first; got != outlasts {
			t.Errorf("size %d: the first item came back: %v", size, got)
		}
		if p.Get(size) == second {
			t.Errorf("size %d: the second item was held too", size)
		}
	}
}

func TestLargeWorkLeavesTheHeldItemAlone(t *testing.T) {
	var p Pool[[64]byte]
	held := p.Get(1)
	p.Put(held, 1)
	if p.Get(small+1) == held {
		t.Error("a large program got the item that is held for good")
	}
}
