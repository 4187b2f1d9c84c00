package contain

// If the host ignores SIGCHLD or has set SA_NOCLDWAIT, the kernel reaps each child as
// it ends: its exit status is lost, and its group ID may be reused before the kill.
// So that setting is suspended while any run is in progress. The last run to end
// restores it, and reaps those of the host's own children that ended meanwhile.

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// suspension is global because the signal's action, which it stands for, belongs to the whole process.
var suspension struct {
	sync.Mutex
	runs           int
	active         bool
	hosts, standIn sigaction
}

// keepZombies makes ended children wait to be reaped, until release is called.
func keepZombies() (release func()) {
	s := &suspension
	s.Lock()
	defer s.Unlock()
	s.runs++
	if action := childAction(); action.handler == ignore || action.flags&noChildWait != 0 {
		s.active, s.hosts = true, action
		action.flags &^= noChildWait
		if action.handler == ignore {
			action.handler = byDefault
		}
		setChildAction(action)
		s.standIn = childAction()
	}
	return func() {
		s.Lock()
		defer s.Unlock()
		s.runs--
		if s.runs > 0 || !s.active {
			return
		}
		s.active = false
		if childAction() == s.standIn { // Otherwise the host has chosen anew.
			setChildAction(s.hosts)
			reapAll()
		}
	}
}

func reapAll() {
	for {
		if pid, _ := unix.Wait4(-1, nil, unix.WNOHANG, nil); pid <= 0 {
			return
		}
	}
}

// sigaction is the kernel's record. Package os/signal knows only of what Go code has set.
type sigaction struct {
	handler, flags uintptr
	rest           [2]uint64
}

const (
	byDefault   = 0 // SIG_DFL
	ignore      = 1 // SIG_IGN
	noChildWait = 2 // SA_NOCLDWAIT
	// maskBytes is the size of a set of signals. MIPS, whose record differs, refuses it and so is left alone.
	maskBytes = 8
)

func childAction() (action sigaction) {
	unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(unix.SIGCHLD), 0, uintptr(unsafe.Pointer(&action)), maskBytes, 0, 0)
	return action
}

func setChildAction(action sigaction) {
	unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(unix.SIGCHLD), uintptr(unsafe.Pointer(&action)), 0, maskBytes, 0, 0)
}
