//go:build linux && !residua_portable

#include "go_asm.h"
#include "textflag.h"

// onFault is a signal handler: DI is the signal, SI its siginfo and DX the ucontext.
TEXT onFault<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ const_savedPC(DX), AX
	SHRQ $const_codeZoneShift, AX
	CMPQ AX, $const_codeZone
	JNE  pass
	MOVL const_infoCode(SI), AX
	DECL AX
	CMPL AX, $const_lastAddressCode
	JCC  pass

	// Generated code checks for nil, so a fault in the first page must not pass for an ordinary panic.
	MOVQ const_infoAddress(SI), AX
	CMPQ AX, $4096
	JCS  pass

	MOVQ const_savedR15(DX), CX
	MOVQ AX, 0(CX)
	MOVQ const_savedFaultCode(DX), AX
	MOVQ AX, 8(CX)
	LEAQ ·afterFault(SB), AX
	MOVQ AX, const_savedPC(DX)
	RET

pass:
	LEAQ ·nextHandlers(SB), AX
	MOVL DI, CX
	MOVQ (AX)(CX*8), AX
	JMP  AX

// func faultHandler() uintptr
TEXT ·faultHandler(SB), NOSPLIT, $0-8
	LEAQ onFault<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET

// func touch(address uintptr, write bool)
TEXT ·touch(SB), NOSPLIT, $0-9
	MOVQ address+0(FP), AX
	CMPB write+8(FP), $0
	JNE  write
	MOVB (AX), AX
	RET

write:
	LOCK
	ORB $0, (AX)
	RET
