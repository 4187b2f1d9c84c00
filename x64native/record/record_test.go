package record_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/record"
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
