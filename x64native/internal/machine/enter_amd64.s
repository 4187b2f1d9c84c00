//go:build linux && !residua_portable

// The trampoline. Only the helpers without a frame write to SP: Go does not
// unwind through such a function, and so never finds one on a stack that it
// scans or copies. Whenever the program counter is in enterInline or enterPooled, SP is that function's own.

#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

// The frame size of leaf.
#define LEAF_FRAME 3208

// LOAD and STORE move a register from and to the word that entry i of a table in the Call at R13 names.
#define LOAD(table, i, r) MOVLQSX (Call_args+table+4*i)(R13), R12; MOVQ (R15)(R12*1), r
#define STORE(table, i, r) MOVLQSX (Call_results+table+4*i)(R13), R12; MOVQ r, (R15)(R12*1)

// REGISTERS does LOAD or STORE to the registers of Go's convention, as far as the placement at side needs them.
#define REGISTERS(do, side, ints, done) \
	CMPB (side+placement_numFloats)(R13), $0; JE ints;                                                  \
	do(placement_floats, 0, X0); do(placement_floats, 1, X1);                                           \
	CMPB (side+placement_numFloats)(R13), $2; JBE ints;                                                 \
	FOUR_OF(do, placement_floats, 2, X2, X3, X4, X5); FOUR_OF(do, placement_floats, 6, X6, X7, X8, X9); \
	FOUR_OF(do, placement_floats, 10, X10, X11, X12, X13); do(placement_floats, 14, X14);               \
ints:                                                                                                   \
	FOUR_OF(do, placement_ints, 0, AX, BX, CX, DI);                                                     \
	CMPB (side+placement_numInts)(R13), $4; JBE done;                                                   \
	FOUR_OF(do, placement_ints, 4, SI, R8, R9, R10); do(placement_ints, 8, R11)
#define FOUR_OF(do, table, i, a, b, c, d) do(table, i, a); do(table, (i+1), b); do(table, (i+2), c); do(table, (i+3), d)

// WORDS loads the n words at p into the entry registers and the context into the
// next one, and into R9, where an image of several entries always has it. It goes
// to done if there are fewer than five.
#define WORDS(p, n, context, done) \
	MOVQ context, R9;                                      \
	MOVQ context, DI; CMPQ n, $1; JB done; MOVQ 0(p), DI;  \
	MOVQ context, SI; JE done; MOVQ 8(p), SI;              \
	MOVQ context, DX; CMPQ n, $3; JB done; MOVQ 16(p), DX; \
	MOVQ context, CX; JE done; MOVQ 24(p), CX;             \
	MOVQ context, R8; CMPQ n, $5; JB done; MOVQ 32(p), R8

// ARGUMENTS sets up the registers and the context at R15 for the entry in R10, from the words at R12.
#define ARGUMENTS \
	MOVQ Entry_data(R10), AX;                   \
	MOVQ AX, const_ctxDataBase(R15);            \
	MOVQ Entry_selector(R10), AX;               \
	MOVQ AX, const_ctxSelector(R15);            \
	MOVQ Entry_args(R10), R13;                  \
	WORDS(R12, R13, R15, ready);                \
	SUBQ $5, R13;                               \
	JE   ready;                                 \
argument:                                       \
	MOVQ 32(R12)(R13*8), AX;                    \
	MOVQ AX, (const_ctxTransfer-8)(R15)(R13*8); \
	DECQ R13;                                   \
	JNE  argument;                              \
ready:

// TRAPPED notes where the frames of a trap begin. Its terminal popped the return address, and left it in place.
#define TRAPPED \
	MOVQ const_ctxTrapStack(R15), BX; \
	SUBQ R15, BX;                     \
	SUBQ $8, BX;                      \
	MOVQ BX, const_linkNative(R15)

#define PUT(op, r, at) op r, (at)(R15)
#define GET(op, r, at) op (at)(R15), r
#define FOUR(do, op, at, step, a, b, c, d) \
	do(op, a, at); do(op, b, at+step); do(op, c, at+2*step); do(op, d, at+3*step)
