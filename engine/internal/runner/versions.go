package runner

import (
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// versionSeparator ends the version at the start of a replay token. No cluster's name has it.
const versionSeparator = "/"

// versions gives the options once for each version that they ask for, or as they are if the input
// decides. A replay token that names a version overrides them, and loses that part.
func (o Options) versions() (each []Options, errs diag.List) {
	if text, token, cut := strings.Cut(o.Replay, versionSeparator); cut {
		if _, err := kubeversion.Parse(text); err == nil {
			o.Kubernetes, o.Replay = []string{text}, token
		}
	}
	if len(o.Kubernetes) == 0 {
		return []Options{o}, nil
	}
	for _, text := range o.Kubernetes {
		version, err := kubeversion.Parse(text)
		if err != nil {
			return nil, badQuery("--kubernetes: %v", err)
		}
		one := o
		if one.Kubernetes = []string{version.String()}; !slices.ContainsFunc(each, func(other Options) bool { return *other.version() == version }) {
			each = append(each, one)
		}
	}
	return each, nil
}

// version is nil unless the options ask for exactly one.
func (o Options) version() *kubeversion.Version {
	if len(o.Kubernetes) != 1 {
		return nil
	}
	// versions has refused what does not parse.
	version, _ := kubeversion.Parse(o.Kubernetes[0])
	return &version
}

// OnOneVersion readies the options for work that has one answer.
func (o Options) OnOneVersion() (Options, diag.List) {
	each, errs := o.versions()
	switch {
	case len(errs) > 0:
		return o, errs
	case len(each) > 1:
		return o, badQuery("this takes one version of Kubernetes, and --kubernetes names %d", len(each))
	}
	return each[0], nil
}

// OnVersions calls run for each version that the options ask for. Each result notes how it differs
// from the one before it on the same cluster.
func OnVersions(options Options, run func(Options) []Result) (all []Result, errs diag.List) {
	versions, errs := options.versions()
	compares, omitSteps := len(versions) > 1, options.OmitSteps
	if compares && options.Update {
		return nil, badQuery("a golden file is of one version of Kubernetes, so --update takes one --kubernetes")
	}
	previous := map[string]Result{}
	for _, one := range versions {
		one.OmitSteps = omitSteps && !compares
		for _, result := range run(one) {
			if version := one.version(); version != nil {
				result.pinTo(*version, compares)
			}
			if before, found := previous[result.Cluster]; found {
				result.Notes = append(result.Notes, differences(&before, &result)...)
			}
			previous[result.Cluster] = result
			if omitSteps {
				result.Steps, result.Timeline = nil, nil
			}
			all = append(all, result)
		}
	}
	return all, errs
}

// pinTo makes a result and its replay tokens say which version was asked for.
func (r *Result) pinTo(version kubeversion.Version, named bool) {
	if named || version != kubeversion.Default {
		r.Kubernetes = version.String()
	}
	for _, findings := range [][]Finding{r.Failures, r.Warnings} {
		for i := range findings {
			if found := findings[i].Counterexample; found != nil {
				pinned := *found
				pinned.Replay = version.String() + versionSeparator + found.Replay
				findings[i].Counterexample = &pinned
			}
		}
	}
}

var versionFixes = map[string]string{
	sim.RuleDroppedField: "leave it out, or say which version the cluster runs with the key kubernetes or --kubernetes",
	sim.RuleDisabledAPI:  "use a stable API version; if the cluster has this one turned on, annotate the object with sched-test/ignore: " + sim.RuleDisabledAPI,
}

// VersionWarnings lists those of the program that are about some objects.
func VersionWarnings(w *sim.World, among func(api.Key) bool) (warnings []Warning) {
	for _, warning := range w.Program.VersionWarnings {
		if among(warning.Key) {
			warnings = append(warnings, WarningAbout(warning.Key, warning.Pos, warning.Rule, warning.Message, versionFixes[warning.Rule]))
		}
	}
	return warnings
}
