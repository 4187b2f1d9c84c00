//go:build amd64 || arm64

package differential

import (
	"flag"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/residua/residua/core/op"
)

var rowLimit = flag.Int("rows", 10, "how many edge values to try for each op and kind")

func TestMatrix(t *testing.T) {
	t.Parallel()
	var covered [op.Count]bool
	for o := range op.ScalarOps {
		rows := EdgeRows(o, *rowLimit)
		covered[o] = len(rows) > 0
		for some := range slices.Chunk(rows, 100) {
			if err := CheckRows(some, Engines); err != nil {
				t.Error(err)
			}
		}
	}
	if err := CheckRows(StatedRows(), Engines); err != nil {
		t.Error(err)
	}
	scripts, err := Scripts()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range scripts {
		if err := s.Check(Engines); err != nil {
			t.Error(err)
		}
		for _, f := range s.Program.Funcs {
			for _, b := range f.Blocks {
				for _, in := range b.Instrs {
					covered[in.Op] = true
				}
			}
		}
	}
	for o := op.Op(1); o.Valid(); o++ {
		if !covered[o] {
			t.Errorf("%v has no row", o)
		}
	}
}

// wasmOps gives the op that has the meaning of each WebAssembly instruction.
// An extension is a conversion from the narrow kind, and eqz a comparison with zero.
var wasmOps = map[string]Row{
	"i64.add": {Op: op.Add}, "i64.sub": {Op: op.Sub}, "i64.mul": {Op: op.Mul},
	"i64.div_s": {Op: op.DivChecked}, "i64.div_u": {Op: op.Div, Kind: op.U64}, "i64.rem_s": {Op: op.Rem}, "i64.rem_u": {Op: op.Rem, Kind: op.U64},
	"i64.and": {Op: op.And}, "i64.or": {Op: op.Or}, "i64.xor": {Op: op.Xor},
	"i64.shl": {Op: op.Shl}, "i64.shr_s": {Op: op.Shr}, "i64.shr_u": {Op: op.Shr, Kind: op.U64}, "i64.rotl": {Op: op.RotL}, "i64.rotr": {Op: op.RotR},
	"i64.clz": {Op: op.Clz}, "i64.ctz": {Op: op.Ctz}, "i64.popcnt": {Op: op.PopCount},
	"i64.eqz": {Op: op.Eq}, "i64.eq": {Op: op.Eq}, "i64.ne": {Op: op.Ne},
	"i64.lt_s": {Op: op.Lt}, "i64.le_s": {Op: op.Le}, "i64.gt_s": {Op: op.Gt}, "i64.ge_s": {Op: op.Ge},
	"i64.lt_u": {Op: op.Lt, Kind: op.U64}, "i64.le_u": {Op: op.Le, Kind: op.U64}, "i64.gt_u": {Op: op.Gt, Kind: op.U64}, "i64.ge_u": {Op: op.Ge, Kind: op.U64},
	"i64.extend8_s": {Op: op.Convert, Kind: op.I8}, "i64.extend16_s": {Op: op.Convert, Kind: op.I16}, "i64.extend32_s": {Op: op.Convert, Kind: op.I32},
	"f64.add": {Op: op.Add}, "f64.sub": {Op: op.Sub}, "f64.mul": {Op: op.Mul}, "f64.div": {Op: op.Div},
	"f64.min": {Op: op.Min}, "f64.max": {Op: op.Max}, "f64.sqrt": {Op: op.Sqrt},
	"f64.floor": {Op: op.Floor}, "f64.ceil": {Op: op.Ceil}, "f64.trunc": {Op: op.Trunc}, "f64.nearest": {Op: op.Nearest},
	"f64.eq": {Op: op.Eq}, "f64.ne": {Op: op.Ne}, "f64.lt": {Op: op.Lt}, "f64.le": {Op: op.Le}, "f64.gt": {Op: op.Gt}, "f64.ge": {Op: op.Ge},
}

func wasmRow(t *testing.T, line string) Row {
	fields := strings.Fields(line)
	r, known := wasmOps[fields[0]]
	if !known {
		t.Fatalf("no op stands for %s", fields[0])
	}
	if strings.HasPrefix(fields[0], "f64") {
		r.Kind = op.F64
	} else if r.Kind == op.Invalid {
		r.Kind = op.I64
	}
	r.Other = r.Kind
	if r.Op == op.Convert {
		r.Other = op.I64
	}
	hex := func(s string) uint64 {
		n, err := strconv.ParseUint(s, 16, 64)
		if err != nil && s != "-" {
			t.Fatal(err)
		}
		return n
	}
	r.X, r.Y = r.Kind.Wrap(hex(fields[1])), hex(fields[2])
	switch {
	case fields[3] == "nan":
		r.Want = op.F64.CanonicalNaN()
	case fields[3] == "trap" && r.Y == 0:
		r.Fault = op.DivideByZero
	case fields[3] == "trap":
		r.Fault = op.Overflow
	default:
		r.Want = hex(fields[3])
	}
	return r
}

func TestWebAssemblyAssertions(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("../../../shared/data/wasm-ops.tsv")
	if err != nil {
		t.Skip("the WebAssembly assertions are not beside the checkout")
	}
	var rows []Row
	for line := range strings.Lines(string(data)) {
		rows = append(rows, wasmRow(t, line))
	}
	for some := range slices.Chunk(rows, 100) {
		if err := CheckRows(some, Engines); err != nil {
			t.Error(err)
		}
	}
	t.Logf("%d rows", len(rows))
}