#define SIXTEEN(do, op, at, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p) \
	FOUR(do, op, at, 64, a, b, c, d); FOUR(do, op, at+256, 64, e, f, g, h); \
	FOUR(do, op, at+512, 64, i, j, k, l); FOUR(do, op, at+768, 64, m, n, o, p)

// INTS does PUT or GET to each general register that a yield keeps.
#define INTS(do) \
	FOUR(do, MOVQ, const_saveInts, 8, AX, BX, CX, DX);      \
	FOUR(do, MOVQ, const_saveInts+32, 8, SI, DI, BP, R8);   \
	FOUR(do, MOVQ, const_saveInts+64, 8, R9, R10, R11, R12); \
	do(MOVQ, R13, const_saveInts+96)

// VECTORS does PUT or GET to each vector and mask register that the entry in R10 may use, and returns.
#define VECTORS(do) \
	CMPB Entry_masks(R10), $0;          \
	JE   low;                           \
	FOUR(do, KMOVQ, const_saveMasks, 8, K0, K1, K2, K3);    \
	FOUR(do, KMOVQ, const_saveMasks+32, 8, K4, K5, K6, K7); \
	SIXTEEN(do, VMOVUPS, const_saveHigh, Z16, Z17, Z18, Z19, Z20, Z21, Z22, Z23, Z24, Z25, Z26, Z27, Z28, Z29, Z30, Z31); \
low:                                    \
	CMPB Entry_vectorBytes(R10), $32;   \
	JB   narrow;                        \
	JE   middle;                        \
	SIXTEEN(do, VMOVUPS, const_saveVectors, Z0, Z1, Z2, Z3, Z4, Z5, Z6, Z7, Z8, Z9, Z10, Z11, Z12, Z13, Z14, Z15); \
	RET;                                \
middle:                                 \
	SIXTEEN(do, VMOVUPS, const_saveVectors, Y0, Y1, Y2, Y3, Y4, Y5, Y6, Y7, Y8, Y9, Y10, Y11, Y12, Y13, Y14, Y15); \
	RET;                                \
narrow:                                 \
	SIXTEEN(do, MOVUPS, const_saveVectors, X0, X1, X2, X3, X4, X5, X6, X7, X8, X9, X10, X11, X12, X13, X14, X15); \
	RET

// SUSPEND leaves the native stack as it is, and goes on in the trampoline, at the address in a word.
#define SUSPEND(word) \
	MOVQ SP, BX;                    \
	SUBQ R15, BX;                   \
	MOVQ BX, const_linkNative(R15); \
	MOVQ const_linkGo(R15), SP;     \
	MOVQ word, BX;                  \
	JMP  BX

// EXIT is the routine of an exit, whose number is in AX.
#define EXIT \
	MOVQ R14, const_ctxPoll(R15); \
	ADDL $const_stopExit, AX;     \
	SUSPEND(const_frameExit(SP))

// CALL_GO calls the closure in DX, whose address is in R12.
#define CALL_GO \
	MOVQ  (TLS), R14; \
	XORPS X15, X15;   \
	CALL  R12

// REPLAY empties the log of the entry in R10. That function has no check of the stack, so it is no safe point.
#define REPLAY \
	MOVQ R15, AX;               \
	MOVQ Entry_replay(R10), DX; \
	MOVQ (DX), R12;             \
	CALL_GO

// INT_ARGUMENTS loads the integer registers of a common call from consecutive words.
#define INT_ARGUMENTS(at, base) \
	MOVQ (at+0)(base), AX;  \
	MOVQ (at+8)(base), BX;  \
	MOVQ (at+16)(base), CX; \
	MOVQ (at+24)(base), DI; \
	MOVQ (at+32)(base), SI; \
	MOVQ (at+40)(base), R8

