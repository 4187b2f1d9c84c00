package core

import (
	"slices"
	"strconv"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
)

func (w *printer) function(label string, f *Func) {
	w.f = f
	w.nameValues()
	w.print("\nfunc " + label)
	w.params(f.Params())
	w.types(" -> ", f.Results)
	if !f.InferEffects {
		w.print(" effects(" + effectsText(f.Effects) + ")")
	}
	w.position(f.Pos)
	w.print(" {\n")
	var flow graph.Graph[BlockID]
	f.Flow(&flow)
	for b := range f.Blocks {
		block := &f.Blocks[b]
		if b > 0 {
			w.printf("b%d", b)
			if len(block.Params) > 0 {
				w.params(block.Params)
			}
			w.print(":\n")
		}
		for _, key := range block.Keys {
			w.key(key)
		}
		for i := range block.Instrs {
			w.instr(&block.Instrs[i], flow.Reachable(BlockID(b)))
		}
		w.end(&block.End)
	}
	w.print("}\n")
}

func (w *printer) nameValues() {
	names := namer{}
	w.values = slices.Repeat([]string{"%undefined"}, len(w.f.Types))
	define := func(v Value, name string) { w.values[v] = names.label(name, isLiteralWord(name)) }
	for b, block := range w.f.Blocks {
		for i, v := range block.Params {
			if b == 0 {
				define(v, w.f.declaredName(i))
			} else {
				define(v, w.f.nameOf(v))
			}
		}
		for _, in := range block.Instrs {
			for _, v := range in.Results {
				define(v, w.f.nameOf(v))
			}
		}
	}
}

func (w *printer) params(params []Value) {
	w.print("(")
	for i, v := range params {
		w.comma(i, "")
		w.print(w.values[v] + " " + w.typeText(w.f.Types[v]))
	}
	w.print(")")
}

func (w *printer) operands(first string, values []Value) {
	for i, v := range values {
		w.comma(i, first)
		w.print(w.values[v])
	}
}

func (w *printer) arguments(callee string, values []Value) {
	w.print(callee + "(")
	w.operands("", values)
	w.print(")")
}

func (w *printer) key(key Key) {
	w.print("\tkey " + w.values[key.Value])
	for i, step := range key.Path {
		w.comma(i, "[")
		w.print(strconv.Itoa(step))
	}
	if len(key.Path) > 0 {
		w.print("]")
	}
	w.print(" as " + quoteName(key.Name) + "\n")
}

// inferred returns the types that the parser would give an instruction's results if none were stated.
func (w *printer) inferred(in *Instr) []*Type {
	if in.Op == op.Const {
		if _, named := w.sentinel(in); named {
			return []*Type{Error}
		}
		return []*Type{literalType(w.immediate(in))}
	}
	results, _ := w.p.Infer(nil, w.f, in, nil)
	return results
}

func (w *printer) instr(in *Instr, reachable bool) {
	w.print("\t")
	var inferred []*Type
	if reachable {
		inferred = w.inferred(in)
	}
	for i, v := range in.Results {
		w.comma(i, "")
		w.print(w.values[v])
		if t := w.f.Types[v]; i >= len(inferred) || t != inferred[i] && w.typeText(t) != w.typeText(inferred[i]) {
			w.print(": " + w.typeText(t))
		}
	}
	if len(in.Results) > 0 {
		w.print(" = ")
	}
	w.print(in.Op.String())
	if isCall(in.Op) {
		w.arguments(" "+w.immediate(in), in.Args)
	} else {
		w.operands(" ", in.Args)
		if in.Op.Info().HasImm {
			w.comma(len(in.Args), " ")
			w.print(w.immediate(in))
		}
	}
	w.position(in.Pos)
	w.print("\n")
}

// sentinel returns the label of the error that a constant stands for.
func (w *printer) sentinel(in *Instr) (label string, ok bool) {
	if w.f.Types[in.Results[0]] != Error || in.Imm-1 >= uint64(len(w.errors)) {
		return "", false
	}
	return w.errors[in.Imm-1], true
}

func (w *printer) immediate(in *Instr) string {
	switch in.Op {
	case op.Const:
		if label, ok := w.sentinel(in); ok {
			return label
		}
		return scalarText(w.f.Types[in.Results[0]].kind, in.Imm)
	case op.Data:
		return "d" + strconv.FormatUint(in.Imm, 10)
	case op.Call:
		return w.funcs[in.Imm]
	case op.CallHost:
		return w.hosts[in.Imm]
	case op.Extern:
		return w.externs[in.Imm]
	case op.Box, op.Is, op.Unbox:
		return w.concretes[in.Imm]
	case op.CallMath:
		return op.Math(in.Imm).String()
	case op.Extract, op.Field, op.Inject, op.Payload:
		if fields := ownerOfMember(in.Op, w.f.Types[in.Args[0]], w.f.Types[in.Results[0]]).fields; len(fields) > 0 {
			name := fields[in.Imm].Name
			first := slices.IndexFunc(fields, func(f Field) bool { return f.Name == name })
			if uint64(first) == in.Imm && quoteName(name) == name && !isLiteralWord(name) {
				return name
			}
		}
	}
	return strconv.FormatUint(in.Imm, 10)
}

func (w *printer) end(end *End) {
	w.print("\t" + end.Kind.String())
	switch end.Kind {
	case TailCall:
		w.arguments(" "+w.funcs[end.Callee], end.Args)
	case Raise:
		w.print(" " + end.Fault.String())
		if end.Format != "" || len(end.Args) > 0 {
			w.printf(" %q", end.Format)
		}
		w.operands(", ", end.Args)
	default:
		w.operands(" ", end.Args)
	}
	for i, edge := range end.Edges {
		switch {
		case end.Kind != Switch:
			w.comma(len(end.Args), " ")
		case i < len(end.Cases):
			w.print(",\n\t\t" + scalarText(w.f.Types[end.Args[0]].kind, end.Cases[i]) + ": ")
		default:
			w.print(",\n\t\tdefault: ")
		}
		w.printf("b%d", edge.To)
		if len(edge.Args) > 0 {
			w.arguments("", edge.Args)
		}
		if edge.Count != 0 {
			w.printf(" count %d", edge.Count)
		}
	}
	w.position(end.Pos)
	w.print("\n")
}
