// The body of enterInline, and with POOLED that of enterPooled. FRAME is the size of the function's frame.

// FIND loads the context into R15, as after a call to Go, which may have moved that frame.
#ifdef POOLED
#define FIND MOVQ ctx+40(FP), R15
#else
#define FIND LEAQ const_inlineContext(SP), R15
#endif

	NO_LOCAL_POINTERS
	MOVQ e+0(FP), R10
	MOVQ s+8(FP), R11
	FIND

#ifdef POOLED
	MOVQ r+32(FP), AX
	MOVQ AX, const_ctxRoots(R15) // If the code is not managed, this is its stack, which is still empty.
	MOVQ State_top(R11), BX
#else
	MOVQ $0, const_ctxStackLimit(R15)
	MOVQ Entry_top(R10), BX
#endif

	MOVQ   SP, const_linkGo(R15)
	MOVQ   $const_pollBudget, const_ctxPoll(R15)
	MOVUPS Entry_routines(R10), X0
	MOVUPS X0, const_ctxYieldExit(R15)
	MOVQ   State_Fuel(R11), AX
	MOVQ   AX, const_ctxFuel(R15)
	MOVQ   args+16(FP), R12
	ARGUMENTS
	START

	// The code has stopped, and AX says why. Every register but R15 may have changed.
	LEAQ  FRAME(SP), BP
	MOVQ  e+0(FP), R10
	MOVQ  s+8(FP), R11
	MOVQ  const_ctxFuel(R15), BX
	MOVQ  BX, State_Fuel(R11)
	TESTL AX, AX
	JNE   stopped
	MOVQ  results+24(FP), DI
	MOVQ  0(R15), AX
	MOVQ  AX, 0(DI)
	MOVQ  8(R15), AX
	MOVQ  AX, 8(DI)
	MOVQ  Entry_extraResults(R10), CX
	TESTQ CX, CX
	JNE   result

returned:
#ifdef POOLED
	LEAQ  const_logStart(R15), BX
	XORQ  const_ctxLogCursor(R15), BX
	TESTQ BX, Entry_managed(R10)
	JE    done
	REPLAY
#endif

done:
	RET

result:
	MOVQ (const_ctxTransfer-8)(R15)(CX*8), AX
	MOVQ AX, 8(DI)(CX*8)
	DECQ CX
	JNE  result
	JMP  returned

stopped:
	MOVL AX, AX
	MOVL AX, const_frameStop(SP)
	CMPL AX, Entry_firstShort(R10)
	JB   longWay

	// The kind of context stays as it is for the whole run, so its later exits start at one of the next two labels.
	MOVQ    State_Context(R11), BX
	MOVQ    Entry_calls(R10), R13
	CMPQ    BX, Entry_background(R10)
	CMOVQNE Entry_cancellable(R10), R13
	MOVQ    R13, const_framePaths(SP)

#ifdef POOLED
	CMPQ Entry_managed(R10), $0
	JE   unmanaged
	CALL divertExits<>(SB)

	LEAQ FRAME(SP), BP
	LEAQ const_logStart(R15), BX
	CMPQ BX, const_ctxLogCursor(R15)
	JE   arrived
	MOVL AX, const_frameStop(SP)
	MOVQ e+0(FP), R10
	REPLAY
	FIND
	MOVL const_frameStop(SP), AX
	JMP  arrived

unmanaged:
#endif
	CALL divertExits<>(SB)

	// Each of the next four paths takes no further branch until it resumes the code.
	LEAQ FRAME(SP), BP

arrived:
	MOVQ const_framePaths(SP), R13
	MOVQ (R13)(AX*8), R13
	CMPB Call_path(R13), $const_pathIndirect
	JAE  notPlain
	INT_ARGUMENTS(const_ctxTransfer, R15)
	LOAD(placement_floats, 0, X0)
	MOVQ Call_function(R13), DX
	MOVQ (DX), R12
	CALL_GO

	// No safe point comes between the return and the code's rooting of the results.
	FIND
	INT_RESULTS
	AFTER_CALL

moved:
	MOVL $const_stopExit, const_frameStop(SP)
	JMP  resume