// INT_RESULTS stores the integer results of a common call.
#define INT_RESULTS \
	MOVQ AX, (const_ctxTransfer+0)(R15);  \
	MOVQ BX, (const_ctxTransfer+8)(R15);  \
	MOVQ CX, (const_ctxTransfer+16)(R15); \
	MOVQ DI, (const_ctxTransfer+24)(R15)

// AFTER_CALL resumes the code, at once unless the frame has moved.
#define AFTER_CALL \
	CMPQ SP, const_linkGo(R15); \
	JNE  moved;                 \
	JMP  afterExit<>(SB)

// START runs the code, and goes on with what follows when it stops. The bytes are LEAQ 5(RIP), AX, which skips the JMP.
#define START \
	BYTE $0x48; BYTE $0x8d; BYTE $0x05; LONG $5; \
	JMP  start<>(SB)

// RESUME goes back to the native stack.
#define RESUME \
	MOVQ const_linkNative(R15), BX; \
	LEAQ (R15)(BX*1), SP

// func enterInline(e *Entry, s *State, args, results unsafe.Pointer)
TEXT ·enterInline(SB), 0, $4800-32
#define FRAME 4800
#include "enter_amd64.h"
#undef FRAME
#undef FIND

// func enterPooled(e *Entry, s *State, args, results unsafe.Pointer, r *roots, ctx unsafe.Pointer)
TEXT ·enterPooled(SB), 0, $800-48
#define POOLED
#define FRAME 800
#include "enter_amd64.h"

// The frame of a leaf is 32 bytes for its calls to Go, the native stack, the saved registers, the link words, the context and const_leafWords words.
#define LEAF_FIND \
	MOVQ e+0(FP), R10; \
	LEAQ const_leafContext(SP), R15

// LEAF_CONTEXT sets the poll counter and the stack limit, which are neighbors, and the yield routine.
#define LEAF_CONTEXT(routine) \
	LEAF_FIND;                       \
	MOVUPS Entry_leafStart(R10), X0; \
	MOVUPS X0, const_ctxPoll(R15);   \
	LEAQ   routine(SB), AX;          \
	MOVQ   AX, const_ctxYieldExit(R15)

#define LEAF_CALL \
	MOVQ  Entry_address(R10), AX;               \
	ADJSP $-(const_leafContext+const_saveHigh); \
	CALL  AX;                                   \
	ADJSP $(const_leafContext+const_saveHigh);  \
	LEAQ  LEAF_FRAME(SP), BP

// LEAF_NARROW clears the upper parts of the vector registers, if the entry in R10 has used them.
#define LEAF_NARROW \
	CMPB Entry_vectorBytes(R10), $16; \
	JE   2(PC);                       \
	VZEROUPPER

// LEAF_RETURN returns nil or the trap, in the two words of an error, or goes on after a yield. The call of faulted does not return.
#define LEAF_RETURN(itable, data) \
	TESTL AX, AX;               \
	JNE   stopped;              \
	MOVQ  $0, itable;           \
	MOVQ  $0, data;             \
	RET;                        \
fault:                          \
	LEAF_NARROW;                \
	MOVQ  R15, 0(SP);           \
	CALL  ·faulted(SB);         \
trap:                           \
	TRAPPED;                    \
	MOVQ  R10, 0(SP);           \
	MOVQ  R15, 8(SP);           \
	CALL  ·trapped(SB);         \
failed:                         \
	MOVQ  16(SP), AX;           \
	MOVQ  AX, itable;           \
	MOVQ  24(SP), AX;           \
	MOVQ  AX, data;             \
	RET;                        \
stopped:                        \
	MOVQ  e+0(FP), R10;         \
	CMPL  AX, $const_stopYield; \
	JB    trap;                 \
	JA    fault

