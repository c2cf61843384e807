package policy

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

const ruleHeader = "package schedtest.rules.my_rule\n\n"

func load(t *testing.T, f files) (*Set, diag.List) {
	t.Helper()
	return Load([]scenario.Path{{Path: f.write(t)}})
}

func TestLoadRefuses(t *testing.T) {
	const fine = ruleHeader + `deny contains "no"`
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"bad syntax":           {files{"p.rego": ruleHeader + `deny contains "x" if { 1 + }`}, "p.rego:3:28: unexpected }"},
		"unsafe variable":      {files{"p.rego": ruleHeader + "deny contains msg if true"}, "p.rego:3:15: var msg is unsafe"},
		"empty file":           {files{"p.rego": ""}, "p.rego:1:1: empty module"},
		"no file":              {files{"notes.txt": ""}, "holds no .rego file"},
		"misspelt head":        {files{"p.rego": ruleHeader + `denny contains "x"`}, "p.rego:1:1: package schedtest.rules.my_rule defines neither deny nor warn"},
		"other package":        {files{"p.rego": "package other\ndeny contains \"x\""}, "package other would never be evaluated"},
		"idle plugin":          {files{"p.rego": "package schedtest.plugins.p\nscores := 1"}, "defines neither reject nor score"},
		"unused library":       {files{"p.rego": fine, "lib.rego": "package lib\nx := 1"}, "lib.rego:1:1: package lib would never be evaluated"},
		"only tests":           {files{"p_test.rego": "package p\ntest_x if true"}, "only unit tests"},
		"misspelt input":       {files{"p.rego": ruleHeader + `deny contains "x" if input.pod`}, `p.rego:3:22: input has no "pod", only nodes, objects, pods, step; did you mean "pods"?`},
		"misspelt second head": {files{"p.rego": fine + "\nwran contains \"x\""}, "p.rego:4:1: wran would never be evaluated"},
		"a Gatekeeper head":    {files{"p.rego": fine + "\nviolation contains \"x\""}, "this package's outputs are deny and warn"},
		"a rule in a plugin":   {files{"p.rego": "package schedtest.plugins.p\nscore := 1\ndeny contains \"x\""}, "outputs are reject and score"},
		"a Conftest head":      {files{"p.rego": fine + "\ndeny_root contains `x`"}, "deny_root would never be evaluated"},
		"a typo beside a test": {files{"p.rego": ruleHeader + "deny contains `x` if input.pod\ntest_x if deny with input as {}"}, `input has no "pod"`},
		"misspelt field":       {files{"p.rego": ruleHeader + `deny contains "x" if input.pods[_].spec.nodename`}, `p.rego:3:41: a PodSpec has no field "nodename"; did you mean "nodeName"?`},
		"behind variables":     {files{"p.rego": ruleHeader + `deny contains "x" if { some p in input.pods; some c in p.spec.containers; not c.resources.Limit }`}, `did you mean "limits"?`},
		"behind every":         {files{"p.rego": ruleHeader + `deny contains "x" if every n in input.nodes { n.metadata.lables }`}, `did you mean "labels"?`},
		"missing data":         {files{"p.rego": ruleHeader + `deny contains "x" if data.lib.bad`}, "no policy defines data.lib.bad"},
		"one name twice":       {files{"a.rego": fine, "b.rego": "package schedtest.rules.team.my_rule\nwarn contains \"x\""}, `also defines the rule "my-rule"`},
		"blind as a string":    {files{"p.rego": "# METADATA\n# custom:\n#   blind_to_names: sure\n" + fine}, "must be true or false"},
		"too large":            {files{"p.rego": fine + strings.Repeat("\n", largestFile)}, "over the limit of 1 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			set, errs := load(t, c.files)
			if wantError(t, errs[:min(1, len(errs))], c.want); set.HasUserRules() {
				t.Error("a set with errors has rules")
			}
		})
	}
}

// These are refused when they are compiled, so none is ever called.
func TestFunctionsThatReachOutsideDoNotCompile(t *testing.T) {
	for _, call := range []string{
		`http.send({})`, `net.lookup_ip_addr("")`, `opa.runtime()`, `time.now_ns()`, `time.clock([0, "Local"])`,
		`rand.intn("", 2)`, `uuid.rfc4122("")`, `json.match_schema({}, {})`,
	} {
		name, _, _ := strings.Cut(call, "(")
		_, errs := load(t, files{"p.rego": ruleHeader + `deny contains "x" if ` + call})
		wantError(t, errs, "p.rego:3:22: "+name+" is not available to policies")
	}
	for _, function := range capabilities().Builtins {
		if ast.BuiltinMap[function.Name].Nondeterministic {
			t.Errorf("%s is available", function.Name)
		}
	}
}

func TestLoadAccepts(t *testing.T) {
	const rule = ruleHeader + "deny contains \"x\" if {\n\tinput.step == `start`\n}\n"
	wide := "\xff\xfe"
	for _, unit := range utf16.Encode([]rune(rule)) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	for name, f := range map[string]files{
		"CRLF and a byte order mark": {"p.rego": "\ufeff" + strings.ReplaceAll(rule, "\n", "\r\n")},
		"UTF-16":                     {"p.rego": wide},
		"unit tests beside it":       {"p.rego": rule, "p_test.rego": "package p_test\ntest_x if true"},
		"a package in two files":     {"p.rego": rule, "more/q.rego": ruleHeader + "limit := 1"},
		"an imported library":        {"p.rego": ruleHeader + "import data.lib\ndeny contains \"x\" if lib.bad", "lib.rego": "package lib\nbad if input.pods"},
		"a library by its full name": {"p.rego": ruleHeader + `deny contains "x" if data.lib.bad(1)`, "lib.rego": "package lib\nbad(x) if x > 0"},
		"a helper named violation":   {"p.rego": ruleHeader + "deny contains v if some v in violation\nviolation contains `x`"},
		"any key of a map":           {"p.rego": ruleHeader + "deny contains `x` if { some p in input.pods; p.metadata.labels.nme; p.kind; p.spec.volumes[_].hostPath }"},
		"import rego.v1":             {"p.rego": ruleHeader + "import rego.v1\nwarn contains \"x\""},
	} {
		t.Run(name, func(t *testing.T) {
			set, errs := load(t, f)
			if len(errs) > 0 || !slices.Contains(set.RuleNames(), "my-rule") || len(set.Inputs()) != len(f) {
				t.Errorf("errors %v, files %v", errs, set.Inputs())
			}
		})
	}
}

func TestFilesAreCompiledOnce(t *testing.T) {
	dir := files{"p.rego": ruleHeader + `deny contains "x"`}.write(t)
	sets := make([]*Set, 8)
	var group sync.WaitGroup
	for i := range sets {
		group.Go(func() { sets[i], _ = Load([]scenario.Path{{Path: dir}, {Path: filepath.Join(dir, "p.rego")}}) })
	}
	group.Wait()
	if len(slices.Compact(sets)) != 1 || len(sets[0].rules) != 1 {
		t.Errorf("got the sets %v", sets)
	}
}
