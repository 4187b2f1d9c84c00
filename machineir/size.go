package machineir

// Size returns the size of the program, as core.Limits counts it. Instructions that are in no block are left out.
func (p *Program) Size() (size int) {
	for _, f := range p.Funcs {
		for b := range f.Blocks {
			size += 2 + len(f.Blocks[b].Params) + len(f.Blocks[b].Code)
		}
	}
	return size
}
