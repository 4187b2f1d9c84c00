//go:build amd64 || arm64

package suite_test

import (
	"errors"
	"fmt"
	"log"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/suite"
)

func inputHash(t *core.Type, value any) seal.Hash {
	v, err := suite.ValueOf(t, value)
	if err != nil {
		log.Fatal(err)
	}
	h, err := suite.General(1).InputHash(0, suite.Case{Args: []suite.Value{v}})
	if err != nil {
		log.Fatal(err)
	}
	return h
}

func ExampleValueOf() {
	words := core.SliceOf(core.String)
	fmt.Println(inputHash(words, []string{"a", "b"}) == inputHash(words, []string{"x", "a", "b"}[1:]))
	// Output: true
}

func TestDifferentContentsHaveDifferentHashes(t *testing.T) {
	seen := map[seal.Hash]any{}
	for _, rows := range [][][]int16{nil, {}, {nil}, {{}}, {{0}}, {{-1}}, {{1}, {2}}, {{1, 2}}, {{1, 2}, {}}} {
		h := inputHash(core.SliceOf(core.SliceOf(core.I16)), rows)
		if other, taken := seen[h]; taken {
			t.Errorf("%#v has the hash of %#v", rows, other)
		}
		seen[h] = rows
	}
}

func TestNestingIsLimited(t *testing.T) {
	type node struct{ Next *node }
	record, define := core.DeclareRecord("node")
	define(core.Field{Name: "Next", Type: core.RefTo(record)})
	var list *node
	for length := 1; length <= suite.MaxDepth+1; length++ {
		list = (&node{list})
		if length < suite.MaxDepth {
			continue
		}
		if _, err := suite.ValueOf(core.RefTo(record), list); errors.Is(err, failure.LimitExceeded) != (length > suite.MaxDepth) {
			t.Errorf("a list of %d gave %v", length, err)
		}
	}
	list.Next = list
	if _, err := suite.ValueOf(core.RefTo(record), list); !errors.Is(err, failure.LimitExceeded) {
		t.Errorf("a cycle gave %v", err)
	}
}