// func leaf(e *Entry, args unsafe.Pointer, ctx context.Context) (first, second uint64, err error)
TEXT ·leaf(SB), 0, $3208-64
	NO_LOCAL_POINTERS
	LEAF_CONTEXT(yieldLeaf<>)
	MOVQ args+8(FP), R12
	ARGUMENTS
	LEAF_CALL
	MOVQ 0(R15), BX
	MOVQ BX, first+32(FP)
	MOVQ 8(R15), BX
	MOVQ BX, second+40(FP)
	LEAF_RETURN(err_itable+48(FP), err_data+56(FP))

	CALL putVectors<>(SB)
	LEAF_NARROW
	MOVQ ctx_itable+16(FP), AX
	MOVQ AX, 0(SP)
	MOVQ ctx_data+24(FP), AX
	MOVQ AX, 8(SP)
	CALL ·yielded(SB)
	CMPQ 16(SP), $0
	JNE  failed

	// This frame may have moved.
	LEAF_FIND
	LEAQ (const_saveHigh-8)(R15), BX
	MOVQ BX, const_ctxEntryStack(R15)
	CALL getVectors<>(SB)
	JMP  afterYield<>(SB)

// func packed(e *Entry, in, out unsafe.Pointer) (err error)
TEXT ·packed(SB), 0, $3208-40
	NO_LOCAL_POINTERS
	LEAF_CONTEXT(abandon<>)
	MOVQ Entry_data(R10), AX
	MOVQ AX, const_ctxDataBase(R15)
	MOVQ in+8(FP), DI
	MOVQ out+16(FP), SI
	MOVQ R15, DX
	LEAF_CALL
	LEAF_RETURN(err_itable+24(FP), err_data+32(FP))

	LEAF_NARROW
	MOVQ ·ErrLong(SB), AX
	MOVQ AX, 16(SP)
	MOVQ ·ErrLong+8(SB), AX
	MOVQ AX, 24(SP)
	JMP  failed

// start calls the entry in R10 on the native stack, whose top is at the offset in BX from the context, and then goes on at AX.
// It is jumped to: once runs nest deeper than the processor's stack of return addresses, each return is mispredicted.
TEXT start<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ AX, const_linkContinue(R15)
	MOVQ AX, const_frameExit(SP)
	MOVQ Entry_address(R10), AX
	LEAQ (R15)(BX*1), SP
	CALL AX
	MOVQ const_linkGo(R15), SP
	MOVQ const_linkContinue(R15), BX
	JMP  BX

// divertExits makes the exits of this run go on at its own return address.
TEXT divertExits<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ 0(SP), BX
	MOVQ BX, (8+const_frameExit)(SP)
	RET

TEXT exit<>(SB), NOSPLIT|NOFRAME, $0
	EXIT

// exitWide is exit for code that uses the upper parts of the vector registers.
TEXT exitWide<>(SB), NOSPLIT|NOFRAME, $0
	VZEROUPPER
	EXIT

TEXT afterExit<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ const_ctxPoll(R15), R14
	RESUME
	RET

// WANTED goes to a label if the stack is low, if the runtime wants the goroutine, or if it is time to look at the context. It changes AX.
#define WANTED(label) \
	CMPQ SP, const_ctxStackLimit(R15);                      \
	JCS  label;                                             \
	ADDB $(256/const_yieldsPerLeave), const_linkYields(R15); \
	JCS  label;                                             \
	MOVQ (TLS), AX;                                         \
	MOVQ const_stackGuard(AX), AX;                          \
	CMPQ AX, const_linkGo(R15);                             \
	JCC  label

// yield goes straight back to the code, unless there is a reason to leave for Go.
TEXT yield<>(SB), NOSPLIT|NOFRAME, $0
	ADDQ $const_pollBudget, R14
	MOVQ AX, const_saveInts(R15)
	WANTED(leave)
	MOVQ const_saveInts(R15), AX
	RET

leave:
	MOVQ const_saveInts(R15), AX
	JMP  leaveYield<>(SB)

