package helm

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/Masterminds/sprig/v3"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/schedtest/sched-test/engine/internal/limits"
)

// countStep names the function that meter makes templates call.
const countStep = "countStep"

// boundedFuncs replace the template functions that can take all memory in a few calls, and add
// countStep, which ends the rendering past the limit or once ctx is done.
func boundedFuncs(ctx context.Context) template.FuncMap {
	usual, steps := sprig.TxtFuncMap(), 0
	bounded := func(text string) string {
		checkLength(float64(len(text)))
		return text
	}
	funcs := template.FuncMap{
		countStep: func() (string, error) {
			if steps++; steps > limits.TemplateSteps {
				return "", fmt.Errorf("loops and named templates run more than the limit of %d times", limits.TemplateSteps)
			}
			return "", ctx.Err()
		},
		"print":  func(args ...any) string { return bounded(fmt.Sprint(args...)) },
		"printf": func(format string, args ...any) string { return bounded(fmt.Sprintf(format, args...)) },
		"cat":    func(args ...any) string { return bounded(usual["cat"].(func(...any) string)(args...)) },
		"repeat": func(count int, text string) string {
			checkLength(float64(count) * float64(len(text)))
			return strings.Repeat(text, count)
		},
		"until": func(count int) []int {
			checkLength(float64(count))
			return usual["until"].(func(int) []int)(count)
		},
		"untilStep": func(start, stop, step int) []int {
			checkLength((float64(stop) - float64(start)) / max(math.Abs(float64(step)), 1))
			return usual["untilStep"].(func(int, int, int) []int)(start, stop, step)
		},
		"seq": func(bounds ...int) string {
			for _, bound := range bounds {
				checkLength(float64(bound))
			}
			return usual["seq"].(func(...int) string)(bounds...)
		},
	}
	for _, name := range []string{"indent", "nindent"} {
		funcs[name] = func(spaces int, text string) string {
			checkLength(float64(spaces) * float64(1+strings.Count(text, "\n")))
			return usual[name].(func(int, string) string)(spaces, text)
		}
	}
	return funcs
}

// checkLength panics past the limit, which package template turns into an error at the call.
func checkLength(length float64) {
	if math.Abs(length) > limits.TemplateValue {
		panic(fmt.Errorf("the result is longer than the limit of %d", limits.TemplateValue))
	}
}

// meter makes each loop and named template of a chart and its dependencies start with a call of
// countStep. Package template has no other way to stop one that runs away.
func (c *chartFiles) meter(chart *helmchart.Chart) {
	for _, file := range chart.Templates {
		text := string(file.Data)
		file.Data = once(&c.metered, text, func() []byte { return metered(text) })
	}
	for _, dependency := range chart.Dependencies() {
		c.meter(dependency)
	}
}

// metered adds the calls, and changes neither the lines of a template nor what it renders.
func metered(text string) []byte {
	top, trees := parse.New("top level"), map[string]*parse.Tree{}
	top.Mode = parse.SkipFuncCheck
	if _, err := top.Parse(text, "", "", trees); err != nil {
		return []byte(text) // Helm reports it
	}
	var starts []parse.Pos
	for _, tree := range trees {
		// An empty definition yields to any other of its name, so it must stay empty.
		if tree != top && !parse.IsEmptyTree(tree.Root) {
			starts = append(starts, tree.Root.Pos)
		}
		starts = append(starts, loopBodies(tree.Root)...)
	}
	slices.Sort(starts)
	var out []byte
	var copied parse.Pos
	for _, start := range starts {
		opening := "{{"
		if rest, trims := strings.CutPrefix(text[start:], "{{-"); trims && rest[0] <= ' ' {
			opening = "{{- " // takes over the trimming of what comes before
		}
		out, copied = append(out, text[copied:start]+opening+countStep+"}}"...), start
	}
	return append(out, text[copied:]...)
}

func loopBodies(list *parse.ListNode) (starts []parse.Pos) {
	if list == nil {
		return nil
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch node := node.(type) {
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		case *parse.RangeNode:
			branch, starts = node.BranchNode, append(starts, node.List.Pos)
		}
		starts = append(append(starts, loopBodies(branch.List)...), loopBodies(branch.ElseList)...)
	}
	return starts
}
