package plan

// A Schedule gives the vector loops for a plan: a wide one, and perhaps a narrower one for what that leaves.
type Schedule struct {
	Main     VectorLoop
	Epilogue VectorLoop // it has no lanes if there is none
	Cost     int        // of one vector of each value, in instructions
	Fewest   int        // the fewest iterations for which vector code is entered
	Marginal bool       // whether it keeps more than a third of the scalar instructions
	// Allowance is how many of the iterations in a block of a sparse loop may be busy, on average, for it to pay.
	Allowance int
}

// A VectorLoop takes, in each iteration, Parts vectors of Lanes lanes for each value.
type VectorLoop struct {
	Lanes, Parts int
	MaskedTail   bool // whether masked iterations follow it, which leave nothing over
}

// MaxParts is the most vectors that are interleaved.
const MaxParts = 4

// Step returns how many iterations run at once.
func (l VectorLoop) Step() int { return l.Lanes * l.Parts }
