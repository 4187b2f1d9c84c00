package core

import (
	"cmp"
	"slices"
	"text/scanner"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
)

// resolve turns statements into instructions. It takes blocks in reverse
// postorder, so that each value has its type before it is used.
func (b *body) resolve() {
	for i := range b.blocks {
		for j, edge := range b.blocks[i].end.edges {
			b.f.Blocks[i].End.Edges[j].To = BlockID(b.lookUp(b.labels, edge.to, "block"))
		}
	}
	var flow graph.Graph[BlockID]
	b.f.Flow(&flow)
	for _, i := range flow.Order() {
		b.resolveBlock(i)
	}
	for i := range BlockID(len(b.blocks)) {
		if !flow.Reachable(i) {
			b.resolveBlock(i)
		}
	}
}

func (b *body) resolveBlock(id BlockID) {
	block, syntax := &b.f.Blocks[id], b.blocks[id]
	count := len(syntax.instrs) + syntax.end.literals()
	for i := range syntax.instrs {
		count += syntax.instrs[i].literals()
	}
	block.Instrs = make([]Instr, 0, count)
	for i, name := range syntax.keys {
		block.Keys[i].Value = b.value(name)
	}
	for i := range syntax.instrs {
		b.resolveInstr(block, &syntax.instrs[i])
	}
	b.resolveEnd(block, &syntax.end)
	b.blocks[id] = nil
}

// literals counts the operands that become instructions of their own.
func (s *statement) literals() (n int) {
	for _, operand := range s.operands {
		if operand.kind != scanner.Ident {
			n++
		}
	}
	return n
}

func (b *body) value(name token) Value {
	v := Value(b.lookUp(b.values, name, "value"))
	if b.f.Types[v] == nil {
		b.failf(name, "%v is used here, but is not computed on every path that leads here", name)
	}
	return v
}

// typeOf returns the type of operand i if it is a named value, and else nil.
func (b *body) typeOf(operands []token, i int) *Type {
	if i >= len(operands) || operands[i].kind != scanner.Ident {
		return nil
	}
	return b.f.Types[b.value(operands[i])]
}

// resolveOperands adds an instruction to the block for each literal, of the type that want gives, if it gives one.
func (b *body) resolveOperands(block *Block, pos Pos, operands []token, want func(i int) *Type) (values []Value) {
	for i, operand := range operands {
		if operand.kind == scanner.Ident {
			values = append(values, b.value(operand))
			continue
		}
		in, t := Instr{Op: op.Const, Pos: pos}, want(i)
		if operand.kind == scanner.String {
			in.Op, in.Imm, t = op.Data, uint64(b.stringObject(operand)), String
		} else {
			if t == nil {
				t = literalType(operand.text)
			}
			in.Imm = b.scalar(operand, t)
		}
		in.Results, b.f.Names = []Value{b.f.NewValue(t)}, push(b.f.Names, "")
		block.Instrs, values = append(block.Instrs, in), append(values, in.Results[0])
	}
	return values
}

func among(types []*Type) func(int) *Type {
	return func(i int) *Type {
		if i < len(types) {
			return types[i]
		}
		return nil
	}
}

func paramsOf(f *Func, block BlockID) func(int) *Type {
	return func(i int) *Type {
		if params := f.Blocks[block].Params; i < len(params) {
			return f.Types[params[i]]
		}
		return nil
	}
}

// literalOperand returns the type that a literal takes as operand i, or nil if the instruction does not say.
func (b *body) literalOperand(s *statement, given *Type, i int) *Type {
	switch first, form := b.typeOf(s.operands, 0), s.Op.Info().Form; {
	case form == op.Binary:
		return cmp.Or(first, b.typeOf(s.operands, 1), given)
	case form == op.Comparison:
		return cmp.Or(first, b.typeOf(s.operands, 1))
	case form == op.Wide:
		return U64
	case form == op.Unary, form == op.Shift && i == 0:
		return given
	case s.Op == op.Select && i > 0:
		return cmp.Or(b.typeOf(s.operands, 1), b.typeOf(s.operands, 2), given)
	case s.Op == op.Make && given != nil && i < given.NumFields():
		return given.Field(i).Type
	case s.Op == op.Inject && given != nil && s.Imm < uint64(given.NumFields()):
		return given.Field(int(s.Imm)).Type
	case s.Op == op.Store && first != nil && len(s.operands) == 2:
		return first.elem
	case s.Op == op.Store && first != nil && i == 2:
		return first.indexed()
	case s.Op == op.Box:
		return b.prog.Concretes[s.Imm].Type
	case op.AtomicStore <= s.Op && s.Op <= op.AtomicCas && first != nil:
		return first.elem
	case s.Op == op.Call:
		return paramsOf(b.prog.Funcs[s.Imm], 0)(i)
	case s.Op == op.CallHost:
		return among(b.prog.Hosts[s.Imm].Params)(i)
	case s.Op == op.CallMath:
		return F64
	}
	return nil
}

