package cuefile

import (
	"testing"

	"github.com/schedtest/sched-test/engine/internal/testing/filetest"
)

func TestAFileIsEvaluated(t *testing.T) {
	docs, errs := Parse([]byte("import \"strings\"\nname: strings.ToLower(\"CAFÉ\")\n_half: 1 / 2\nlist: [_half, {up: *true | false}]\n"), "f.cue")
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	filetest.Contains(t, string(docs[0].JSON()), `{"name":"café","list":[0.5,{"up":true}]}`)
	filetest.Contains(t, docs[0].Get("list").Pos(), "f.cue:4:")
}

func TestErrorsNameTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\na: 2\n":                        "f.cue:2:4: a: conflicting values",
		"a: int\n":                            "f.cue:1:4: a: incomplete value",
		"import \"tool/exec\"\na: exec.Run\n": `f.cue:1:8: cannot import "tool/exec"`,
	} {
		_, errs := Parse([]byte(text), "f.cue")
		filetest.Contains(t, errs, want)
	}
}
