package check

import (
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A stub is a prover that proves nothing, unless it is given a way to.
type stub struct {
	Prover
	Problem
	prove func(g *Goal) logic.Fact
}

func (s *stub) Start(p Problem)                   { s.Problem = p }
func (s *stub) Range(int, mir.Value) linear.Range { return linear.Open() }

func (s *stub) Prove(g *Goal) (e Evidence) {
	if s.prove != nil {
		e.Facts[0] = s.prove(g)
	}
	return e
}

// check runs the checker on a program in text, and leaves all that it has stated in the stub's Problem.
func (s *stub) check(t *testing.T, c *Checker, text string) error {
	t.Helper()
	p, err := mir.Parse([]byte("trap bounds\nfunc \"F\"\n" + text + "return\n"))
	if err == nil {
		err = p.Check()
	}
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	_, err = c.Program(t.Context(), p, false, s)
	return err
}

// edge returns a small number, or one that is near a power of two or its negation, or any at all.
func edge(r *rand.Rand) int64 {
	switch near := r.Int64N(5) - 2; r.IntN(6) {
	case 0:
		return near
	case 1:
		return r.Int64N(140) - 70
	case 2:
		return (1-2*r.Int64N(2))<<[]uint{7, 8, 31, 32, 63}[r.IntN(5)] + near
	case 3:
		return (1-2*r.Int64N(2))<<r.UintN(64) + near
	}
	return int64(r.Uint64()) >> (r.UintN(2) * r.UintN(64))
}

// A writer writes a function of one block, whose parameters are four I64s.
type writer struct {
	strings.Builder
	*rand.Rand
	types []mir.Type
}

func newWriter(seed uint64) *writer {
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 0)), types: []mir.Type{mir.Void, mir.I64, mir.I64, mir.I64, mir.I64}}
	w.WriteString("b0(v1: i64, v2: i64, v3: i64, v4: i64):\n")
	w.emit(mir.I32, "narrow v3")
	w.emit(mir.I32, "narrow v4")
	return w
}

func (w *writer) emit(t mir.Type, format string, args ...any) int {
	fmt.Fprintf(w, "v%d: %v = %s\n", len(w.types), t, fmt.Sprintf(format, args...))
	w.types = append(w.types, t)
	return len(w.types) - 1
}

func (w *writer) constant(t mir.Type, k int64) int { return w.emit(t, "const #%d", t.Wrap(k)) }
func (w *writer) cond() mir.Cond                   { return mir.Cond(w.IntN(int(mir.ULe) + 1)) }

// operand returns a constant, a number of a narrow range, or an earlier value.
func (w *writer) operand(t mir.Type) int {
	v := len(w.types) - 1
	for w.types[v] != t || w.IntN(3) == 0 {
		v = w.IntN(len(w.types))
	}
	switch w.IntN(8) {
	case 0, 1:
		return w.constant(t, edge(w.Rand))
	case 2:
		return w.emit(t, "%v v%d", mir.Ext8S+mir.Op(w.IntN(4)), v)
	}
	return v
}

var (
	unaryOps  = []mir.Op{mir.Neg, mir.Not, mir.Clz, mir.Ctz, mir.PopCount, mir.ByteSwap}
	binaryOps = []mir.Op{
		mir.Add, mir.Sub, mir.Mul, mir.MulHighS, mir.MulHighU, mir.DivS, mir.DivU, mir.RemS, mir.RemU,
		mir.And, mir.Or, mir.Xor, mir.AndNot, mir.Shl, mir.ShrU, mir.ShrS, mir.RotL,
	}
)

