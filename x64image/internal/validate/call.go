package validate

// This file holds the calling convention. It is taken from nowhere else: not from the certificate.

import (
	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64image/internal/x86"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target/capsule"
)

var intRegisters = [abi.CallInts]x86.Reg{x86.RDI, x86.RSI, x86.RDX, x86.RCX, x86.R8, x86.R9, x86.R10, x86.R11}

// convention counts the registers that earlier arguments or results have taken.
type convention struct{ ints, floats int }

func (v *Validator) nextPlace(c *convention, t ir.Type) capsule.Place {
	switch {
	case t.IsGeneral() && c.ints < abi.CallInts:
		c.ints++
		return capsule.General + capsule.Place(intRegisters[c.ints-1])
	case !t.IsGeneral() && c.floats < abi.CallFloats:
		c.floats++
		return capsule.Vector + capsule.Place(c.floats-1)
	}
	v.refuse(reject.Program, v.site.value, "there are more arguments or results than registers")
	return 0
}

// pass requires that arguments or results be in their registers.
func (v *Validator) pass(values []ir.Value, where destination) {
	var c convention
	for _, x := range values {
		v.expect(v.nextPlace(&c, v.f.Type(x)), x, where)
	}
}

// enter checks that the prologue makes the frame and goes on to block 0.
func (v *Validator) enter(prologue int32) {
	v.block, v.offset = 0, v.image.Ranges[prologue].Offset
	code := v.image.Instrs(prologue)
	if len(v.withoutFrame(code, ir.Sub)) != 0 {
		v.refuse(reject.Stack, ir.NoValue, "the prologue does more than make the frame")
	}
	next := prologue + 1
	if v.image.Fragments[next].Kind == capsule.Padding {
		next++
	}
	if next != v.blocks[0].label {
		v.refuse(reject.Control, ir.NoValue, "the block does not follow the prologue")
	}
	v.calls.frames = append(v.calls.frames, int64(v.frame.Size))
}

// withoutFrame returns code without its last instruction, which must add the frame's size to RSP or subtract it.
func (v *Validator) withoutFrame(code []x86.Instr, op ir.Op) []x86.Instr {
	if v.frame.Size == 0 {
		return code
	}
	if len(code) > 0 {
		at := &code[len(code)-1]
		if at.Does == x86.ArithImm && at.Op == op && at.Size == 8 && at.RM == x86.RSP && at.Imm == int64(v.frame.Size) {
			return code[:len(code)-1]
		}
	}
	v.refuse(reject.Stack, ir.NoValue, "there should be a %v of %d on rsp", op, v.frame.Size)
	return nil
}

// callee checks that a call or tail call goes to the prologue of the IR's function, with its arguments.
func (v *Validator) callee(at *x86.Instr, function int64, args []ir.Value) {
	if f := &v.image.Fragments[at.Target]; f.Kind != capsule.Prologue || int64(f.Func) != function {
		v.refuse(reject.Control, v.site.value, "it does not go to %s", v.p.Funcs[function].Name)
	}
	v.pass(args, toCallee)
	v.calls.edges = append(v.calls.edges, callEdge{v.index, int32(function), at.Does == x86.Jump, v.site.guarded})
}

func (v *Validator) call(at *x86.Instr, in *ir.Instr) {
	v.callee(at, in.Imm, in.Args)
	v.facts.Sites = append(v.facts.Sites, v.returnSite(v.offset+int32(at.Len), in.Pos, noTrap))
	v.clobber()
	var c convention
	places := make([]capsule.Place, 0, abi.CallInts+abi.CallFloats)
	for _, t := range v.p.Funcs[in.Imm].Results {
		places = append(places, v.nextPlace(&c, t))
	}
	for _, x := range v.f.Blocks[v.block].Code[v.values[v.site.value].position:] {
		result := &v.f.Instrs[x]
		if result.Op != ir.Result {
			break
		}
		v.put(places[result.Imm], v.term(x))
	}
}
