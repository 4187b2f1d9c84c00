package imports

import "github.com/residua/residua/tools/support/importgraph"

type patterns = []importgraph.Pattern

// A moduleRule lists what a module may import besides the standard library.
type moduleRule struct {
	siblings   patterns
	thirdParty patterns
}

const (
	arch = "golang.org/x/arch/..."
	mod  = "golang.org/x/mod/..."
	sys  = "golang.org/x/sys/..."
)

// testLibraries are open to every module's tests.
var testLibraries = patterns{"github.com/google/go-cmp/...", "pgregory.net/rapid"}

// peerModules may import anything, other compilers and VMs included.
var peerModules = map[string]bool{"gates/bench": true, "gates/vms": true}

var moduleRules = map[string]moduleRule{
	"core":       {},
	"corpus":     {patterns{"core"}, patterns{"pgregory.net/rapid"}},
	"machineir":  {patterns{"core"}, nil},
	"x64target":  {patterns{"core", "machineir"}, patterns{arch}},
	"x64image":   {patterns{"core", "machineir", "x64target"}, patterns{arch}},
	"x64native":  {patterns{"core", "machineir", "x64target", "x64image"}, patterns{sys}},
	"x64process": {patterns{"core", "machineir", "x64target", "x64image", "x64native"}, patterns{sys}},
	"tools": {
		patterns{"core", "machineir", "x64target", "x64image", "x64native", "x64process", "corpus"},
		patterns{arch, mod, sys, "golang.org/x/tools/...", "golang.org/x/sync"},
	},
	"gates": {
		patterns{"core", "machineir", "x64target", "x64image", "x64native", "x64process", "corpus", "tools"},
		append(patterns{arch, mod, sys}, testLibraries...),
	},
}

// confinedUses lists the only packages in which each kind of use may appear,
// in code or in tests.
var confinedUses = map[importgraph.Kind]patterns{
	importgraph.Cgo:      {"gates/coracle/...", "gates/bench/..."},
	importgraph.Linkname: {"gates/coracle/...", "gates/bench/..."},
}

// A ban keeps some packages from importing others, in code other than tests.
// Packages of this repository are named without the module prefix.
type ban struct {
	why      string
	from     patterns // the packages that it binds
	except   patterns // those among them that it does not
	imports  patterns // what they may not import
	indirect bool     // whether an import through other packages counts too
}

// libraries are the modules that users import.
var libraries = patterns{"core/...", "corpus/...", "machineir/...", "x64target/...", "x64image/...", "x64native/...", "x64process/..."}

// passes are lowering and the optimizer. Every other pass imports one of the last three.
var passes = patterns{"machineir/lower", "machineir/opt", "machineir/internal/gc", "machineir/internal/ssa", "machineir/internal/facts", "machineir/internal/alias"}

var bans = []ban{
	{
		why:      "the decoder and the validator share no code with what they check",
		from:     patterns{"x64image/..."},
		except:   patterns{"x64image/compose"},
		imports:  patterns{"x64image/compose", "x64target/codegen", "x64target/legalize", "x64target/support/envelope", "x64target/internal/..."},
		indirect: true,
	},
	{
		why:      "the checkers of safety share no code with the passes that they check, nor with the prover",
		from:     patterns{"machineir/internal/proof/..."},
		except:   patterns{"machineir/internal/proof/prover"},
		imports:  append(patterns{"machineir/internal/proof/prover"}, passes...),
		indirect: true,
	},
	{
		why:      "the validator shares no code with the passes",
		from:     patterns{"x64image/..."},
		imports:  passes,
		indirect: true,
	},
	{
		why:     "one routine contains every child",
		from:    libraries,
		except:  patterns{"x64process/contain"},
		imports: patterns{"os/exec"},
	},
	{
		why:     "only the runner and the containment routine make system calls",
		from:    patterns{"core/...", "corpus/...", "machineir/...", "x64target/...", "x64image/..."},
		imports: patterns{"syscall", "golang.org/x/sys/unix"},
	},
	{
		why:      "a library opens no connection and loads no plugin",
		from:     libraries,
		imports:  patterns{"net", "net/http/...", "plugin"},
		indirect: true,
	},
	{
		why:     "candidate code is consumed only by the gate that qualifies it",
		from:    append(patterns{"tools/..."}, libraries...),
		except:  patterns{"x64process/qualify", "tools/internal/attest", "tools/support/conformance"},
		imports: patterns{"x64native/candidate"},
	},
	{
		why:     "an evidence image runs only as an artifact or as a candidate",
		from:    libraries,
		except:  patterns{"x64native/evidence", "x64native/candidate"},
		imports: patterns{"x64native/internal/oneshot"},
	},
	{
		why:      "no ordinary runner can reach the candidate policy",
		from:     patterns{"x64native/jit", "x64native/evidence", "x64process"},
		imports:  patterns{"x64native/candidate", "machineir/support/taildup"},
		indirect: true,
	},
	{
		why:      "code from a C compiler is not validated, so only the oracle's tests may make or load it",
		from:     append(patterns{"tools/...", "gates/..."}, libraries...),
		imports:  patterns{"machineir/support/cemit", "gates/coracle/..."},
		indirect: true,
	},
	{
		why:     "misbehaving workers exist only in tests",
		from:    patterns{"gates/..."},
		imports: patterns{"gates/internal/rogue"},
	},
}