func (w *writer) instr(t mir.Type) int {
	x, y := w.operand(t), w.operand(t)
	switch n := w.IntN(32); {
	case n < 3:
		return w.emit(t, "%v v%d", unaryOps[w.IntN(len(unaryOps))], x)
	case n < 6: // It is a minimum or a maximum.
		arms := [2]int{x, y}
		return w.emit(t, "select.%v v%d, v%d, v%d, v%d", w.cond(), x, y, arms[n%2], arms[1-n%2])
	case n < 8:
		arms := [2]int{w.operand(t), w.constant(t, w.Int64N(4)/3)}
		return w.emit(t, "select.%v v%d, v%d, v%d, v%d", w.cond(), x, y, arms[n%2], arms[1-n%2])
	case n == 8:
		return w.emit(t, "mask.%v v%d, v%d", w.cond(), x, y)
	case n == 9:
		return w.emit(mir.I32, "cmp.%v v%d, v%d", w.cond(), x, y)
	case n == 10 && t == mir.I64:
		return w.emit(mir.I32, "narrow v%d", x)
	case n == 10:
		return w.emit(mir.I64, "%v v%d", mir.Ext32S+mir.Op(w.IntN(2)), x)
	case n == 11 && t == mir.I64:
		return w.emit(t, "%v v%d, v%d, v%d", mir.AddCarry+mir.Op(w.IntN(4)), x, y, w.operand(t))
	}
	return w.emit(t, "%v v%d, v%d", binaryOps[w.IntN(len(binaryOps))], x, y)
}

// flag joins some tests into an I32.
func (w *writer) flag(depth int) int {
	switch n := w.IntN(6); {
	case depth > 0 && n < 3:
		return w.emit(mir.I32, "%v v%d, v%d", []mir.Op{mir.And, mir.Or, mir.Xor}[n], w.flag(depth-1), w.flag(depth-1))
	case depth > 0 && n == 3:
		return w.emit(mir.I32, "ext8u v%d", w.emit(mir.I32, "shl v%d, v%d", w.flag(depth-1), w.constant(mir.I32, 8*w.Int64N(2))))
	case n == 4:
		return w.emit(mir.I32, "select.%v v1, v2, v%d, v%d", w.cond(), w.constant(mir.I32, 256*w.Int64N(2)), w.constant(mir.I32, w.Int64N(2)))
	}
	return w.emit(mir.I32, "cmp.%v v%d, v%d", w.cond(), w.operand(mir.I64), w.operand(mir.I64))
}

// quotient multiplies v1 by about the reciprocal of d, in one of the ways in which a division is compiled.
func (w *writer) quotient(d int64) {
	const t = mir.I64
	length := uint(big.NewInt(d - 1).BitLen())
	reciprocal := func(k uint) int {
		m := new(big.Int).Lsh(big.NewInt(1), k)
		m.Div(m, big.NewInt(d)).Add(m, big.NewInt(1+w.Int64N(4)/3)).And(m, new(big.Int).SetUint64(1<<64-1))
		return w.constant(t, int64(m.Uint64()))
	}
	shift := func(o mir.Op, x int, n uint) int { return w.emit(t, "%v v%d, v%d", o, x, w.constant(t, int64(n))) }
	switch n, sign := w.UintN(length), mir.Op(w.IntN(2)); w.IntN(4) {
	case 0:
		shift(mir.ShrU+sign, w.emit(t, "%v v1, v%d", mir.MulHighU-sign, reciprocal(64+n)), n)
	case 1:
		shift(mir.ShrU+sign, w.emit(t, "mul v1, v%d", reciprocal(32+n)), 32+n)
	case 2:
		shift(mir.ShrS, w.emit(t, "add v%d, v1", w.emit(t, "mulhighs v1, v%d", reciprocal(63+length))), length-1)
	case 3:
		high := w.emit(t, "mulhighu v1, v%d", reciprocal(64+length))
		shift(mir.ShrU, w.emit(t, "add v%d, v%d", shift(mir.ShrU, w.emit(t, "sub v1, v%d", high), 1), high), length-1)
	}
}

// A run holds the real result of each instruction for some arguments.
type run struct {
	Problem
	f      *mir.Func
	values []int64
	known  map[linear.Var]*big.Int
}

