package record_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/support/record"
)

type sample struct {
	Version seal.Version
	Done    bool
	Words   []uint64
	Hash    seal.Hash
}

func (s *sample) fields(f *record.Fields) {
	record.Version(f, "version", &s.Version)
	record.Bool(f, "done", &s.Done)
	f.In("result", func(f *record.Fields) { record.List(f, "words", &s.Words, record.U64) })
	record.Hash(f, "hash", &s.Hash)
}

func ExampleCompare() {
	a, b := &sample{Words: []uint64{1, 2}}, &sample{Words: []uint64{1, 3}}
	fmt.Println(record.Compare(a.fields, b.fields))
	// Output: evidence does not match: result.words[1] is 0x2, not 0x3
}

func TestDecodeTakesOnlyCanonicalBytes(t *testing.T) {
	want := sample{seal.Version{1, 2, 3}, true, []uint64{7, 1 << 63}, seal.Of(nil)}
	data := record.Encode(want.fields)
	var got sample
	if err := record.Decode(data, got.fields); err != nil || !cmp.Equal(got, want) {
		t.Fatalf("decoded %+v, %v", got, err)
	}
	changed := func(at int, to byte) []byte { return slices.Concat(data[:at], []byte{to}, data[at+1:]) }
	bad := [][]byte{append(slices.Clone(data), 0), changed(6, 2), changed(7, 0xff)}
	for n := range data {
		bad = append(bad, data[:n])
	}
	for _, data := range bad {
		if err := record.Decode(data, got.fields); !errors.Is(err, failure.MalformedRecord) {
			t.Errorf("%x gave %v", data, err)
		}
	}
}

func TestCountRefusesWhatDoesNotFit(t *testing.T) {
	if _, err := record.Count("cases", -1); !errors.Is(err, failure.MetricOverflow) {
		t.Errorf("got %v", err)
	}
}

func TestDigestLeavesOutOnlyItsOwnSeal(t *testing.T) {
	var own, inner seal.Hash
	layout := func(f *record.Fields) {
		f.In("part", func(f *record.Fields) { record.Seal(f, "seal", &inner) })
		record.Seal(f, "seal", &own)
	}
	digest, encoded := record.Digest("test", layout), record.Encode(layout)
	own[0] = 1
	if record.Digest("test", layout) != digest || slices.Equal(record.Encode(layout), encoded) {
		t.Error("a record's own seal must be encoded, and not hashed")
	}
	inner[0] = 1
	if record.Digest("test", layout) == digest {
		t.Error("the seal of a part is not hashed")
	}
}