notPlain:
	JA   notIndirect
	MOVQ const_ctxTransfer(R15), DX
	ADDQ Call_method(R13), DX
	MOVQ (DX), R12
	CMPQ R12, Call_pruned(R13)
	JE   general
	INT_ARGUMENTS(const_ctxTransfer+8, R15)
	CALL_GO
	FIND
	INT_RESULTS
	AFTER_CALL

notIndirect:
	CMPB Call_path(R13), $const_pathChecked
	JAE  notFloat
	MOVQ (const_ctxTransfer+0)(R15), X0
	MOVQ (const_ctxTransfer+8)(R15), X1
	MOVQ (const_ctxTransfer+16)(R15), X2
	MOVQ Call_function(R13), DX
	MOVQ (DX), R12
	CALL_GO
	FIND
	MOVQ X0, const_ctxTransfer(R15)
	AFTER_CALL

notFloat:
	JA      general
	MOVL    AX, const_frameStop(SP)
	MOVQ    R13, const_frameCall(SP)
	MOVQ    Call_firstArgument(R13), R12
	ADDQ    R15, R12
	INT_ARGUMENTS(0, R12)
	CMPB    Call_pass(R13), $const_passState
	CMOVQEQ s+8(FP), AX
	MOVQ    Call_function(R13), DX
	MOVQ    (DX), R12
	CALL_GO
	FIND
	INT_RESULTS
	MOVQ    const_frameCall(SP), R13
	MOVQ    Call_errorAt(R13), R12
	MOVQ    (R15)(R12*1), AX
	TESTQ   AX, AX
	JNE     checkedFailed
	AFTER_CALL

checkedFailed:
	MOVQ 8(R15)(R12*1), BX
	JMP  fail

general:
	MOVL AX, const_frameStop(SP)
	MOVQ e+0(FP), R10

replayed:
	MOVQ  Entry_calls(R10), R13
	MOVQ  (R13)(AX*8), R13
	MOVQ  s+8(FP), R11
	TESTB $const_served, Call_traits(R13)
	JNE   serve
	MOVQ  R13, const_frameCall(SP)
	TESTB $const_cancels, Call_traits(R13)
	JE    live
	MOVQ  State_Context(R11), BX
	CMPQ  BX, Entry_background(R10)
	JNE   cancellable

live:
	CMPB    (Call_args+placement_rare)(R13), $0
	JNE     rareArgs
	MOVLQSX (Call_args+placement_ints)(R13), R12
	ADDQ    R15, R12
	INT_ARGUMENTS(0, R12)
	LOAD(placement_floats, 0, X0)
	LOAD(placement_floats, 1, X1)

loaded:
	MOVQ    const_ctxTransfer(R15), DX
	ADDQ    Call_method(R13), DX
	CMPB    Call_via(R13), $const_viaFunction
	CMOVQEQ Call_function(R13), DX
	MOVQ    (DX), R12
	CMPQ    R12, Call_pruned(R13)
	JE      pruned
	CALL_GO
	FIND
	MOVQ    const_frameCall(SP), R13
	CMPB    (Call_results+placement_rare)(R13), $0
	JNE     rareResults
	INT_RESULTS
	STORE(placement_floats, 0, X0)

called:
	CMPQ SP, const_linkGo(R15)
	JNE  resume
	JMP  afterExit<>(SB)

longWay:
	CMPL AX, $const_stopExit
	JAE  narrow
	CMPL AX, $const_stopYield
	JB   trapped
	JA   faulted
	CALL putVectors<>(SB)

saved:
	CMPB Entry_vectorBytes(R10), $16
	JE   narrow
	VZEROUPPER

narrow:
#ifdef POOLED
	LEAQ  const_logStart(R15), BX
	XORQ  const_ctxLogCursor(R15), BX
	TESTQ BX, Entry_managed(R10)
	JE    replayed
	REPLAY
	FIND
	MOVQ  e+0(FP), R10
	MOVL  const_frameStop(SP), AX

	// A yield without a request is no safe point: it has left only to empty the log.
	CMPL AX, $const_stopYield
	JNE  replayed
	CMPQ const_ctxRequest(R15), $0
	JE   resume
#endif
	JMP replayed

trapped:
	TRAPPED
	JMP saved