// execute reports false if a division is not defined, or a check fails.
func (r *run) execute() bool {
	for _, v := range r.f.Blocks[0].Code {
		in, ok := &r.f.Instrs[v], true
		var x [4]int64
		for i, arg := range in.Args {
			x[i] = r.values[arg]
		}
		holds := in.Op.Is(mir.HasCond) && in.Cond.Holds(r.f.Type(in.Args[0]), x[0], x[1])
		switch {
		case in.Op == mir.Const:
			r.values[v] = in.Imm
		case in.Op == mir.Check:
			ok = holds
		case in.Op.Is(mir.HasCond) && holds:
			r.values[v] = map[mir.Op]int64{mir.Cmp: 1, mir.Mask: -1, mir.Select: x[2]}[in.Op]
		case in.Op.Is(mir.HasCond):
			r.values[v] = x[3]
		case len(in.Args) == 3:
			r.values[v], ok = mir.FoldWide(in.Op, x[0], x[1], x[2])
		default:
			r.values[v], ok = mir.Fold(in.Op, in.Type, r.f.Type(in.Args[0]), x[0], x[1])
		}
		if !ok {
			return false
		}
	}
	return true
}

// value returns a variable by its definition or, if it has none, from the run.
func (r *run) value(v linear.Var) *big.Int {
	if x := r.known[v]; x != nil {
		return x
	}
	info := r.Rules().Info(v)
	x := r.eval(info.Def)
	switch info.Kind {
	case logic.Free:
		_, origin, _ := r.Origin(v)
		x.SetInt64(r.values[origin])
	case logic.Reading:
		low := linear.OfWidth(uint(info.Width), info.Signed).Low.Big()
		x.Sub(x, low).Mod(x, linear.Power(uint(info.Width)).Big()).Add(x, low)
	case logic.Product:
		x.Mul(x, r.eval(info.Else))
	case logic.Choice:
		if r.isTrue(r.Rules().Meant(info.Test)) != (info.Test > 0) {
			x = r.eval(info.Else)
		}
	}
	r.known[v] = x
	return x
}

func (r *run) eval(f form) *big.Int {
	x := f.Constant().Big()
	for i := range f.Len() {
		term := big.NewInt(f.At(i).Coef)
		x.Add(x, term.Mul(term, r.value(f.At(i).Var)))
	}
	return x
}

func (r *run) isTrue(c logic.Claim) bool {
	sign := r.eval(c.Form).Sign()
	return sign > 0 || (sign < 0) == c.NonZero
}

// verify compares all that the checker says with the run. It counts the lemmas that applied by their op, and the axioms under Check.
func (r *run) verify(applied map[mir.Op]int) error {
	for v := mir.Value(1); int(v) < len(r.values); v++ {
		if f := r.Signed(0, v); f.Valid() && r.eval(f).Cmp(big.NewInt(r.values[v])) != 0 {
			return fmt.Errorf("v%d is not %s", v, r.Text(f))
		}
	}
	for v := linear.Var(1); int(v) < r.Rules().Vars(); v++ {
		info, x := r.Rules().Info(v), r.value(v)
		if info.Low.Valid() && x.Cmp(info.Low.Big()) < 0 || info.High.Valid() && x.Cmp(info.High.Big()) > 0 || x.Sign() != 0 && x.TrailingZeroBits() < uint(info.Zeros) {
			return fmt.Errorf("%s is %v, but has the range %v and %d low zeros", r.Name(v), x, info.Range, info.Zeros)
		}
		for _, lemma := range r.Lemmas(v) {
			applies := lemma.Then.Valid()
			for _, premise := range lemma.If {
				applies = applies && premise.Valid() && r.isTrue(logic.Claim{Form: premise})
			}
			if !applies {
				continue
			}
			if !r.isTrue(logic.Claim{Form: lemma.Then}) {
				return fmt.Errorf("the lemma %s >= 0 is false", r.Text(lemma.Then))
			}
			_, origin, _ := r.Origin(v)
			applied[r.f.Instrs[origin].Op]++
		}
	}
	for _, f := range r.Axioms() {
		if claim := r.Rules().Claim(f); !r.isTrue(claim) {
			return fmt.Errorf("the axiom %s is false", r.Describe(&Goal{Claim: claim}))
		}
		applied[mir.Check]++
	}
	return nil
}

