package corevm0

// BranchMix returns the main workload, of (ArrayF64, I64). For each repetition
// and element it advances a state by 17 modulo 97, then adds the element to a
// sum if the state is under 48 and subtracts it otherwise.
func BranchMix() *Program {
	return mustAssemble([]Type{ArrayF64, I64}, []Type{I64, F64, I64, I64, I64}, `
		K0 S0 F S1 K0 S2
		L2 A1 ge Z11 J60
		K0 S3 A0 len S4
		L3 L4 ge Z21 J55
		L0 K17 add S0
		L0 K97 ge Z33 L0 K97 sub S0
		L0 K48 lt Z44
		L1 A0 L3 get fadd S1 J50
		L1 A0 L3 get fsub S1
		L3 K1 add S3 J16
		L2 K1 add S2 J6
		L1 ret`)
}

// Bounds returns the workload that gives element 1 of its array, after a load
// of element 0 whose value is unused but whose bounds check must stay.
func Bounds() *Program {
	return mustAssemble([]Type{ArrayF64}, []Type{F64}, "A0 K0 get S0 A0 K1 get ret")
}

// FourOpcode returns the program that gives element 0 of its array.
func FourOpcode() *Program { return mustAssemble([]Type{ArrayF64}, nil, "A0 K0 get ret") }

func mustAssemble(args, locals []Type, text string) *Program {
	p, err := Assemble(args, locals, text)
	if err != nil {
		panic(err)
	}
	return p
}

// LargeResult is what [BranchMix] returns on [LargeInput].
const LargeResult = -1094.8671875

// LargeInput returns the benchmark's 65,536 elements and 64 repetitions.
func LargeInput() (array []float64, reps int64) {
	random := lcg(0x4e41555847425431)
	array = make([]float64, 1<<16)
	for i := range array {
		array[i] = (float64(random.next()>>20&4095) - 2048) / 256
	}
	return array, 64
}

// lcg is the linear congruential generator that defines the generated inputs.
type lcg uint64

func (s *lcg) next() uint64 {
	*s = *s*6364136223846793005 + 1442695040888963407
	return uint64(*s)
}
