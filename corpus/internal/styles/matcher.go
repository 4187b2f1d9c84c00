package styles

// The matcher's opcodes.
const (
	mRange = iota // consumes a byte from Low to High
	mSplit        // tries the next instruction, and then Target
	mJump
	mAccept
)

// A MatchInstr is an instruction of the backtracking matcher.
type MatchInstr struct {
	Op, Low, High byte
	Target        int
}

// CountMatches returns at how many offsets of the text the pattern matches.
func CountMatches(pattern []MatchInstr, text string) int {
	count := 0
	for start := range len(text) {
		if matchFrom(pattern, 0, text, start) {
			count++
		}
	}
	return count
}

func matchFrom(pattern []MatchInstr, pc int, text string, at int) bool {
	//residua:key pc
	for {
		switch in := &pattern[pc]; in.Op {
		case mRange:
			if at >= len(text) || text[at] < in.Low || text[at] > in.High {
				return false
			}
			pc, at = pc+1, at+1
		case mSplit:
			if matchFrom(pattern, pc+1, text, at) {
				return true
			}
			pc = in.Target
		case mJump:
			pc = in.Target
		case mAccept:
			return true
		}
	}
}