// compare runs generated functions, and requires that what the checker says of some ops is put to the test.
// write may return a way to choose the first argument.
func compare(t *testing.T, functions uint64, ops []mir.Op, write func(w *writer) (first func() int64)) {
	t.Parallel()
	var c Checker // It is reused, as the compiler reuses it.
	applied := map[mir.Op]int{}
	for seed := range functions {
		w, s := newWriter(seed), new(stub)
		first := write(w)
		if err := s.check(t, &c, w.String()); err != nil && !errors.Is(err, fault.Divisor) {
			t.Fatalf("%v in\n%s", err, w)
		}
		f := s.Program().Funcs[0]
		for range 12 {
			r := run{s.Problem, f, make([]int64, len(f.Instrs)), map[linear.Var]*big.Int{}}
			for v := 1; v <= 4; v++ {
				r.values[v] = edge(w.Rand)
			}
			if first != nil {
				r.values[1] = first()
			}
			if !r.execute() {
				continue
			}
			if err := r.verify(applied); err != nil {
				t.Fatalf("seed %d: %v, with the values %v of\n%s", seed, err, r.values[1:], w)
			}
		}
	}
	for _, o := range ops {
		if applied[o] < 100 {
			t.Errorf("only %d claims about %v were tested", applied[o], o)
		}
	}
}

func TestLemmasAndRanges(t *testing.T) {
	ops := []mir.Op{mir.Ctz, mir.Clz, mir.Select, mir.And, mir.AndNot, mir.Or, mir.Xor, mir.ShrU, mir.ShrS, mir.DivU, mir.RemU, mir.DivS, mir.RemS}
	compare(t, 3000, ops, func(w *writer) func() int64 {
		for range 3 {
			w.instr(mir.I32 + mir.Type(w.IntN(2)))
		}
		return nil
	})
}

// TestProducts multiplies narrow numbers by each other, and by constants that are too large for a size.
func TestProducts(t *testing.T) {
	compare(t, 600, nil, func(w *writer) func() int64 {
		const t = mir.I64
		narrow := func() int { return w.emit(t, "%v v%d", mir.Ext8S+mir.Op(w.IntN(6)), 1+w.IntN(4)) }
		x := narrow()
		w.emit(t, "mul v%d, v%d", narrow(), w.emit(t, "mul v%d, v%d", x, narrow()))
		if w.IntN(2) == 0 { // Its word is wide, and only its reading is narrow.
			sum := w.emit(t, "add v1, v2")
			x = w.emit(t, "add v%d, v%d", x, w.emit(t, "sub v%d, v%d", w.emit(t, "select.lt v1, v2, v%d, v%[1]d", sum), sum))
		}
		w.emit(t, "mul v%d, v%d", x, w.constant(t, (1-2*w.Int64N(2))<<(48+w.UintN(10))+w.Int64N(3)))
		return nil
	})
}

// TestExtremes takes the minimum or maximum of two numbers whose ranges end on either side of zero.
func TestExtremes(t *testing.T) {
	compare(t, 600, []mir.Op{mir.Select}, func(w *writer) func() int64 {
		const t = mir.I64
		var arms [2]int
		for i := range arms {
			arms[i] = w.emit(t, "add v%d, v%d", w.emit(t, "and v%d, v%d", 1+i, w.constant(t, 1<<w.UintN(4)-1)), w.constant(t, w.Int64N(12)-5))
		}
		first := w.IntN(2)
		w.emit(t, "select.%v v%d, v%d, v%d, v%d", w.cond(), arms[0], arms[1], arms[first], arms[1-first])
		return nil
	})
}

func TestRangesAreTight(t *testing.T) {
	const bytes = "b0(v1: i64, v2: i64):\nv3: i64 = ext8u v1\nv4: i64 = ext8s v2\n"
	for code, want := range map[string]linear.Range{
		"v5: i64 = const #9\nv6: i64 = add v3, v5\nv9: i64 = select.ult v6, v5, v6, v5": linear.Between(9, 9),
		"v9: i64 = select.ult v4, v3, v4, v3":                                           linear.Between(0, 255),
		"v5: i64 = mul v3, v4\nv9: i64 = mul v5, v3":                                    linear.Between(-128*255*255, 127*255*255),
		"v5: i64 = const #0x2000000000000\nv9: i64 = mul v3, v5":                        linear.Between(0, 255<<49),
		"v5: i64 = const #0x100000000000000\nv9: i64 = mul v3, v5":                      {High: linear.Of(255).Times(1 << 56)},
		"v5: i64 = const #0x2000000000000\nv9: i64 = mul v1, v5":                        linear.OfWidth(64, true),
	} {
		var s stub
		if err := s.check(t, new(Checker), bytes+code+"\n"); err != nil {
			t.Fatal(err)
		}
		last := s.Program().Funcs[0].Blocks[0].Code
		if got := s.Rules().Range(s.Word(0, last[len(last)-1])); got != want {
			t.Errorf("got %v, want %v, for\n%s", got, want, code)
		}
	}
}

