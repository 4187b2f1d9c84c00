package styles

// variablesOf returns how many variables an expression needs, the parameter included.
func variablesOf(n *Node) int {
	count := 1
	if n.Kind == Get || n.Kind == Set {
		count = int(n.Value) + 1
	}
	for _, child := range n.Children {
		count = max(count, variablesOf(child))
	}
	return count
}

// CompileFrames compiles a program for [RunFrames].
func CompileFrames(funcs []*Node) []StackFunc {
	compiled := make([]StackFunc, len(funcs))
	for i, body := range funcs {
		var c stackCompiler
		c.expression(body)
		c.emit(sReturn, 0)
		compiled[i] = StackFunc{c.code, variablesOf(body)}
	}
	return compiled
}

type stackCompiler struct{ code []StackInstr }

func (c *stackCompiler) emit(op uint8, arg int64) (at int) {
	c.code = append(c.code, StackInstr{op, int32(arg)})
	return len(c.code) - 1
}

func (c *stackCompiler) land(jump int) { c.code[jump].Arg = int32(len(c.code)) }

func (c *stackCompiler) expression(n *Node) {
	top := len(c.code)
	if len(n.Children) > 0 {
		c.expression(n.Children[0])
	}
	switch n.Kind {
	case Number, Get, Set:
		c.emit(sConst+uint8(n.Kind), n.Value)
	case Call:
		c.emit(sCall, n.Value)
	case Block:
		for _, child := range n.Children[1:] {
			c.emit(sDrop, 0)
			c.expression(child)
		}
	case If:
		otherwise := c.emit(sJumpZero, 0)
		c.expression(n.Children[1])
		end := c.emit(sJump, 0)
		c.land(otherwise)
		c.expression(n.Children[2])
		c.land(end)
	case While:
		end := c.emit(sJumpZero, 0)
		c.expression(n.Children[1])
		c.emit(sDrop, 0)
		c.emit(sJump, int64(top))
		c.land(end)
		c.emit(sConst, 0)
	case Select:
		arms := n.Children[1:]
		table := c.emit(sSelect, int64(len(arms))) + 1
		for range arms {
			c.emit(sJump, 0)
		}
		for i, arm := range arms {
			c.land(table + i)
			c.expression(arm)
			defer c.land(c.emit(sJump, 0))
		}
	default:
		c.expression(n.Children[1])
		c.emit(sAdd+uint8(n.Kind-Add), 0)
	}
}

// The registers: a function's variables, the link register, and then its temporaries.
const (
	linkRegister   = Variables
	firstTemporary = Variables + 1
)

// CompileRegisters returns a machine that is ready to call the program on its register 0.
func CompileRegisters(funcs []*Node) *RegisterMachine {
	c := registerCompiler{RegisterMachine: &RegisterMachine{Stack: make([]int64, 1024)}}
	c.calls = append(c.calls, c.emit(rLink, linkRegister, 0, 0, 0))
	c.emit(rHalt, firstTemporary, 0, 0, 0)
	starts := make([]int, len(funcs))
	for i, body := range funcs {
		starts[i], c.variables = len(c.Code), variablesOf(body)
		for v := 1; v < c.variables; v++ {
			c.emit(rConst, v, 0, 0, 0)
		}
		c.expression(body, firstTemporary)
		c.emit(rReturn, linkRegister, 0, 0, 0)
	}
	for _, at := range c.calls {
		c.aim(at, starts[c.Code[at]>>32])
	}
	return c.RegisterMachine
}

type registerCompiler struct {
	*RegisterMachine
	variables int
	calls     []int
}

func (c *registerCompiler) emit(op, a, b, cc int, k int64) (at int) {
	c.Code = append(c.Code, uint64(op|a<<8|b<<16|cc<<24)|uint64(k)<<32)
	return len(c.Code) - 1
}

func (c *registerCompiler) aim(jump, target int) {
	c.Code[jump] = uint64(uint32(c.Code[jump])) | uint64(target)<<32
}

func (c *registerCompiler) land(jump int) { c.aim(jump, len(c.Code)) }

// expression leaves the value of n in the temporary to.
func (c *registerCompiler) expression(n *Node, to int) {
	top := len(c.Code)
	if len(n.Children) > 0 {
		c.expression(n.Children[0], to)
	}
	switch n.Kind {
	case Number:
		c.emit(rConst, to, 0, 0, n.Value)
	case Get:
		c.emit(rMove, to, int(n.Value), 0, 0)
	case Set:
		c.emit(rMove, int(n.Value), to, 0, 0)
	case Call:
		c.call(n.Value, to)
	case Block:
		for _, child := range n.Children[1:] {
			c.expression(child, to)
		}
	case If:
		otherwise := c.emit(rJumpZero, to, 0, 0, 0)
		c.expression(n.Children[1], to)
		end := c.emit(rJump, 0, 0, 0, 0)
		c.land(otherwise)
		c.expression(n.Children[2], to)
		c.land(end)
	case While:
		end := c.emit(rJumpZero, to, 0, 0, 0)
		c.expression(n.Children[1], to)
		c.emit(rJump, 0, 0, 0, int64(top))
		c.land(end)
	case Select:
		arms, table := n.Children[1:], len(c.Targets)
		c.Targets = append(c.Targets, make([]int32, len(arms))...)
		c.emit(rSelect, to, 0, len(arms), int64(table))
		for i, arm := range arms {
			c.Targets[table+i] = int32(len(c.Code))
			c.expression(arm, to)
			defer c.land(c.emit(rJump, 0, 0, 0, 0))
		}
	default:
		c.expression(n.Children[1], to+1)
		c.emit(rAdd+int(n.Kind-Add), to, to, to+1, 0)
	}
}

// call saves the registers in use round a call on the value in the temporary to.
func (c *registerCompiler) call(fn int64, to int) {
	for r := range to {
		if r < c.variables || r >= linkRegister {
			c.emit(rPush, r, 0, 0, 0)
			defer c.emit(rPop, r, 0, 0, 0)
		}
	}
	c.emit(rMove, 0, to, 0, 0)
	c.calls = append(c.calls, c.emit(rLink, linkRegister, 0, 0, fn))
	c.emit(rMove, to, firstTemporary, 0, 0)
}
