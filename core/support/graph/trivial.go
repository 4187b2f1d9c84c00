package graph

// Params is a set of block parameters, numbered from 0, whose inputs are values of type V.
type Params[V any] interface {
	// Inputs returns what the edges pass to a parameter.
	Inputs(param int32) []V
	// Find returns the value that v has been replaced by, and which parameter that is, or None.
	Find(v V) (value V, param int32)
	// Same reports whether two results of Find are one value.
	Same(a, b V) bool
	// Replace makes a parameter stand for a value.
	Replace(param int32, by V)
}

// RemoveTrivial replaces each of n parameters whose inputs are all one value, or
// the parameter itself, by that value. That may make its users trivial in turn:
// of p(x, q) and q(p, q), first q becomes p, and then p(x, p) becomes x.
func RemoveTrivial[V any](params Params[V], n int) {
	if n == 0 {
		return
	}
	// The users of each parameter are a circular list, so that two join in constant time.
	type use struct{ user, next int32 }
	uses := make([]use, n, 2*n) // The first n are the heads.
	work := make([]int32, n, 2*n)
	for p := range int32(n) {
		uses[p], work[p] = use{p, p}, p
	}
	for p := range int32(n) {
		for _, input := range params.Inputs(p) {
			_, from := params.Find(input)
			if from != None && uses[uses[from].next].user != p {
				uses = append(uses, use{p, uses[from].next})
				uses[from].next = int32(len(uses) - 1)
			}
		}
	}
	queued := filled([]bool(nil), n, true)
	for i := 0; i < len(work); i++ {
		p := work[i]
		queued[p] = false
		only, heir, trivial := onlyInput(params, p)
		if !trivial {
			continue
		}
		params.Replace(p, only)
		queued[p] = true // for good
		for u := uses[p].next; u != p; u = uses[u].next {
			if user := uses[u].user; !queued[user] {
				queued[user], work = true, append(work, user)
			}
		}
		if heir != None {
			uses[p].next, uses[heir].next = uses[heir].next, uses[p].next
		}
	}
}

// onlyInput returns a parameter's input besides itself, and which parameter that is, if it has just one.
func onlyInput[V any](params Params[V], p int32) (only V, param int32, found bool) {
	for _, input := range params.Inputs(p) {
		v, from := params.Find(input)
		switch {
		case from == p:
		case !found:
			only, param, found = v, from, true
		case !params.Same(v, only):
			return only, None, false
		}
	}
	return only, param, found
}
