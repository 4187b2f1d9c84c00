package compose

import (
	"cmp"
	"fmt"

	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64target/capsule"
	"github.com/residua/residua/x64target/support/envelope"
)

func within(what string, n, limit int) error {
	if n > limit {
		return fmt.Errorf("%w: %d %s, of at most %d", ErrLimit, n, what, limit)
	}
	return nil
}

// survey counts what the image will hold and applies the limits, before any memory is taken for it.
func survey(set *capsule.Set, closed bool) (capsule.Totals, error) {
	fragments := set.Body.Fragments
	if err := cmp.Or(
		within("fragments", len(fragments), capsule.MaxFragments),
		within("words", int(set.Envelope.ArgWords), abi.EntryWords),
	); err != nil {
		return capsule.Totals{}, err
	}
	var count [capsule.NumKinds]int
	frontiers, terminalBytes := 0, 0
	for i, f := range fragments {
		if !wellPlaced(fragments, i) {
			return capsule.Totals{}, fmt.Errorf("%w: fragment %d cannot be a %v of %d bytes", ErrOwnership, i, f.Kind, f.Size)
		}
		count[f.Kind]++
		switch {
		case f.Kind.IsFrontier():
			frontiers++
		case f.Kind.IsTerminal() && closed:
			terminalBytes++
		case f.Kind.IsTerminal():
			var buffer [envelope.MaxSize]byte
			terminalBytes += len(envelope.Append(buffer[:0], set.Envelope, f.Kind))
		}
	}
	if count[capsule.EntryTerminal] != 1 || count[capsule.ReturnTerminal] != 1 || count[capsule.TrapTerminal] != 1 {
		return capsule.Totals{}, fmt.Errorf("%w: each terminal must appear once", ErrOwnership)
	}
	maxFrontiers := capsule.MaxSites
	if closed {
		maxFrontiers = capsule.MaxFrontiers
	}
	size := len(set.Body.Code) + len(set.Transitions.Code) + terminalBytes
	relocations := len(set.Body.Fixups) + len(set.Transitions.Fixups)
	work := size + len(fragments) + relocations
	totals := capsule.Totals{
		Sites: int32(count[capsule.Site]), Frontiers: int32(frontiers), Labels: int32(count[capsule.Label]),
		BodyBytes: int32(len(set.Body.Code)), TransitionBytes: int32(len(set.Transitions.Code)), TerminalBytes: int32(terminalBytes),
		Work: int64(work),
	}
	return totals, cmp.Or(
		within("sites", count[capsule.Site], capsule.MaxSites),
		within("frontiers", frontiers, maxFrontiers),
		within("labels and terminals", count[capsule.Label]+3, capsule.MaxLabels),
		within("relocations", relocations, capsule.MaxRelocations),
		within("bytes", size, capsule.MaxImageBytes),
		within("units of work", work, capsule.MaxWork),
	)
}

// wellPlaced reports whether fragment i of the body has a size and a neighbour that its kind allows.
func wellPlaced(fragments []capsule.Fragment, i int) bool {
	follows := func(k capsule.Kind) bool { return i > 0 && fragments[i-1].Kind == k }
	switch f := fragments[i]; f.Kind {
	case capsule.EntryTerminal:
		return f.Size == 0 && i == 0
	case capsule.TrapTerminal:
		return f.Size == 0 && follows(capsule.ReturnTerminal)
	case capsule.Prologue:
		return true
	case capsule.ReturnTerminal, capsule.Label, capsule.Transition:
		return f.Size == 0 && !follows(capsule.EntryTerminal)
	default:
		return f.Kind < capsule.NumKinds && f.Size > 0 && !follows(capsule.EntryTerminal)
	}
}
