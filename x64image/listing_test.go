package x64image_test

// This file reads capsules that are written out by hand, so that the tests can
// offer the validator code that the back end would never make. A line is one of:
//
//	target NAME
//	envelope [saves] [floats] [polls] [traps] [wide]
//	func SIZE SPILLS [SLOT]... : CODE    a frame and its prologue, named f0, f1...
//	bN [vN=PLACE]...                     a label and its map
//	home vN bN OFFSET
//	iN : CODE    end : CODE              sites of the last block, whose instructions count from 1
//	edge|trap|yield bN INDEX : CODE      named as edge.N.INDEX
//	table bN : CODE    constant : CODE   named table and constant
//	pad : CODE
//
// CODE is bytes in hexadecimal, and LINK@NAME for a 32-bit field that ends an
// instruction. A last word "stop" says that control does not leave the fragment.

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/capsule"
)

type assembler struct {
	program *machineir.Program
	set     capsule.Set
	maps    [][][]capsule.Holding // by function and block
	block   machineir.BlockID
	names   map[string]int32
	targets map[*capsule.Capsule][]string // of each fixup
	filler  int                           // the bytes of padding before the constant
	ended   bool                          // whether the terminals that end the code are in place
}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func number(word string) int32 { return int32(must(strconv.Atoi(strings.TrimLeft(word, "biv")))) }

func assemble(p *machineir.Program, listing string, filler int) *capsule.Set {
	a := &assembler{program: p, filler: filler, names: map[string]int32{}, targets: map[*capsule.Capsule][]string{}}
	a.set.Envelope.ArgWords = uint8(len(p.Funcs[0].Blocks[0].Params))
	a.add("entry", capsule.Fragment{Kind: capsule.EntryTerminal}, "")
	for line := range strings.Lines(listing) {
		line, _, _ = strings.Cut(line, "//")
		head, code, _ := strings.Cut(line, ":")
		if words := strings.Fields(head); len(words) > 0 {
			a.line(words[0], words[1:], code)
		}
	}
	a.endCode()
	for c, names := range a.targets {
		for i, name := range names {
			c.Fixups[i].Target = a.names[name]
		}
	}
	for f, maps := range a.maps {
		frame := &a.set.Certificate.Funcs[f]
		for _, m := range maps {
			frame.Maps = append(frame.Maps, m...)
			frame.MapAt = append(frame.MapAt, int32(len(frame.Maps)))
		}
	}
	a.set.Reseal()
	return &a.set
}

func (a *assembler) line(word string, args []string, code string) {
	f := int32(len(a.maps) - 1)
	instr := func(b machineir.BlockID, n int32) int32 { return int32(a.program.Funcs[f].Blocks[b].Code[n-1]) }
	stubs := map[string]capsule.Kind{"edge": capsule.Transition, "trap": capsule.TrapExit, "yield": capsule.YieldStub}
	switch word {
	case "target":
		must(0, a.set.Target.UnmarshalText([]byte(args[0])))
	case "envelope":
		has, e := func(part string) bool { return slices.Contains(args, part) }, &a.set.Envelope
		e.Saves, e.Floats, e.Polls, e.Traps, e.Wide = has("saves"), has("floats"), has("polls"), has("traps"), has("wide")
	case "func":
		frame := capsule.Frame{Size: number(args[0]), Spills: number(args[1]), MapAt: []int32{0}}
		for _, slot := range args[2:] {
			frame.Slots = append(frame.Slots, number(slot))
		}
		a.set.Certificate.Funcs = append(a.set.Certificate.Funcs, frame)
		a.maps = append(a.maps, make([][]capsule.Holding, len(a.program.Funcs[f+1].Blocks)))
		a.add(fmt.Sprint("f", f+1), capsule.Fragment{Kind: capsule.Prologue, Func: f + 1}, code)
	case "home":
		home := capsule.Home{Value: machineir.Value(number(args[0])), Block: machineir.BlockID(number(args[1])), Offset: number(args[2])}
		a.set.Certificate.Funcs[f].Homes = append(a.set.Certificate.Funcs[f].Homes, home)
	case "edge", "trap", "yield":
		b, i := machineir.BlockID(number(args[0])), number(args[1])
		name := fmt.Sprintf("%s.%d.%d", word, b, i)
		if word != "edge" {
			i = instr(b, i)
		}
		a.add(name, capsule.Fragment{Kind: stubs[word], Func: f, Block: b, Index: i}, code)
	case "table":
		a.endCode()
		a.add(word, capsule.Fragment{Kind: capsule.Table, Func: f, Block: machineir.BlockID(number(args[0]))}, code)
	case "constant":
		a.endCode()
		if a.filler > 0 {
			a.add("pad", capsule.Fragment{Kind: capsule.Padding}, strings.Repeat("cc", a.filler))
		}
		a.add(word, capsule.Fragment{Kind: capsule.Constant}, code)
	case "pad":
		a.add(word, capsule.Fragment{Kind: capsule.Padding}, code)
	case "end":
		a.add(word, capsule.Fragment{Kind: capsule.Site, Func: f, Block: a.block}, code)
	default:
		if word[0] == 'i' {
			a.add(word, capsule.Fragment{Kind: capsule.Site, Func: f, Block: a.block, Index: instr(a.block, number(word))}, code)
			return
		}
		a.block = machineir.BlockID(number(word))
		a.add(word, capsule.Fragment{Kind: capsule.Label, Func: f, Block: a.block}, "")
		for _, arg := range args {
			value, place, _ := strings.Cut(arg, "=")
			a.maps[f][a.block] = append(a.maps[f][a.block], capsule.Holding{Value: machineir.Value(number(value)), Place: placeNamed(place)})
		}
	}
}

func placeNamed(name string) (p capsule.Place) {
	for p.String() != name {
		p++
	}
	return p
}

func (a *assembler) endCode() {
	if !a.ended {
		a.ended = true
		a.add("return", capsule.Fragment{Kind: capsule.ReturnTerminal}, "")
		a.add("trap", capsule.Fragment{Kind: capsule.TrapTerminal}, "")
	}
}

func (a *assembler) add(name string, f capsule.Fragment, code string) {
	c := &a.set.Body
	a.names[name] = int32(len(c.Fragments))
	if f.Kind == capsule.Transition {
		c.Fragments, c = append(c.Fragments, f), &a.set.Transitions
	}
	start := int32(len(c.Code))
	for _, word := range strings.Fields(code) {
		if link, target, ok := strings.Cut(word, "@"); ok {
			at := int32(len(c.Code))
			fix := capsule.Fixup{Link: capsule.Link(slices.Index([]string{"jump", "branch", "call", "case", "address"}, link)), Width: 4, At: at, Base: at + 4}
			if fix.Link == capsule.Case {
				fix.Base = start
			}
			c.Code, c.Fixups, a.targets[c] = append(c.Code, 0, 0, 0, 0), append(c.Fixups, fix), append(a.targets[c], target)
			continue
		}
		f.Stops = word == "stop"
		if !f.Stops {
			c.Code = append(c.Code, must(hex.DecodeString(word))...)
		}
	}
	f.Size = int32(len(c.Code)) - start
	c.Fragments = append(c.Fragments, f)
}
