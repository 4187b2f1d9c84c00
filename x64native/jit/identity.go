package jit

import (
	"fmt"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64target"
)

// Engine is what runs a unit.
type Engine uint8

// The engines.
const (
	Interpreter Engine = iota
	Native
)

func (e Engine) String() string {
	if e == Native {
		return "native"
	}
	return "interpreter"
}

// Identity is all that decides what a compilation makes. Host functions, source
// positions, the amount of fuel and the stack size belong to the unit instead.
type Identity struct {
	Kind        Engine
	Format      seal.Version // of the code generator
	ABI         int
	Target      x64target.Target
	Features    int       // the bytes in a vector
	Program     seal.Hash // as core.Program.Hash
	Entries     seal.Hash
	Statics     seal.Hash
	Assumptions seal.Hash
	Options     seal.Hash // whether fuel is counted, and the specializer's policy and budget
	Schema      seal.Hash // the signatures, with the layout of every record
	Profile     seal.Hash // the counts on the program's edges
	Manifest    seal.Hash // which follows from the rest
}

// Hash returns the identity as one digest.
func (id Identity) Hash() seal.Hash {
	e := seal.New("residua:jit:identity:v1")
	e.U8(uint8(id.Kind))
	e.Version(id.Format)
	e.Count(id.ABI)
	e.U8(uint8(id.Target))
	e.Count(id.Features)
	for _, h := range [...]seal.Hash{id.Program, id.Entries, id.Statics, id.Assumptions, id.Options, id.Schema, id.Profile, id.Manifest} {
		e.Hash(h)
	}
	return e.Sum()
}

func digest(domain string, encode func(*seal.Encoder)) seal.Hash {
	e := seal.New("residua:jit:" + domain + ":v1")
	encode(e)
	return e.Sum()
}

// key returns the part of the request's identity that the rest follows from, without compiling.
func (r *request) key() Identity {
	id := Identity{Format: x64target.Policy(), ABI: abi.Major, Program: r.source.Hash(), Profile: profileHash(r.source)}
	if !r.interpret && r.hot == 0 {
		id = id.native(r.target, r.guards)
	}
	id.Entries = digest("entries", func(e *seal.Encoder) {
		for _, name := range r.entries {
			e.Text(name)
		}
	})
	id.Statics = digest("statics", func(e *seal.Encoder) {
		for _, s := range r.snapshots {
			e.Text(s.Path)
			e.Hash(s.Value.Hash())
		}
	})
	id.Options = digest("options", func(e *seal.Encoder) {
		e.Bool(r.metered)
		e.Int(int64(r.policy))
		if r.budget != nil {
			e.Text(fmt.Sprint(*r.budget))
		}
	})
	return id
}

// native returns the identity of native code for the same residual.
func (id Identity) native(target x64target.Target, g guards) Identity {
	id.Kind, id.Target, id.Features = Native, target, target.Features().VectorBytes
	id.Assumptions = digest("assumptions", func(e *seal.Encoder) {
		for _, entry := range g {
			e.Count(len(entry.bounds))
			for _, b := range entry.bounds {
				e.Count(b.Param)
				e.U64(b.Low)
				e.U64(b.High)
			}
			e.Count(len(entry.alignments))
			for _, a := range entry.alignments {
				e.Count(a.lane)
				e.U64(a.mask)
			}
		}
	})
	return id
}

// complete adds to a key what follows from it.
func (id Identity) complete(signatures []Signature, m Manifest) Identity {
	id.Schema = schemaHash(signatures)
	id.Manifest = digest("manifest", func(e *seal.Encoder) {
		e.U32(uint32(m.Effects))
		e.Hash(schemaHash(m.Hosts))
	})
	return id
}

// schemaHash hashes signatures as a program that declares them.
func schemaHash(signatures []Signature) seal.Hash {
	var p core.Program
	for _, s := range signatures {
		h := core.Host{Name: s.Name, Results: s.Results}
		for _, param := range s.Params {
			h.Params = append(h.Params, param.Type)
		}
		p.Hosts = append(p.Hosts, h)
	}
	return p.Hash()
}

func profileHash(p *core.Program) seal.Hash {
	return digest("profile", func(e *seal.Encoder) {
		for _, f := range p.Funcs {
			for b := range f.Blocks {
				for _, edge := range f.Blocks[b].End.Edges {
					e.Int(int64(edge.Count))
				}
			}
		}
	})
}
