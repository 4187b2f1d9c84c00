// Package queries, for the benchmark, holds the inner loops of a columnar query engine.
//
// Each is made with the builder as such an engine would make it, and has a twin of the same name and
// shape in twins.c. A loop takes columns and constants, returns an int64, and does the same work each time that it is called.
package queries

import (
	_ "embed"
	"math/rand/v2"
	"reflect"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/op"
)

// Twins is the C source of all the loops.
//
//go:embed twins.c
var Twins string

// A short column fits the second-level cache. A loop that may branch on its data gets long ones,
// as a branch predictor learns a short one by heart. So does a loop over bitmaps alone.
const shortColumn, longColumn = 1 << 15, 1 << 18

// A Query is one loop.
type Query struct {
	Name string
	// HeldOut reports that the compiler is not tuned to the loop, which so shows whether its gains carry over.
	HeldOut bool

	body func(*plan) build.Value
	long bool
}

// All lists the loops. Every third one is held out, so add new ones at the end.
func All() []Query {
	list := []Query{
		{Name: "q6", body: q6},
		{Name: "q6_checked", body: q6Checked, long: true},
		{Name: "q6_float", body: q6Float, long: true},
		{Name: "q1", body: q1},
		{Name: "decimal_add", body: decimalAdd},
		{Name: "decimal_rescale", body: decimalRescale},
		{Name: "decimal_multiply", body: decimalMultiply},
		{Name: "select_rows", body: selectRows, long: true},
		{Name: "refine_rows", body: refineRows},
		{Name: "sum_selected", body: sumSelected},
		{Name: "validity_word", body: validityWord},
		{Name: "sum_valid", body: sumValid, long: true},
		{Name: "and_bitmaps", body: andBitmaps, long: true},
		{Name: "hash_keys", body: hashKeys},
		{Name: "join_build", body: joinBuild},
		{Name: "join_probe", body: joinProbe, long: true},
		{Name: "string_equal", body: stringEqual, long: true},
		{Name: "string_prefix", body: stringPrefix, long: true},
		{Name: "string_contains", body: stringContains, long: true},
		{Name: "in_list", body: inList},
		{Name: "value_range", body: valueRange},
		{Name: "running_sum", body: runningSum},
		{Name: "project_four", body: projectFour},
		{Name: "dictionary", body: dictionary},
		{Name: "merge_join", body: mergeJoin, long: true},
		{Name: "group_count", body: groupCount},
		{Name: "case_when", body: caseWhen, long: true},
	}
	for i := range list {
		list[i].HeldOut = i%3 == 2
	}
	return list
}

// Build returns a program whose one function has the query's name, and fresh arguments for it, the same on every call.
func (q Query) Build() (*core.Program, []any, error) {
	b := build.New()
	p := &plan{Func: b.Func(q.Name, core.I64), random: rand.New(rand.NewPCG(1, 2)), rows: shortColumn}
	if q.long {
		p.rows = longColumn
	}
	p.Return(q.body(p))
	prog, err := b.Program()
	return prog, p.args, err
}

// A plan builds a function, and gathers an argument for each parameter.
type plan struct {
	*build.Func
	random *rand.Rand
	args   []any
	rows   int
}

type number interface {
	uint8 | int32 | int64 | uint64 | float64
}

func typeOf[T number]() *core.Type {
	return map[reflect.Kind]*core.Type{
		reflect.Uint8: core.U8, reflect.Int32: core.I32, reflect.Int64: core.I64, reflect.Uint64: core.U64, reflect.Float64: core.F64,
	}[reflect.TypeFor[T]().Kind()]
}

func constant[T number](p *plan, name string, value T) build.Value {
	p.args = append(p.args, value)
	return p.Param(name, typeOf[T]())
}

func column[T number](p *plan, name string, values []T) build.Value {
	p.args = append(p.args, values)
	return p.Param(name, core.SpanOf(typeOf[T]()))
}

func output[T number](p *plan, name string, length int) build.Value {
	p.args = append(p.args, make([]T, length))
	return p.Param(name, core.ViewOf(op.Span, typeOf[T](), true))
}

// uniform declares a column of whole numbers from 0 up to limit.
func uniform[T number](p *plan, name string, limit int64) build.Value {
	values := make([]T, p.rows)
	for i := range values {
		values[i] = T(p.random.Int64N(limit))
	}
	return column(p, name, values)
}

// ascending declares a column of about half of the numbers from 0 up to rows, in order.
func (p *plan) ascending(name string) build.Value {
	var values []int32
	for i := range int32(p.rows) {
		if p.random.IntN(2) == 0 {
			values = append(values, i)
		}
	}
	return column(p, name, values)
}

// bitmap declares a column with a bit for each row, three quarters of which are set.
func (p *plan) bitmap(name string) build.Value {
	words := make([]uint64, p.rows/64)
	for i := range words {
		words[i] = p.random.Uint64() | p.random.Uint64()
	}
	return column(p, name, words)
}

// total returns the sum of what body adds for each row of a column.
func (p *plan) total(over build.Value, body func(i build.Value, add func(build.Value))) build.Value {
	sum := p.Var("sum", p.i64(0))
	p.Range(p.Len(over), func(i build.Value) {
		body(i, func(x build.Value) { p.Set(sum, p.Add(p.Get(sum), p.Convert(core.I64, x))) })
	})
	return p.Get(sum)
}

// project sets each element of out.
func (p *plan) project(out build.Value, value func(i build.Value) build.Value) build.Value {
	p.Range(p.Len(out), func(i build.Value) { p.StoreAt(out, i, value(i)) })
	return p.i64(0)
}

// addTo adds x to an element.
func (p *plan) addTo(view, i, x build.Value) { p.StoreAt(view, i, p.Add(p.LoadAt(view, i), x)) }

// indexAt loads an element as an index.
func (p *plan) indexAt(view, i build.Value) build.Value {
	return p.Convert(core.Int, p.LoadAt(view, i))
}

func (p *plan) step(i build.Var) { p.Set(i, p.Add(p.Get(i), p.Int(1))) }

func (p *plan) i32(n int64) build.Value  { return p.IntOf(core.I32, n) }
func (p *plan) i64(n int64) build.Value  { return p.IntOf(core.I64, n) }
func (p *plan) u64(n uint64) build.Value { return p.Const(core.U64, n) }
