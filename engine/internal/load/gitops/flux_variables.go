package gitops

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/yaml"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// variables are those of a Kustomization's postBuild.
type variables struct {
	values map[string]*document.Node
	// absent describes an object of substituteFrom that is needed, and that only the cluster has.
	absent string
}

// variableUse matches ${NAME…}. Its second group is the operator of a default.
var variableUse = regexp.MustCompile(`\$\{#?([A-Za-z_]\w*)(:?[=-])?[^}]*\}`)

// readVariables follows LoadVariables in fluxcd/pkg's kustomize_varsub.go.
func (d *deployer) readVariables(postBuild *document.Node) variables {
	d.checkFields(postBuild, "substitute substituteFrom substituteStrategy")
	v := variables{values: map[string]*document.Node{}}
	for _, ref := range postBuild.Get("substituteFrom").Each() {
		key := d.dataKey(ref, "kind name optional")
		entries, found := d.dataOf(key)
		if !found && !ref.Get("optional").IsTrue() {
			v.absent = describe(key)
		}
		for _, entry := range entries {
			v.values[entry.Key] = entry
		}
	}
	for _, entry := range postBuild.Get("substitute").Fields() {
		v.values[entry.Key] = entry
	}
	return v
}

// substitute follows SubstituteVariables in the same file.
func (d *deployer) substitute(docs []*document.Node) (substituted []*document.Node) {
	postBuild := d.spec.Get("postBuild")
	v := d.readVariables(postBuild)
	if len(v.values) == 0 && v.absent == "" && postBuild.Get("substituteStrategy").Str() != "Always" {
		return docs
	}
	const switchKey = fluxKustomizeGroup + "/substitute"
	for _, doc := range docs {
		disabled := doc.Get("metadata", "labels", switchKey).Str() == "disabled" || doc.Get("metadata", "annotations", switchKey).Str() == "disabled"
		if text := doc.JSON(); !disabled && bytes.ContainsRune(text, '$') {
			doc = d.substituteIn(doc, text, v)
		}
		if doc != nil {
			substituted = append(substituted, doc)
		}
	}
	return substituted
}

// substituteIn works on YAML text, as Flux does, so that "${N}" can become a number.
func (d *deployer) substituteIn(doc *document.Node, text []byte, v variables) *document.Node {
	unknown := map[string]string{}
	for _, use := range variableUse.FindAllSubmatch(text, -1) {
		if name := string(use[1]); v.values[name] == nil && len(use[2]) == 0 {
			unknown[name] = d.x.unknowns.placeholder(v.describe(name))
		}
	}
	for _, name := range v.doubtfulDefaults(doc) {
		unknown[name] = d.x.unknowns.placeholder(v.describe(name))
	}
	text, err := yaml.JSONToYAML(text)
	var output string
	if err == nil {
		output, err = envsubst.Eval(string(text), func(name string) (string, bool) {
			return strings.ReplaceAll(v.values[name].Str(), "\n", "") + unknown[name], true
		})
	}
	if err == nil {
		text, err = yaml.YAMLToJSON([]byte(output))
	}
	if err != nil {
		d.errorf(doc.Pos(), "cannot substitute the variables in %s: %s", describeDoc(doc), diag.OneLine(err))
		return nil
	}
	result, invalid := document.ParseJSON(text, doc.Pos())
	if invalid != nil {
		d.Errs = append(d.Errs, invalid)
		return nil
	}
	v.place(result, doc)
	d.skipDefaults(doc, v)
	return result
}

func (v variables) describe(name string) string {
	if v.absent != "" {
		return "the variable " + document.Shorten(name) + ", which may come from " + v.absent + " in the cluster,"
	}
	return "the variable " + document.Shorten(name) + ", which nothing defines,"
}

// place gives a substituted value the positions of the written one. One that is a variable alone goes to its definition.
func (v variables) place(result, written *document.Node) {
	if use := variableUse.FindStringSubmatch(written.Text); use != nil && use[0] == written.Text && v.values[use[1]] != nil {
		result.MoveTo(v.values[use[1]].Pos())
		return
	}
	result.PlaceAt(written)
	for i, item := range result.Items {
		counterpart := written.Get(item.Key)
		if written.Kind == document.List && i < len(written.Items) {
			counterpart = written.Items[i]
		}
		if counterpart == nil {
			item.MoveTo(written.Pos())
		} else {
			v.place(item, counterpart)
		}
	}
}

// doubtfulDefaults lists the variables with a default that the cluster may define, and that are in a
// chart's values. Only the chart can tell whether they bear on scheduling.
func (v variables) doubtfulDefaults(doc *document.Node) (names []string) {
	if v.absent == "" {
		return nil
	}
	var reported []string
	for chain := range doc.Scalars() {
		for _, use := range variableUse.FindAllStringSubmatch(chain[len(chain)-1].Text, -1) {
			switch {
			case use[2] == "" || v.values[use[1]] != nil:
			case hasKey(chain, isSchedulingKey):
				reported = append(reported, use[1])
			case hasKey(chain, isOverrideKey):
				names = append(names, use[1])
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(reported, name) })
}

// skipDefaults says where a default was taken for a variable that the cluster may define.
func (d *deployer) skipDefaults(doc *document.Node, v variables) {
	if v.absent == "" {
		return
	}
	for chain := range doc.Scalars() {
		scalar := chain[len(chain)-1]
		for _, use := range variableUse.FindAllStringSubmatch(scalar.Text, -1) {
			if use[2] != "" && v.values[use[1]] == nil && hasKey(chain, isSchedulingKey) {
				d.skip(scalar.Pos(), fmt.Sprintf("%s sets %s of %s; only its default was checked", v.describe(use[1]), fieldPath(chain), describeDoc(doc)), unknownRemedy)
				return
			}
		}
	}
}

// hideVariables makes unknown the variables of an object that was read without its Kustomization.
func (d *deployer) hideVariables(tree *document.Node) {
	for chain := range tree.Scalars() {
		scalar := chain[len(chain)-1]
		scalar.Text = variableUse.ReplaceAllStringFunc(scalar.Text, func(use string) string {
			return d.x.unknowns.placeholder(document.Shorten(use) + ", whose Kustomization is not among the manifests,")
		})
	}
}
