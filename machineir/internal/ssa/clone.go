package ssa

import mir "github.com/residua/residua/machineir"

type twin struct{ original, other mir.Value }

// Twin declares that other, in its own block, is a second definition of v: a
// use of v that it reaches gets it, through new parameters where paths join.
// The uses are rewritten by Commit. Those in the block of other are left to the caller.
func (e *Editor) Twin(v, other mir.Value) { e.twins = append(e.twins, twin{v, other}) }

// Clone copies blocks, of which the first dominates the others, and returns the
// copy of the first. Edges and operands among the blocks lead to the copies,
// and each copied value is a twin. Nothing enters the copy yet.
func (e *Editor) Clone(blocks ...mir.BlockID) mir.BlockID {
	f := e.F
	for _, b := range e.cloned {
		e.blockCopy[b] = 0
	}
	e.cloned = append(e.cloned[:0], blocks...)
	e.blockCopy, e.copies = Extended(e.blockCopy, len(f.Blocks)), Extended(e.copies, len(f.Instrs))
	for _, b := range blocks {
		to := e.NewBlockLike(b)
		e.blockCopy[b], f.Blocks[to].Loop = to, f.Blocks[b].Loop
		f.Blocks[to].Params, f.Blocks[to].Code = e.cloneValues(f.Blocks[b].Params, to), e.cloneValues(f.Blocks[b].Code, to)
	}
	for _, b := range blocks {
		block := &f.Blocks[e.blockCopy[b]]
		for _, v := range block.Code {
			e.toCopies(f.Instrs[v].Args)
		}
		block.End = f.CloneEnd(f.Blocks[b].End)
		e.toCopies(block.End.Args)
		for i := range block.End.Edges {
			edge := &block.End.Edges[i]
			edge.To = e.BlockCopy(edge.To)
			e.toCopies(edge.Args)
		}
	}
	return e.blockCopy[blocks[0]]
}

func (e *Editor) cloneValues(values []mir.Value, to mir.BlockID) []mir.Value {
	list := e.F.List(values...)
	for i, v := range values {
		in := e.F.Instrs[v]
		in.Block = to
		list[i] = e.F.New(in, in.Args...)
		e.copies[v] = list[i]
		if in.Type != mir.Void {
			e.Twin(v, list[i])
		}
	}
	return list
}

func (e *Editor) toCopies(values []mir.Value) {
	for i, v := range values {
		values[i] = e.Copy(v)
	}
}

// Copy returns what the latest Clone made of v, or v if it did not copy it.
func (e *Editor) Copy(v mir.Value) mir.Value {
	if b := e.F.Instrs[v].Block; e.BlockCopy(b) != b {
		return e.copies[v]
	}
	return v
}

// BlockCopy returns what the latest Clone made of b, or b if it did not copy it.
func (e *Editor) BlockCopy(b mir.BlockID) mir.BlockID {
	if int(b) < len(e.blockCopy) && e.blockCopy[b] != 0 {
		return e.blockCopy[b]
	}
	return b
}

// repair treats each value that has twins as a variable, which it and they assign.
func (e *Editor) repair() {
	f, vars := e.F, e.Variables()
	const unused = -1 // it has twins, but no use outside its block has been seen
	e.variableOf = Zeroed(e.variableOf, len(f.Instrs))
	for _, t := range e.twins {
		e.variableOf[t.original] = unused
	}
	read := func(b mir.BlockID, values []mir.Value) {
		for i, v := range values {
			if e.variableOf[v] == 0 || f.Instrs[v].Block == b {
				continue
			}
			if e.variableOf[v] == unused {
				e.variableOf[v] = vars.NewLike(v)
				vars.Assign(e.variableOf[v], f.Instrs[v].Block, v)
			}
			vars.Read(e.variableOf[v], b, &values[i])
		}
	}
	for _, b := range e.Flow().Order() {
		block := &f.Blocks[b]
		for _, v := range block.Code {
			read(b, f.Instrs[v].Args)
		}
		read(b, block.End.Args)
		for _, edge := range block.End.Edges {
			read(b, edge.Args)
		}
	}
	for _, t := range e.twins {
		if x := e.variableOf[t.original]; x != unused {
			vars.Assign(x, f.Instrs[t.other].Block, t.other)
		}
	}
	e.twins = e.twins[:0]
	vars.Resolve()
}
