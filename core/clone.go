package core

import "slices"

// Clone returns a copy that shares nothing with p that can be changed. p need not be valid, and may be nil.
func (p *Program) Clone() *Program {
	if p == nil {
		return nil
	}
	c := *p
	c.Funcs, c.Hosts, c.Data = slices.Clone(p.Funcs), slices.Clone(p.Hosts), slices.Clone(p.Data)
	c.Errors, c.Externs, c.Concretes = slices.Clone(p.Errors), slices.Clone(p.Externs), slices.Clone(p.Concretes)
	c.Positions, c.Bodies = slices.Clone(p.Positions), slices.Clone(p.Bodies)
	for i, f := range c.Funcs {
		if f != nil {
			c.Funcs[i] = f.clone()
		}
	}
	for i := range c.Hosts {
		c.Hosts[i] = c.Hosts[i].Clone()
	}
	for i := range c.Data {
		d := &c.Data[i]
		d.Bytes, d.Links = slices.Clone(d.Bytes), slices.Clone(d.Links)
	}
	return &c
}

// Clone returns a copy that shares no list with h.
func (h Host) Clone() Host {
	h.Params, h.Results = slices.Clone(h.Params), slices.Clone(h.Results)
	h.ParamNames, h.ResultNames = slices.Clone(h.ParamNames), slices.Clone(h.ResultNames)
	return h
}

func (f *Func) clone() *Func {
	c := *f
	c.ParamNames, c.Results, c.ResultNames = slices.Clone(f.ParamNames), slices.Clone(f.Results), slices.Clone(f.ResultNames)
	c.Blocks, c.Types, c.Names = slices.Clone(f.Blocks), slices.Clone(f.Types), slices.Clone(f.Names)

	// The many short lists of each kind share one allocation.
	var numValues, numInstrs, numEdges int
	for i := range f.Blocks {
		b := &f.Blocks[i]
		numValues, numInstrs, numEdges = numValues+len(b.Params)+len(b.End.Args), numInstrs+len(b.Instrs), numEdges+len(b.End.Edges)
		for j := range b.Instrs {
			numValues += len(b.Instrs[j].Args) + len(b.Instrs[j].Results)
		}
		for _, e := range b.End.Edges {
			numValues += len(e.Args)
		}
	}
	values, instrs, edges := make([]Value, numValues), make([]Instr, numInstrs), make([]Edge, numEdges)
	for i := range c.Blocks {
		b := &c.Blocks[i]
		b.Params, b.Instrs, b.Keys = carve(&values, b.Params), carve(&instrs, b.Instrs), slices.Clone(b.Keys)
		b.End.Args, b.End.Edges, b.End.Cases = carve(&values, b.End.Args), carve(&edges, b.End.Edges), slices.Clone(b.End.Cases)
		for j := range b.Instrs {
			in := &b.Instrs[j]
			in.Args, in.Results = carve(&values, in.Args), carve(&values, in.Results)
		}
		for j := range b.End.Edges {
			b.End.Edges[j].Args = carve(&values, b.End.Edges[j].Args)
		}
		for j := range b.Keys {
			b.Keys[j].Path = slices.Clone(b.Keys[j].Path)
		}
	}
	return &c
}

// carve returns a copy of a list, which it takes from the front of room.
func carve[E any](room *[]E, list []E) []E {
	if len(list) == 0 {
		return list[:0:0]
	}
	n := copy(*room, list)
	list, *room = (*room)[:n:n], (*room)[n:]
	return list
}
