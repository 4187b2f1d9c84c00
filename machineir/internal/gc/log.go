package gc

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// A logger emits the log of pointer stores. Those that follow one another form a run, which
// loads the cursor once, and makes sure of its room with one poll: the runner empties the log
// at each yield, and has sized it for all that the poll counter can pay for.
type logger struct {
	at   *mir.Cursor
	omit bool

	cursor, cost     mir.Value // of the run in hand; NoValue between runs
	words, committed int64
}

// record logs the pointer that a store is about to overwrite, and the one that it will write.
func (l *logger) record(address mir.Value, offset int64, pointer mir.Value) {
	if l.omit {
		return
	}
	if l.words+2 > abi.MaxLogRun {
		l.end()
	}
	if l.cursor == mir.NoValue {
		l.cost = l.at.Const(mir.I64, 0) // The run's end sets it.
		l.at.Emit(mir.Instr{Op: mir.Poll}, l.cost)
		l.cursor = contextLoad(l.at, mir.Ptr, abi.LogCursor)
	}
	l.append(l.at.Emit(mir.Instr{Op: mir.Load, Type: mir.Ptr, Imm: offset, Memory: mir.ViewWord}, address))
	if l.at.F.Instrs[pointer].Op != mir.Const {
		l.append(pointer)
	}
}

func (l *logger) append(pointer mir.Value) {
	l.at.Emit(mir.Instr{Op: mir.Store, Imm: 8 * l.words}, l.cursor, pointer)
	l.words++
}

// commit shows the runner what has been logged, before something that may trap.
func (l *logger) commit() {
	if l.words > l.committed {
		contextStore(l.at, abi.LogCursor, l.at.Plus(l.cursor, 8*l.words))
		l.committed = l.words
	}
}

// end ends the run, before something that may use the log or empty it.
func (l *logger) end() {
	if l.cursor != mir.NoValue {
		l.commit()
		l.at.F.Instrs[l.cost].Imm = l.words * abi.LogCost
		l.cursor, l.words, l.committed = mir.NoValue, 0, 0
	}
}
