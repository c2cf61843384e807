package gitops

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
)

// valuesLayer is a layer of a release's values. Its value may hold placeholders, or be nil.
type valuesLayer struct {
	value    *document.Node
	toValues func(*document.Node) helm.Values
}

func treeLayer(tree *document.Node) valuesLayer { return valuesLayer{tree, helm.Tree} }

// plainLayer holds no placeholder.
func plainLayer(values helm.Values) valuesLayer {
	return valuesLayer{toValues: func(*document.Node) helm.Values { return values }}
}

// guess is a value that is tried in the place of unknown ones. The zero guess leaves the placeholders.
type guess struct {
	kind document.Kind
	text string
	// only describes the one value to replace. It is empty for all.
	only string
}

func (d *deployer) valuesWith(layers []valuesLayer, g guess) (values []helm.Values) {
	for _, l := range layers {
		if g != (guess{}) && l.value != nil {
			l.value = l.value.Clone()
			for chain := range l.value.Scalars() {
				if scalar := chain[len(chain)-1]; d.x.unknowns.isWhole(scalar.Text) && (g.only == "" || g.only == d.x.unknowns.in(scalar.Text)) {
					scalar.Kind, scalar.Text = g.kind, g.text
				}
			}
		}
		values = append(values, l.toValues(l.value))
	}
	return values
}

// findUnknowns gives the first scalar with a placeholder, and describes those that are a scalar by themselves.
func (d *deployer) findUnknowns(layers []valuesLayer) (first *document.Node, whole []string) {
	for _, l := range layers {
		if l.value == nil {
			continue
		}
		for chain := range l.value.Scalars() {
			scalar := chain[len(chain)-1]
			if unknown := d.x.unknowns.in(scalar.Text); unknown != "" {
				if first = cmp.Or(first, scalar); d.x.unknowns.isWhole(scalar.Text) && !slices.Contains(whole, unknown) {
					whole = append(whole, unknown)
				}
			}
		}
	}
	return first, whole
}

// renderWithUnknowns leaves out the objects whose scheduling depends on an unknown value.
func (d *deployer) renderWithUnknowns(release helm.Release, layers []valuesLayer) helm.Result {
	if len(d.Errs) > 0 {
		return helm.Result{}
	}
	first, whole := d.findUnknowns(layers)
	release.Values = d.valuesWith(layers, guess{})
	if first != nil {
		release.SkipSchema = true // a placeholder has neither the type nor the form of its value
	}
	result := d.x.Helm.Render(&d.Reader, release)
	if first != nil && len(d.Errs) > 0 {
		d.skip(first.Pos(), "with a placeholder for "+d.x.unknowns.in(first.Text)+" it fails: "+d.Errs[0].Message, unknownRemedy)
		d.Errs = nil
	}
	if len(whole) == 0 || len(result.Docs) == 0 {
		return result
	}
	affected := d.affectedByGuesses(release, layers, whole, schedulingDigests(result.Docs))
	result.Docs = slices.DeleteFunc(result.Docs, func(doc *document.Node) bool {
		name := describeDoc(doc)
		if affected[name] != "" && d.skipIfUnknown(doc) {
			delete(affected, name)
			return true
		}
		return affected[name] != ""
	})
	for _, name := range slices.Sorted(maps.Keys(affected)) {
		d.skip(first.Pos(), affected[name]+" bears on the scheduling of "+name+", which is left out", unknownRemedy)
	}
	return result
}

// affectedByGuesses says, for each object that other values would schedule otherwise, which those
// are. A template can test or convert a placeholder, and leave no trace of it.
func (d *deployer) affectedByGuesses(release helm.Release, layers []valuesLayer, whole []string, digests map[string]uint64) map[string]string {
	affected, owner := map[string]string{}, release.Owner
	guesses := []guess{{kind: document.Bool, text: "false"}, {kind: document.Number, text: "7"}}
	for i := 0; i < len(guesses); i++ {
		var scratch disk.Reader
		g := guesses[i]
		release.Values, release.Owner = d.valuesWith(layers, g), fmt.Sprint(owner, g)
		other := schedulingDigests(d.x.Helm.Render(&scratch, release).Docs)
		if len(scratch.Errs) > 0 {
			next := g.afterFailure(scratch.Errs[0].Message, whole)
			guesses = append(guesses, slices.DeleteFunc(next, func(n guess) bool { return slices.Contains(guesses, n) })...)
			continue
		}
		for _, name := range slices.Concat(slices.Collect(maps.Keys(digests)), slices.Collect(maps.Keys(other))) {
			if digests[name] != other[name] {
				affected[name] = cmp.Or(affected[name], g.only, strings.Join(whole[:min(len(whole), 3)], " or "))
			}
		}
	}
	return affected
}

var (
	// failedComparison is how text/template reports that a value which is not text was compared with some.
	failedComparison = regexp.MustCompile(`(?:eq|ne) [^<>]*>: error calling (?:eq|ne)\b`)
	quotedText       = regexp.MustCompile(`"([^"]*)"`)
)

// afterFailure lists what to try in place of a guess that the chart refuses. One value that must be
// text, such as a password, must not hide what the others do.
func (g guess) afterFailure(message string, whole []string) (next []guess) {
	switch {
	case g.kind == document.Number:
		return []guess{{document.String, g.text, g.only}}
	case g.only == "" && len(whole) > 1:
		for _, one := range whole {
			next = append(next, guess{g.kind, g.text, one})
		}
	case g.kind == document.Bool:
		next = append(next, guess{document.String, "", g.only})
		for _, m := range quotedText.FindAllStringSubmatch(failedComparison.FindString(message), -1) {
			next = append(next, guess{document.String, m[1], g.only})
		}
	}
	return next
}
