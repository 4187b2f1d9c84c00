package bpf

// A Sample is a filter of Ethernet frames, for benchmarks.
type Sample struct {
	Name string
	Code []Instr
}

// Samples returns the benchmarks, [tcpDstPort80] first. [Count] takes some
// milliseconds with any of them on 100,000 [Packets].
func Samples() []Sample {
	return []Sample{
		{"tcp-dst-port-80", tcpDstPort80()},
		{"private-syn", mustAssemble(privateSYN)},
		{"http-get", mustAssemble(httpGet)},
		{"flow-sample", mustAssemble(flowSample)},
	}
}

// tcpDstPort80 returns the filter "tcp dst port 80", for IPv4 and IPv6.
func tcpDstPort80() []Instr {
	return mustAssemble(`
	      ldh [12]
	      jeq #0x86dd, , ipv4
	      ldb [20]
	      jeq #6, , drop
	      ldh [56]
	      jeq #80, keep, drop
	ipv4: jeq #0x800, , drop
	      ldb [23]
	      jeq #6, , drop
	      ldh [20]
	      jset #0x1fff, drop ; a later fragment has no ports
	      ldxb 4*([14]&0xf)
	      ldh [x+16]
	      jeq #80, , drop
	keep: ret #262144
	drop: ret #0`)
}

// tcp4 drops all but the first fragments of TCP over IPv4, and leaves the
// length of the IP header in X.
const tcp4 = `
	ldh [12]
	jeq #0x800, , drop
	ldb [23]
	jeq #6, , drop
	ldh [20]
	jset #0x1fff, drop
	ldxb 4*([14]&0xf)`

// privateSYN keeps connection attempts from private addresses.
const privateSYN = tcp4 + `
	      ldb [x+27]
	      and #0x12
	      jeq #0x02, , drop
	      ld [26]
	      and #0xffff0000
	      jeq #0xc0a80000, keep
	      and #0xfff00000
	      jeq #0xac100000, keep
	      rsh #24
	      jeq #10, , drop
	keep: ret #96
	drop: ret #0`

// httpGet keeps, whole, the segments whose payload starts with "GET ".
const httpGet = tcp4 + `
	      ldb [x+26]
	      and #0xf0
	      rsh #2
	      add x
	      tax
	      ld [x+14]
	      jeq #0x47455420, , drop
	      ld len
	      ret a
	drop: ret #0`

// flowSample keeps one flow in seven, by a hash of addresses and ports.
const flowSample = tcp4 + `
	      ld [x+14]
	      st M[0]
	      ld [26]
	      tax
	      ld [30]
	      xor x
	      mul #0x9e3779b1
	      ldx M[0]
	      add x
	      tax
	      rsh #15
	      xor x
	      mod #7
	      jgt #0, drop
	      ret #128
	drop: ret #0`

func mustAssemble(text string) []Instr {
	code, err := assemble(text)
	if err != nil {
		panic(err)
	}
	return code
}
