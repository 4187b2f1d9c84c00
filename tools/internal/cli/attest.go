package cli

import (
	"cmp"
	"flag"
	"fmt"
	"strings"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/tools/internal/attest"
	"github.com/residua/residua/tools/internal/subject"
	"github.com/residua/residua/x64native/evidence"
	"github.com/residua/residua/x64process/contain"
)

func attestCommand() command {
	return command{
		name: "attest", operands: "[FILE FUNC CASES]", summary: "run cases in child processes and seal the evidence",
		details: "Runs each case in a fresh child process, which compiles from source, and checks\nit against Machine IR. With no operands the cases are the 51 conformance cases.\n" +
			"CASES is a JSON file: a list of cases, each a list of FUNC's arguments or an\nobject of them by name. The hash printed as \"code\" is the one for jit.Attested.\n\n" + valuesHelp,
		examples: []string{"attest -o evidence.json", "attest -candidate", "attest -o evidence.json rule.go Score cases.json"},
		setup: func(flags *flag.FlagSet) action {
			l := newLoader(flags)
			output := flags.String("o", "", "write the evidence to `file`")
			candidate := flags.Bool("candidate", false, "qualify the candidate policy: profile-guided layout and tail duplication")
			return func(e *env, operands []string) error { return attestCases(e, l, operands, *candidate, *output) }
		},
	}
}

func attestCases(e *env, l *loader, operands []string, candidate bool, output string) error {
	var user *attest.UserSuite
	if len(operands) == 3 {
		s, rest, err := l.load(e, operands)
		if err != nil {
			return err
		}
		name := strings.TrimPrefix(rest[0], "@")
		if err := l.checkOutput(e, output, name); err != nil {
			return err
		}
		cases, err := subject.ReadFile(name)
		if err != nil {
			return err
		}
		spec, err := s.Spec(contain.MaxInput)
		if err != nil {
			return err
		}
		user = &attest.UserSuite{Spec: spec, Cases: string(cases)}
	} else if len(operands) > 0 || len(l.static) > 0 {
		return errOperands
	}
	run := attest.Run
	if candidate {
		run = attest.Qualify
	}
	w, err := worker()
	if err != nil {
		return err
	}
	w.Done = func(done, all int) { e.progress.show("cases", done, all) }
	f, err := run(e.ctx, user, w)
	if err != nil {
		return err
	}
	if output != "" {
		if err := f.Write(output); err != nil {
			return err
		}
	}
	fields, hashes, cases := summarize(f)
	return e.print(fields, hashes+cases+", each in its own child, agree with Machine IR\n")
}

// summarize returns the hashes that stand for a file's evidence, for JSON and as text, and a phrase that counts its cases.
func summarize(f *attest.File) (fields map[string]any, text, cases string) {
	fields = map[string]any{}
	hash := func(name string, h seal.Hash) {
		fields[name], text = h, text+fmt.Sprintf("%-12s %v\n", name, h)
	}
	if r := f.Report; r != nil {
		hash("manifest", r.Results.Manifest)
		hash("results", r.Results.Seal)
		hash("isolated", r.Seal)
		if code, ok := soleCode(r.Results.Executions); ok {
			hash("code", code)
		}
		fields["cases"] = len(r.Receipts)
		return fields, text, fmt.Sprintf("%d cases", len(r.Receipts))
	}
	q := f.Qualification
	hash("manifest", q.Manifest)
	hash("capsule", q.Capsule)
	hash("correctness", q.Correctness)
	hash("isolated", q.Seal)
	fields["cases"], fields["candidates"], fields["baselines"] = len(q.Receipts), q.Candidates, q.Baselines
	return fields, text, fmt.Sprintf("%d candidate and %d baseline cases", q.Candidates, q.Baselines)
}

// soleCode returns the hash that jit.Attested takes, if every case ran the same code.
func soleCode(runs []evidence.Execution) (code seal.Hash, ok bool) {
	for i, run := range runs {
		if i > 0 && run.Identity.Code != code {
			return seal.Hash{}, false
		}
		code = run.Identity.Code
	}
	return code, len(runs) > 0
}

func verifyCommand() command {
	return command{
		name: "verify", operands: "FILE", summary: "recheck an evidence file from its source",
		details:  "Compiles the source that the evidence is about, evaluates each case, and names the\nfirst field that differs. If an older compiler made the file, the seals and\nresults are checked, but the bytes cannot be replayed: no hash of them is\nprinted, and the exit code is 5. It is 5 too, with nothing checked, if this\ncompiler refuses the source of such a file.",
		examples: []string{"verify evidence.json"},
		setup:    func(*flag.FlagSet) action { return verify },
	}
}

func verify(e *env, operands []string) error {
	if len(operands) != 1 {
		return errOperands
	}
	f, err := attest.Read(operands[0])
	if err != nil {
		return err
	}
	replayed, err := f.Verify()
	if err != nil {
		return fmt.Errorf("%s: %w", operands[0], err)
	}
	if !replayed {
		return printUnreplayed(e, f)
	}
	// Nothing in a file can show where its cases ran, so that is not said here.
	fields, hashes, cases := summarize(f)
	fields["replayed"] = true
	return e.print(fields, hashes+cases+" agree with Machine IR\nverified: seals, results and bytes match the source\n")
}

// printUnreplayed reports on a file that names an older compiler. Anyone can write such a file about
// any bytes, and every seal but the manifest covers their hashes, so only the manifest is shown.
func printUnreplayed(e *env, f *attest.File) error {
	all, _, _ := summarize(f)
	manifest, cases := all["manifest"], all["cases"]
	err := e.print(map[string]any{"manifest": manifest, "cases": cases, "replayed": false}, fmt.Sprintf(
		"manifest     %v\nthe seals hold, and the results of %v cases match the source\n"+
			"the bytes were not replayed, as the file names an older compiler; run `residua attest` for new evidence\n", manifest, cases))
	return cmp.Or[error](err, reported(exitNotReplayed))
}
