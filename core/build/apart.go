package build

import "github.com/residua/residua/core/op"

// AssumeApart traps, with the fault op.User, if a writable view among the given ones shares a byte with another of them.
// Read-only views may overlap each other. As with [Func.Apart], a slice's whole capacity counts.
//
// If the views are parameters of the entry, and it has not yet branched, stored or called, the optimizer relies on that:
// it tests no loop for their overlap, and keeps what it loaded from one in a register across stores to another.
func (f *Func) AssumeApart(views ...Value) {
	if !f.owns(views...) {
		return
	}
	for i, v := range views {
		if !v.Type().Kind().IsView() {
			f.Errorf("only views can be apart, and operand %d is %v", i, v.Type())
			return
		}
		for k, earlier := range views[:i] {
			if v.Type().Writable() || earlier.Type().Writable() {
				f.If(f.Not(f.Apart(earlier, v)), func() {
					f.Raise(op.User, "views %d and %d overlap, and were assumed apart", f.Int(int64(k)), f.Int(int64(i)))
				})
			}
		}
	}
}