faulted:
#ifdef POOLED
	CMPQ Entry_managed(R10), $0
	JE   saved
	LEAQ const_logEnd(R15), BX // The code may have logged more than its cursor says. The rest of the log is nil.
	MOVQ BX, const_ctxLogCursor(R15)
#endif
	JMP saved

cancellable:
	MOVQ R11, 0(SP)
	CALL ·cancelled(SB)
	CMPB 8(SP), $0
	JNE  done
	FIND
	MOVQ e+0(FP), R10
	MOVQ s+8(FP), R11
	MOVQ const_frameCall(SP), R13
	JMP  live

rareArgs:
	CMPB Call_pass(R13), $const_passContext
	JB   passed
	MOVQ R11, 0(R15)
	JA   passed
	MOVQ State_Context(R11), AX
	MOVQ AX, 0(R15)
	MOVQ (State_Context+8)(R11), AX
	MOVQ AX, 8(R15)

passed:
	MOVQ  (Call_args+placement_stack+8)(R13), CX
	TESTQ CX, CX
	JNE   stackArgs

registerArgs:
	REGISTERS(LOAD, Call_args, intArgs, loaded)
	JMP loaded

stackArgs:
	MOVQ (Call_args+placement_stack)(R13), SI

stackArg:
	MOVLQSX move_context(SI), AX
	MOVLQSX move_stack(SI), BX
	MOVQ    (R15)(AX*1), AX
	MOVQ    AX, (SP)(BX*1)
	ADDQ    $move__size, SI
	DECQ    CX
	JNE     stackArg
	JMP     registerArgs

rareResults:
	REGISTERS(STORE, Call_results, intResults, stored)

stored:
	MOVQ  (Call_results+placement_stack+8)(R13), CX
	TESTQ CX, CX
	JNE   stackResults

checkError:
	CMPB  Call_fails(R13), $0
	JE    called
	MOVQ  0(R15), AX
	TESTQ AX, AX
	JE    called
	MOVQ  8(R15), BX

fail:
	MOVQ  AX, 32(SP)
	MOVQ  BX, 40(SP)
	MOVQ  e+0(FP), AX
	MOVQ  AX, 0(SP)
	MOVQ  s+8(FP), AX
	MOVQ  AX, 8(SP)
	MOVQ  R15, 16(SP)
	MOVL  const_frameStop(SP), AX
	SUBQ  $const_stopExit, AX
	MOVQ  AX, 24(SP)
	CALL  ·failed(SB)
	RET

stackResults:
	MOVQ (Call_results+placement_stack)(R13), SI

stackResult:
	MOVLQSX move_context(SI), AX
	MOVLQSX move_stack(SI), BX
	MOVQ    (SP)(BX*1), BX
	MOVQ    BX, (R15)(AX*1)
	ADDQ    $move__size, SI
	DECQ    CX
	JNE     stackResult
	JMP     checkError

pruned:
	MOVQ e+0(FP), R10
	MOVQ s+8(FP), R11
	MOVL const_frameStop(SP), AX

serve:
	MOVQ R10, 0(SP)
	MOVQ R11, 8(SP)
	MOVQ R15, 16(SP)
	MOVQ AX, 24(SP)
	CALL ·serve(SB)
	CMPB 32(SP), $0
	JE   done

	// This frame may have moved, and the goroutine may be on another thread.
resume:
	FIND
	MOVQ e+0(FP), R10
	MOVQ SP, const_linkGo(R15)

#ifdef POOLED
	MOVQ  r+32(FP), BX
	TESTQ BX, BX
	JE    2(PC)
	MOVQ  BX, const_ctxRoots(R15)
#else
	MOVQ Entry_top(R10), BX
	LEAQ -8(R15)(BX*1), BX
	MOVQ BX, const_ctxEntryStack(R15)
#endif

	MOVQ s+8(FP), R11
	MOVQ State_Fuel(R11), BX
	MOVQ BX, const_ctxFuel(R15)
	CMPL const_frameStop(SP), $const_stopYield
	JE   2(PC)
	JMP  afterExit<>(SB)
	CALL getVectors<>(SB)
	JMP  afterYield<>(SB)
