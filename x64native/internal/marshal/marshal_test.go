//go:build amd64 || arm64

package marshal

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

func TestConvertIsExact(t *testing.T) {
	for _, c := range []struct {
		from, to op.Kind
		bits     uint64
		exact    bool
	}{
		{op.I64, op.U8, 255, true},
		{op.I64, op.U8, 256, false},
		{op.I64, op.U64, math.MaxUint64, false},
		{op.U64, op.I64, 1 << 63, false},
		{op.I64, op.F64, math.MaxInt64, false},
		{op.I64, op.F64, 1 << 63, true},
		{op.U64, op.F32, 1<<24 + 1, false},
		{op.F64, op.I64, math.Float64bits(1 << 63), false},
		{op.F64, op.U64, math.Float64bits(1 << 63), true},
		{op.F64, op.I8, math.Float64bits(math.Copysign(0, -1)), true},
		{op.F64, op.I8, math.Float64bits(math.NaN()), false},
		{op.F64, op.F32, math.Float64bits(math.NaN()), true},
		{op.F64, op.F32, math.Float64bits(1e300), false},
		{op.F64, op.F32, math.Float64bits(math.Inf(1)), true},
		{op.Bool, op.I8, 1, false},
	} {
		if _, exact := Convert(c.from, c.to, c.bits); exact != c.exact {
			t.Errorf("%+v: got %t", c, exact)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	record := core.RecordOf("r", core.Field{Name: "x", Type: core.I16}, core.Field{Name: "X", Type: core.F32}, core.Field{Name: "a b", Type: core.String})
	type own struct {
		A int16
		B float32
		C string
	}
	for _, c := range []struct {
		typ   *core.Type
		value any
	}{
		{core.I8, int8(-128)},
		{core.Uintptr, uintptr(math.MaxUint64)},
		{core.ArrayOf(2, core.I32), [2]int32{-1, math.MaxInt32}},
		{core.SpanOf(core.SliceOf(core.Bool)), [][]bool{{true}, nil, {}}},
		{record, own{-2, 0.5, "c"}},
		{core.RefTo(core.ArrayOf(1, record)), &[1]own{{1, 2, "3"}}},
	} {
		var realm Realm
		var scope Scope
		words := make([]uint64, c.typ.NumWords())
		if err := realm.Encode(&scope, c.value, c.typ, words); err != nil {
			t.Fatal(err)
		}
		if got, err := realm.Decode(&scope, c.typ, words); err != nil || !cmp.Equal(got, c.value) {
			t.Errorf("%#v came back as %#v, %v", c.value, got, err)
		}
	}
	const want = `struct { X int16 "json:\"x\""; X_ float32 "json:\"X\""; F2 string "json:\"a b\"" }`
	if g, err := GoType(record); err != nil || g.String() != want {
		t.Errorf("the record's Go type is %v, %v", g, err)
	}
}

func TestLayoutsThatDiffer(t *testing.T) {
	for _, c := range []struct {
		typ   *core.Type
		value any
		want  string
	}{
		{core.SliceOf(core.U8), "read-only", "cannot use string as []u8"},
		{core.String, []byte{}, "cannot use []uint8 as string"},
		{core.SliceOf(core.SpanOf(core.F64)), [][]float64{}, "a span has no capacity"},
		{core.SliceOf(core.Error), []error{}, "an error cannot lie behind a pointer"},
		{core.RefTo(core.ArrayOf(2, core.I8)), &[3]int8{}, "cannot use *[3]int8"},
		{core.SliceOf(core.TupleOf(core.I8, core.I32)), []struct{ A, B int8 }{}, "at [].B, cannot use int8 as i32"},
	} {
		if _, bad := new(Realm).Match(Part{Core: c.typ, Go: reflect.TypeOf(c.value)}); bad == nil || !strings.Contains(bad.Error(), c.want) {
			t.Errorf("%T as %v: got %v, want %q", c.value, c.typ, bad, c.want)
		}
	}
}

func TestSweepErrors(t *testing.T) {
	var scope Scope
	realm := new(Realm)
	dropped, kept := realm.number(&scope, &Sentinel{Name: "dropped"}), realm.number(&scope, &Sentinel{Name: "kept"})
	scope.SweepErrors([]uint64{14}, []uint64{61, kept << 32})
	if len(scope.kept.errors) != 1 || realm.errorOf(&scope, kept).(*Sentinel).Name != "kept" || dropped == kept {
		t.Errorf("the sweep left the errors %v", scope.kept.errors)
	}
}
