package helm

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"
	"text/template"

	"github.com/schedtest/sched-test/engine/internal/testing/filetest"
)

func execute(ctx context.Context, text string) (string, error) {
	parsed, err := template.New("t").Funcs(boundedFuncs(ctx)).Parse(text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = parsed.Execute(&out, nil)
	return out.String(), err
}

func TestMeteringChangesNoOutput(t *testing.T) {
	chance := rand.New(rand.NewPCG(1, 2))
	pick := func(texts ...string) string { return texts[chance.IntN(len(texts))] }
	action := func(text string) string {
		return pick("", " ", "\n  ", "x", " { ") + pick("{{", "{{- ", "{{-\n") + text + pick("}}", " -}}") + pick("", " ", "\n", " y ")
	}
	var body func(depth int) string
	body = func(depth int) string {
		switch chance.IntN(1 + 2*depth) {
		case 0:
			return pick("", action("-1"), action("/* note */"), action("/* note */")+action("2"))
		case 1:
			return action(pick("if true", "with 0", "range 0")) + body(depth-1) + action("else") + body(depth-1) + action("end")
		}
		return action("range 2") + body(depth-1) + action("end")
	}
	for range 2000 {
		text := action(`define "a"`) + body(2) + action("end") + body(3) + action(`template "a"`)
		want, err := execute(t.Context(), text)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := execute(t.Context(), string(metered(text))); got != want || err != nil {
			t.Fatalf("%q renders %q, %v; want %q", metered(text), got, err, want)
		}
	}
}

func TestAnAbandonedRenderingStops(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	for _, text := range []string{"{{ range 2 }}{{ end }}", `{{ define "a" }}x{{ end }}{{ template "a" }}`} {
		_, err := execute(ctx, string(metered(text)))
		filetest.Contains(t, err, context.Canceled.Error())
	}
}