func TestQuotients(t *testing.T) {
	compare(t, 600, []mir.Op{mir.ShrU, mir.ShrS, mir.MulHighU, mir.MulHighS}, func(w *writer) func() int64 {
		d := 3 + w.Int64N(1<<(1+w.UintN(20)))
		w.quotient(d)
		return func() int64 { return edge(w.Rand)/d*d + w.Int64N(3) - 1 }
	})
}

func TestFlags(t *testing.T) {
	compare(t, 600, []mir.Op{mir.Check}, func(w *writer) func() int64 {
		flag, k := w.flag(2), w.constant(mir.I32, w.Int64N(5)/4)
		fmt.Fprintf(w, "check.%v v%d, v%d #0\n", []mir.Cond{mir.Eq, mir.Ne, w.cond()}[w.IntN(3)], flag, k)
		return nil
	})
}

// TestDivisorIsNotProvedByItsRemainder derives y >= 1 from the lemma x%y < y, which is true only after the division.
func TestDivisorIsNotProvedByItsRemainder(t *testing.T) {
	var s stub
	var nonZero logic.Fact
	s.prove = func(g *Goal) logic.Fact {
		r := s.Rules()
		positive := r.Sum(g.Form.Plus(-1), 1, logic.Part{Fact: s.Apply(s.Word(0, g.Value).Var(), 1), Weight: 1})
		nonZero = r.NonZero(g.Form, positive, 0)
		return nonZero
	}
	err := s.check(t, new(Checker), "b0(v1: i64, v2: i64):\nv3: i64 = ext8u v2\nv4: i64 = remu v1, v3\n")
	if nonZero == 0 || !errors.Is(err, fault.Divisor) {
		t.Errorf("with fact %d: got %v, want %v", nonZero, err, fault.Divisor)
	}
}

// TestEntryIsReached claims a contradiction at each join, with no evidence. That would do for one that nothing leads to.
func TestEntryIsReached(t *testing.T) {
	never := logic.Claim{Form: linear.Const(-1)}
	for name, derive := range map[string]func(r *logic.Rules, j logic.JoinID) logic.Fact{
		"Paths": func(r *logic.Rules, j logic.JoinID) logic.Fact { return r.Paths(never, j, logic.Given{}, nil) },
		"Establish": func(r *logic.Rules, j logic.JoinID) logic.Fact {
			defer r.Establish(nil)
			return r.Suppose(never, j)
		},
	} {
		var s stub
		s.prove = func(g *Goal) logic.Fact {
			for j := range logic.JoinID(s.Joins()) {
				if f := derive(s.Rules(), j); s.Rules().Holds(f, g.At, logic.Given{}) {
					return f
				}
			}
			return 0
		}
		if err := s.check(t, new(Checker), "b0(v1: i64, v2: i64):\nv3: i64 = remu v1, v2\n"); !errors.Is(err, fault.Divisor) {
			t.Errorf("by %s: got %v, want %v", name, err, fault.Divisor)
		}
	}
}

func TestOnlyIntegersHaveWords(t *testing.T) {
	var s stub
	if err := s.check(t, new(Checker), "b0:\nv1: ptr = const #0\nv2: i64x2 = const #1\nv3: i32x4 = narrow v2\nv4: f64 = const #1\n"); err != nil {
		t.Fatal(err)
	}
	for v := mir.Value(1); v <= 4; v++ {
		if s.Word(0, v).Valid() || s.Signed(0, v).Valid() {
			t.Errorf("v%d is read as the integer %s", v, s.Text(s.Word(0, v)))
		}
	}
}