// yieldLeaf is yield for a leaf, whose trampoline has left the link words unset. It sets them so that leaving looks like the entry's return.
TEXT yieldLeaf<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ AX, const_saveInts(R15)
	LEAQ const_saveHigh(R15), AX
	MOVQ AX, const_linkGo(R15)
	MOVQ -8(AX), AX
	MOVQ AX, const_linkContinue(R15)
	MOVQ const_saveInts(R15), AX
	JMP  yield<>(SB)

// abandon is the yield routine of a packed entry. It returns as the entry would.
TEXT abandon<>(SB), NOSPLIT|NOFRAME, $0
	MOVL $const_stopYield, AX
	LEAQ (const_saveHigh-8)(R15), SP
	RET

// yieldManaged is yield for managed code, which reaches a safe point only when it asks for
// one. Where yield would leave, this tells the code to ask. It also leaves to empty the log.
TEXT yieldManaged<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ $const_pollBudget, R14
	CMPQ const_ctxRequest(R15), $0
	JNE  leave
	MOVQ AX, const_saveInts(R15)
	WANTED(pending)
	JMP  logged

pending:
	MOVQ $1, const_ctxPending(R15)

logged:
	LEAQ const_logStart(R15), AX
	CMPQ AX, const_ctxLogCursor(R15)
	MOVQ const_saveInts(R15), AX
	JNE  leave
	RET

leave:
	JMP leaveYield<>(SB)

TEXT leaveYield<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ R14, const_ctxPoll(R15)
	INTS(PUT)
	MOVL $const_stopYield, AX
	SUSPEND(const_linkContinue(R15))

TEXT afterYield<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ const_ctxPoll(R15), R14
	RESUME
	INTS(GET)
	RET

// afterFault is where the signal handler sends code that has faulted. In a leaf it returns as the entry would.
TEXT ·afterFault(SB), NOSPLIT|NOFRAME, $0-0
	MOVL $const_stopFault, AX
	CMPQ const_ctxStackLimit(R15), $const_leafLimit
	JNE  suspend
	LEAQ (const_saveHigh-8)(R15), SP
	RET

suspend:
	SUSPEND(const_linkContinue(R15))

TEXT putVectors<>(SB), NOSPLIT|NOFRAME, $0
	VECTORS(PUT)

TEXT getVectors<>(SB), NOSPLIT|NOFRAME, $0
	VECTORS(GET)

// func goroutine() uintptr
TEXT ·goroutine(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET

// func routines() (exit, exitWide, yield, yieldManaged uintptr)
TEXT ·routines(SB), NOSPLIT, $0-32
	LEAQ exit<>(SB), AX
	MOVQ AX, exit+0(FP)
	LEAQ exitWide<>(SB), AX
	MOVQ AX, exitWide+8(FP)
	LEAQ yield<>(SB), AX
	MOVQ AX, yield+16(FP)
	LEAQ yieldManaged<>(SB), AX
	MOVQ AX, yieldManaged+24(FP)
	RET

// func probe(code, stack uintptr, words *[5]uint64, count int, context *uint64, mxcsr uint32, outcome *Outcome)
//
// The image keeps the System V registers.
TEXT ·probe(SB), NOSPLIT, $8-56
	MOVQ    outcome+48(FP), R12
	STMXCSR 0(SP)
	CMPL    mxcsr+40(FP), $0
	JE      2(PC)
	LDMXCSR mxcsr+40(FP)
	MOVQ    words+16(FP), R10
	MOVQ    count+24(FP), R11
	MOVQ    context+32(FP), AX
	WORDS(R10, R11, AX, call)

call:
	MOVQ    code+0(FP), AX
	MOVQ    stack+8(FP), R10
	MOVQ    SP, BX
	MOVQ    R10, SP
	STMXCSR Outcome_Before(R12)
	CALL    AX
	STMXCSR Outcome_After(R12)
	MOVQ    BX, SP
	MOVL    AX, Outcome_Tag(R12)
	LDMXCSR 0(SP)
	RET
