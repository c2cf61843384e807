package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	ColumnKind  string            `json:"columnKind"`
	Results     []sarifResult     `json:"results"`
	// Properties carries the verdicts: as results, passes would become alerts.
	Properties struct {
		Scenarios []sarifVerdict `json:"scenarios"`
	} `json:"properties"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version"`
	Rules   []sarifRule `json:"rules"`
}

type sarifInvocation struct {
	ExecutionSuccessful bool `json:"executionSuccessful"`
}

type sarifVerdict struct {
	Name      string        `json:"name"`
	Status    engine.Status `json:"status"`
	Certainty string        `json:"certainty,omitempty"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID               string    `json:"id"`
	ShortDescription sarifText `json:"shortDescription"`
	FullDescription  sarifText `json:"fullDescription"`
	Help             sarifText `json:"help"`
}

type sarifResult struct {
	RuleID              string            `json:"ruleId"`
	RuleIndex           int               `json:"ruleIndex"`
	Level               string            `json:"level"`
	Message             sarifText         `json:"message"`
	Locations           []sarifLocation   `json:"locations"`
	PartialFingerprints map[string]string `json:"partialFingerprints"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine   int `json:"startLine"`
			StartColumn int `json:"startColumn,omitempty"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// ownRules describes the findings that no Rego rule makes.
var ownRules = []engine.Rule{
	{Name: ruleInvalidInput, Title: "The input is wrong", Reason: "A scenario, manifest or policy cannot be used as it is written.", Fix: "Mend the line that the message names."},
	{Name: ruleExpectation, Title: "Something did not hold", Reason: "The simulated cluster did not do what was expected of it.", Fix: "Read the causes in the message; sched-test explain shows each node's verdict."},
	{Name: ruleGoldenFile, Title: "The run differs from its golden file", Reason: "Pods are placed otherwise than the golden file records.", Fix: "If the change is meant, run with --update and commit the file."},
	{Name: "duplicate-object", Title: "Two sources define one object differently", Reason: "The one that is applied last wins, and only that one was checked.", Fix: "Remove or rename one of the two."},
	{Name: "daemonset-on-no-node", Title: "A DaemonSet leaves every node", Reason: "After the change, no node is eligible for its pods.", Fix: "Check its nodeSelector, affinity and tolerations against the nodes."},
	{Name: "replicas-removed", Title: "The change removes spec.replicas", Reason: "The apply resets the workload to one pod.", Fix: "Keep the field, or first take it out of what was last applied."},
	{Name: "dropped-field", Title: "The cluster's version of Kubernetes drops a field", Reason: "The API server accepts the object without the field, which then has no effect.", Fix: "Leave the field out, or name the cluster's version with --kubernetes."},
	{Name: "disabled-api", Title: "An API version is off by default", Reason: "The API server refuses the object, unless that alpha or beta version was turned on.", Fix: "Use a stable API version."},
	{Name: "unknown-hook", Title: "A hook has an unknown event", Reason: "Helm or Argo CD does not run it, and it was not checked.", Fix: "Correct the annotation."},
	{Name: "irreplaceable-nodes", Title: "A NodePool could not replace its nodes", Reason: "Some pods run only because they have a node already, and stay Pending once it expires or is lost.", Fix: "Let the pool launch nodes for those pods, or move them to another pool first."},
	{Name: "wave-waits-for-claim", Title: "A sync wave waits for a claim that no pod uses yet", Reason: "The claim is bound only for its first pod, which Argo CD creates only once the claim is bound.", Fix: "Put the claim in the same wave as the pods that use it."},
	{Name: "unread-base", Title: "The base could not be read", Reason: "The rollout from it was not checked.", Fix: "Check the base out, prepare it, and name it with --base-folder."},
	{Name: ruleOrphanGolden, Title: "A golden file has no scenario", Reason: "Nothing compares this file, so it guards nothing.", Fix: "Rename it after its scenario, or delete it."},
}

func (r *Report) writeSARIF(w io.Writer) error {
	run := sarifRun{
		Invocations: []sarifInvocation{{ExecutionSuccessful: r.Status() != engine.Error}},
		ColumnKind:  "unicodeCodePoints",
		Results:     []sarifResult{},
	}
	driver := &run.Tool.Driver
	*driver = sarifDriver{Name: "sched-test", Version: r.Version, Rules: []sarifRule{}}
	var findings []finding
	for _, result := range r.Results {
		findings = append(findings, r.failuresOf(result)...)
		run.Properties.Scenarios = append(run.Properties.Scenarios, sarifVerdict{title(result), result.Status, r.certainty(result)})
	}
	known := slices.Concat(ownRules, r.Rules())
	occurrences := map[string]int{}
	for _, f := range append(findings, r.warnings()...) {
		index := slices.IndexFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == f.ruleID() })
		if index < 0 {
			index = len(driver.Rules)
			driver.Rules = append(driver.Rules, describeRule(f.ruleID(), known))
		}
		identity := r.identity(f)
		occurrences[identity]++
		f = r.anchored(f)
		run.Results = append(run.Results, sarifResult{
			RuleID:              f.ruleID(),
			RuleIndex:           index,
			Level:               f.level(),
			Message:             literal(f.explained()),
			Locations:           r.sarifLocations(f),
			PartialFingerprints: map[string]string{"schedTest/v1": fmt.Sprintf("%s:%d", identity, occurrences[identity])},
		})
	}
	return encodeJSON(w, sarifLog{sarifSchema, "2.1.0", []sarifRun{run}})
}

// Even a plain message reads [text](target) as a link and {0} as a placeholder.
var escapeSARIF = strings.NewReplacer("](", "] (", "{", "{{", "}", "}}")

func literal(text string) sarifText { return sarifText{escapeSARIF.Replace(text)} }

func describeRule(id string, known []engine.Rule) sarifRule {
	rule := engine.Rule{Title: id, Reason: "A rule of this repository's own Rego policies."}
	if i := slices.IndexFunc(known, func(rule engine.Rule) bool { return rule.Name == id }); i >= 0 {
		rule = known[i]
	}
	return sarifRule{id, literal(rule.Title), literal(rule.Reason), literal(cmp.Or(rule.Fix, rule.Reason))}
}

// identity stays the same when lines move, and when the counts in a message about an object change.
func (r *Report) identity(f finding) string {
	parts := []string{f.ruleID(), cmp.Or(f.Object, f.Message)}
	if f.File != "" {
		path, _ := r.repositoryPath(f.File)
		parts = append(parts, path)
	}
	if !f.isWarning() {
		parts = append(parts, f.scenario, f.Step)
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:16])
}

// anchored gives a finding a place inside the repository, without which GitHub rejects the whole
// file. The message keeps a place that had to go.
func (r *Report) anchored(f finding) finding {
	if _, inside := r.repositoryPath(f.File); inside && f.File != "" && !isStream(f.File) {
		return f
	}
	if f.File != "" {
		f.Message = f.place() + ": " + f.Message
	}
	f.File, f.Line, f.Column = cmp.Or(r.Anchor, r.Root), 1, 0
	return f
}

// isStream reports the names that stand for standard input.
func isStream(file string) bool { return file == "-" || file == "<stdin>" }

func (r *Report) sarifLocations(f finding) []sarifLocation {
	path, _ := r.repositoryPath(f.File)
	uri := url.URL{Path: path}
	var location sarifLocation
	location.Physical.Artifact.URI = uri.String()
	location.Physical.Region.StartLine = max(f.Line, 1)
	location.Physical.Region.StartColumn = f.Column
	return []sarifLocation{location}
}
