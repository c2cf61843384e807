package runner

import (
	"fmt"
	"maps"
	"slices"
)

// maxDifferences is how many are told for one result.
const maxDifferences = 10

// differences compares the verdicts and the canonical runs on two versions.
func differences(before, after *Result) (notes []string) {
	differ := func(format string, args ...any) {
		notes = append(notes, "differs from "+before.Kubernetes+": "+fmt.Sprintf(format, args...))
	}
	if before.Status != after.Status {
		differ("the verdict is %s, and was %s", after.Status, before.Status)
	} else if len(before.Failures) != len(after.Failures) {
		differ("the number of failures is %d, and was %d", len(after.Failures), len(before.Failures))
	}
	// A run that ended in an error has nothing more to compare.
	if before.Status == Error || after.Status == Error {
		return notes
	}
	for _, warning := range onlyIn(after.Warnings, before.Warnings) {
		differ("a new warning: %s", warning.Message)
	}
	for _, warning := range onlyIn(before.Warnings, after.Warnings) {
		differ("no longer a warning: %s", warning.Message)
	}
	// A difference tends to last, so each subject is told of once.
	told := map[string]bool{}
	for i := range min(len(before.Steps), len(after.Steps)) {
		step, was, is := &after.Steps[i], summarize(&before.Steps[i]), summarize(&after.Steps[i])
		subjects := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))
		for _, subject := range slices.Compact(slices.Sorted(slices.Values(subjects))) {
			if aspect, text := was[subject].compare(is[subject]); text != "" && !told[subject+aspect] {
				told[subject+aspect] = true
				differ("after %q, %s %s", step.Name, subject, text)
			}
		}
	}
	switch more := len(notes) - maxDifferences; {
	case len(notes) == 0:
		return []string{"the same as on " + before.Kubernetes + ": the verdict, the warnings, and each pod's node in the canonical run"}
	case more > 1:
		return append(notes[:maxDifferences], fmt.Sprintf("differs from %s in %d more ways", before.Kubernetes, more))
	}
	return notes
}

func onlyIn(findings, others []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
		return slices.ContainsFunc(others, func(o Finding) bool {
			// The messages of a dropped field name the version.
			return o.Rule == f.Rule && o.File == f.File && o.Line == f.Line && o.Object == f.Object
		})
	})
}

// placement is what a workload has come to, or with only nodes set, the cluster.
type placement struct {
	nodes, running, pending int
	pods                    map[string]string
}

func summarize(step *Step) map[string]placement {
	all := map[string]placement{"the cluster": {nodes: len(step.Nodes)}}
	for _, pod := range step.Pods {
		subject := pod.Workload + " in " + pod.Namespace
		p := all[subject]
		if p.pods == nil {
			p.pods = map[string]string{}
		}
		if p.pods[pod.Name] = pod.Node; pod.Running {
			p.running++
		} else if pod.Node == "" {
			p.pending++
		}
		all[subject] = p
	}
	return all
}

// compare says how a later placement differs, if it does.
func (was placement) compare(is placement) (aspect, text string) {
	switch {
	case was.nodes != is.nodes:
		return "nodes", fmt.Sprintf("has %d nodes, and had %d", is.nodes, was.nodes)
	case was.running != is.running || was.pending != is.pending:
		return "counts", fmt.Sprintf("has %d running and %d pending, and had %d and %d", is.running, is.pending, was.running, was.pending)
	}
	for _, name := range slices.Sorted(maps.Keys(is.pods)) {
		if node, existed := was.pods[name]; existed && node != is.pods[name] && node != "" && is.pods[name] != "" {
			return "placement", fmt.Sprintf("is placed otherwise: %s is on %s, and was on %s", name, is.pods[name], node)
		}
	}
	// A dropped field changes the hash in the names of a workload's pods.
	if !slices.Equal(slices.Sorted(maps.Values(was.pods)), slices.Sorted(maps.Values(is.pods))) {
		return "placement", "is on other nodes"
	}
	return "", ""
}
