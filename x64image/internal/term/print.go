package term

import (
	"fmt"
	"strings"

	ir "github.com/residua/residua/machineir"
)

// The numbers of the symbols that are no value of Machine IR.
const (
	FrameName int64 = -1 - iota
	ContextName
	DataName
	CounterName
	TableName
	EntryName
)

var (
	symbolNames = [...]string{"frame", "context", "data", "counter", "table", "entry"}
	opNames     = [...]string{"symbol", "padded", "low", "high", "concat", "zext", "sext", "add", "mul", "bit", "either", "choose"}
)

// printDepth is how far into a term a message goes.
const printDepth = 4

// String describes x for a message.
func (t *Table) String(x Term) string { return t.describe(x, printDepth) }

// RelationString describes r for a message.
func (t *Table) RelationString(r Relation) string {
	if !r.Known() {
		return "an unknown condition"
	}
	return fmt.Sprintf("%v(%s, %s)", r.Cond, t.String(r.X), t.String(r.Y))
}

func (t *Table) describe(x Term, depth int) string {
	n := t.nodes[x]
	switch {
	case x == Poison:
		return "nothing known"
	case n.Op == ir.Const:
		return fmt.Sprintf("%#x:%d", n.Imm, 8*int(n.Size))
	case n.Op == Symbol && n.Imm < 0:
		return symbolNames[-1-n.Imm]
	case n.Op == Symbol:
		return fmt.Sprintf("v%d", n.Imm)
	case depth == 0:
		return "..."
	}
	var name string
	switch {
	case n.Op >= Symbol:
		name = opNames[n.Op-Symbol]
	case n.Op == ir.Mask:
		name = ir.Cond(n.Detail).String()
	default:
		name = n.Op.String()
	}
	var operands []string
	for _, y := range [...]Term{n.A, n.B, n.C} {
		if y != Poison {
			operands = append(operands, t.describe(y, depth-1))
		}
	}
	if n.Imm != 0 {
		operands = append(operands, fmt.Sprint(n.Imm))
	}
	if n.Lane == ir.Void {
		return fmt.Sprintf("%s%d(%s)", name, 8*int(n.Size), strings.Join(operands, ", "))
	}
	return fmt.Sprintf("%s.%v(%s)", name, ir.VectorOf(n.Lane, int(n.Size)/n.Lane.Size()), strings.Join(operands, ", "))
}
