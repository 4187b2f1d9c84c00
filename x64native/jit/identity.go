package jit

import (
	"fmt"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/core/specialize"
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
	Options     seal.Hash // whether fuel is counted, the evidence profile, and the specializer's policy and budget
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

// A key is the part of an identity that the rest follows from. It is known without
// compiling, and has the small parts in their encoding, which is quicker than hashing them.
type key struct {
	kind    Engine
	target  x64target.Target
	program seal.Hash

	entries, statics, assumptions, options, profile string
}

// newKey returns the key of the request's first compilation.
func (r *request) newKey(program seal.Hash) key {
	k := key{program: program, profile: encodeProfile(r.source)}
	if !r.interpret && r.hot == 0 {
		k = k.native(r.target, r.guards)
	}
	var entries, statics seal.Encoder
	for _, name := range r.entries {
		entries.Text(name)
	}
	for _, s := range r.snapshots {
		statics.Text(s.Path)
		statics.Hash(s.Value.Hash())
	}
	k.entries, k.statics = string(entries.Encoded()), string(statics.Encoded())
	if r.metered || r.attested != nil || r.policy != specialize.Default || r.budget != nil {
		k.options = fmt.Sprintf("%t %t %d %#v", r.metered, r.attested != nil, r.policy, r.budget)
	}
	return k
}

// native returns the key of native code for the same residual.
func (k key) native(target x64target.Target, g guards) key {
	var e seal.Encoder
	for i, entry := range g {
		for _, b := range entry.bounds {
			e.Count(2 * i)
			e.Count(b.Param)
			e.U64(b.Low)
			e.U64(b.High)
		}
		for _, a := range entry.alignments {
			e.Count(2*i + 1)
			e.Count(a.word)
			e.U64(a.mask)
		}
	}
	k.kind, k.target, k.assumptions = Native, target, string(e.Encoded())
	return k
}

// encodeProfile lists the edges that have counts.
func encodeProfile(p *core.Program) string {
	var e seal.Encoder
	var edges int64
	for _, f := range p.Funcs {
		for b := range f.Blocks {
			for _, edge := range f.Blocks[b].End.Edges {
				edges++
				if edge.Count != 0 {
					e.Int(edges)
					e.U32(edge.Count)
				}
			}
		}
	}
	return string(e.Encoded())
}

// identity spells out a key.
func (k key) identity(signatures []Signature, m Manifest) Identity {
	digest := func(domain, encoding string) seal.Hash {
		e := seal.New("residua:jit:" + domain + ":v1")
		e.Text(encoding)
		return e.Sum()
	}
	id := Identity{
		Kind: k.kind, Format: x64target.Policy(), ABI: abi.Major, Target: k.target, Program: k.program,
		Entries: digest("entries", k.entries), Statics: digest("statics", k.statics), Options: digest("options", k.options),
		Assumptions: digest("assumptions", k.assumptions), Profile: digest("profile", k.profile),
		Schema: schemaHash(signatures), Manifest: digest("manifest", fmt.Sprint(uint32(m.Effects), schemaHash(m.Hosts))),
	}
	if k.kind == Native {
		id.Features = k.target.Features().VectorBytes
	}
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
