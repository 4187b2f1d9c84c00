package differential

import (
	"embed"
	"fmt"
	"io/fs"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/corpus/support/gen"
)

// StatedRows are the rows on which languages and processors differ most. Their
// results are written out, so that they hold op.Eval to account too.
func StatedRows() (rows []Row) {
	for _, k := range []op.Kind{op.F32, op.F64} {
		zero, minusZero, one, nan := k.FloatBits(0), k.FloatBits(math.Copysign(0, -1)), k.FloatBits(1), k.CanonicalNaN()
		add := func(o op.Op, x, y, want uint64, fault op.Fault) { rows = append(rows, Row{o, k, k, x, y, want, fault}) }
		for _, o := range []op.Op{op.DivChecked, op.RemChecked} {
			add(o, one, zero, 0, 18)
			add(o, one, minusZero, 0, 18)
			add(o, one, nan, nan, op.NoFault)
		}
		add(op.Div, one, minusZero, k.FloatBits(math.Inf(-1)), op.NoFault)
		add(op.Signum, zero, 0, one, op.NoFault)
		add(op.Signum, minusZero, 0, k.FloatBits(-1), op.NoFault)
		add(op.Signum, nan, 0, nan, op.NoFault)
		add(op.Truth, zero, 0, 0, op.NoFault)
		add(op.Truth, minusZero, 0, 1, op.NoFault)
		add(op.Truth, nan, 0, 1, op.NoFault)
		rows = append(rows,
			Row{Op: op.ConvertSat, Kind: k, Other: op.I64, X: k.FloatBits(1e30), Want: math.MaxInt64},
			Row{Op: op.ConvertSat, Kind: k, Other: op.I64, X: k.FloatBits(-1e30), Want: 1 << 63},
			Row{Op: op.ConvertSat, Kind: k, Other: op.I64, X: nan, Want: 0})
	}
	for k := op.I8; k <= op.I64; k++ {
		least, _ := k.Limits()
		rows = append(rows, Row{op.Div, k, k, least, math.MaxUint64, least, op.NoFault}, Row{op.Rem, k, k, least, math.MaxUint64, 0, op.NoFault},
			Row{op.DivChecked, k, k, least, math.MaxUint64, 0, op.Overflow})
	}
	for k := op.U8; k <= op.U64; k++ { // The square of the greatest u32 has the top bit of a word.
		_, greatest := k.Limits()
		rows = append(rows, Row{op.MulSat, k, k, greatest, greatest, greatest, op.NoFault}, Row{op.MulChecked, k, k, greatest, greatest, 0, op.Overflow})
	}
	return rows
}

//go:embed testdata/*.core
var scripts embed.FS

// Script is a program of structural ops, with lines such as
//
//	// run 1 2 => 3 4
//	// run 7 0 => bounds
//
// that give the words of calls of its first function, and of their results or their trap.
type Script struct {
	Name    string
	Program *core.Program
	text    string
}

// Scripts returns the rows of the matrix for the structural ops.
func Scripts() (all []Script, err error) {
	names, _ := fs.Glob(scripts, "testdata/*.core") // The pattern is valid.
	for _, name := range names {
		text, _ := scripts.ReadFile(name) // Glob has just found it.
		p, err := core.Parse(name, text)
		if err != nil {
			return nil, err
		}
		all = append(all, Script{name, p, string(text)})
	}
	return all, nil
}

var runLine = regexp.MustCompile(`(?m)^// run (.*) => (.*)$`)

// Check makes the script's calls on every engine.
func (s Script) Check(compile func(*core.Program) ([]Engine, error)) error {
	engines, err := compile(s.Program)
	if err != nil {
		return err
	}
	runs := runLine.FindAllStringSubmatch(s.text, -1)
	if len(runs) == 0 {
		return fmt.Errorf("%s has no runs", s.Name)
	}
	for _, run := range runs {
		test := gen.Case{Program: s.Program}
		for field := range strings.FieldsSeq(run[1]) {
			n, err := strconv.ParseInt(field, 0, 64)
			if err != nil {
				return err
			}
			test.Args = append(test.Args, gen.Arg{Bits: uint64(n)})
		}
		for _, e := range engines {
			o, err := observe(test, e)
			if got := o.summary(); err != nil || got != run[2] {
				return fmt.Errorf("%s: %s: %s gives %s, %v", s.Name, run[0], e.Name, got, err)
			}
		}
	}
	return nil
}

func (o outcome) summary() string {
	if o.Fault != op.NoFault {
		return o.Fault.String()
	}
	var words []string
	for _, word := range o.Results {
		words = append(words, strconv.FormatInt(int64(word), 10))
	}
	return strings.Join(words, " ")
}
