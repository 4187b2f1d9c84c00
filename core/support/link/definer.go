package link

import "github.com/residua/residua/core"

// A Definer makes records that may refer to one another. It defines each as late as it can, so that
// one which holds another finds it laid out, in whatever order they are met. The zero value is ready.
type Definer struct {
	pending map[*core.Type]func()
	order   []*core.Type
}

// Declare returns a record whose fields are asked for when it is completed.
func (d *Definer) Declare(name string, fields func() []core.Field) *core.Type {
	t, define := core.DeclareRecord(name)
	if d.pending == nil {
		d.pending = map[*core.Type]func(){}
	}
	d.pending[t], d.order = func() { define(fields()...) }, append(d.order, t)
	return t
}

// Complete returns t, ready to be a field or the element of an array.
func (d *Definer) Complete(t *core.Type) *core.Type {
	if define := d.pending[t]; define != nil {
		delete(d.pending, t)
		define()
	}
	return t
}

// Finish completes every record.
func (d *Definer) Finish() {
	for ; len(d.order) > 0; d.order = d.order[1:] {
		d.Complete(d.order[0])
	}
}