func (b *body) resolveInstr(block *Block, s *statement) {
	b.grow(s.at, s.literals())
	var given *Type
	if len(s.Results) == 1 {
		given = b.f.Types[s.Results[0]]
	}
	if s.Op.Info().HasImm {
		s.Imm, given = b.immediate(s, given)
	}
	s.Args = b.resolveOperands(block, s.Pos, s.operands, func(i int) *Type { return b.literalOperand(s, given, i) })
	var buffer [2]*Type
	results, err := b.prog.Infer(buffer[:0], b.f, &s.Instr, given)
	if err != nil {
		b.fail(s.at, err)
	}
	if len(results) != len(s.Results) {
		b.failf(s.at, "%v gives %s, not %d", s.Op, plural(len(results), "result"), len(s.Results))
	}
	for i, v := range s.Results {
		if t := b.f.Types[v]; t == nil {
			b.f.Types[v] = b.share(results[i])
		} else if !t.Equal(results[i]) {
			b.failf(s.at, "%v gives %v as result %d, not %v", s.Op, results[i], i+1, t)
		}
	}
	block.Instrs = append(block.Instrs, s.Instr)
}

// immediate resolves an instruction's immediate, which for a constant also settles the type.
func (b *body) immediate(s *statement, given *Type) (uint64, *Type) {
	switch s.Op {
	case op.Const:
		if s.imm.kind == scanner.Ident {
			return uint64(b.lookUp(b.errors, s.imm, "error")), cmp.Or(given, Error)
		}
		given = cmp.Or(given, literalType(s.imm.text))
		return b.scalar(s.imm, given), given
	case op.Data:
		if s.imm.kind == scanner.String {
			return uint64(b.stringObject(s.imm)), cmp.Or(given, String)
		}
		return uint64(b.lookUp(b.data, s.imm, "constant data")), given
	case op.Call:
		return uint64(b.lookUp(b.funcs, s.imm, "function")), given
	case op.CallHost:
		return uint64(b.lookUp(b.hosts, s.imm, "host function")), given
	case op.Extern:
		return uint64(b.lookUp(b.externs, s.imm, "extern")), given
	case op.Box, op.Is, op.Unbox:
		return uint64(b.lookUp(b.concretes, s.imm, "concrete type")), given
	case op.CallMath:
		m, ok := op.MathNamed(s.imm.text)
		if !ok {
			b.failf(s.imm, "there is no math function %v", s.imm)
		}
		return uint64(m), given
	}
	if s.imm.kind != scanner.Ident {
		return b.scalar(s.imm, U64), given
	}
	owner := cmp.Or(ownerOfMember(s.Op, b.typeOf(s.operands, 0), given), Unit)
	member := slices.IndexFunc(owner.fields, func(f Field) bool { return s.imm.is(f.Name) })
	if member < 0 {
		b.failf(s.imm, "%v finds no member %v in %v", s.Op, s.imm, owner)
	}
	return uint64(member), given
}

// ownerOfMember returns the type in which an op's immediate names a member, given those of its operand and result.
func ownerOfMember(o op.Op, operand, result *Type) *Type {
	switch {
	case o == op.Inject:
		return result
	case o == op.Field && operand != nil:
		return operand.elem
	}
	return operand
}

func (b *body) resolveEnd(block *Block, s *statement) {
	end, want := &block.End, among(nil)
	switch end.Kind {
	case Return:
		want = among(b.f.Results)
	case TailCall:
		end.Callee = b.lookUp(b.funcs, s.imm, "function")
		want = paramsOf(b.prog.Funcs[end.Callee], 0)
	}
	end.Args = b.resolveOperands(block, end.Pos, s.operands, want)
	for _, literal := range s.cases {
		end.Cases = append(end.Cases, b.scalar(literal, b.f.Types[end.Args[0]]))
	}
	for i, edge := range s.edges {
		end.Edges[i].Args = b.resolveOperands(block, end.Pos, edge.operands, paramsOf(b.f, end.Edges[i].To))
	}
	if err := b.prog.CheckEnd(b.f, end); err != nil {
		b.fail(s.at, err)
	}
}
