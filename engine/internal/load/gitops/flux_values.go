package gitops

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
)

// valuesLayer is a tree of values, or else one value and its targetPath.
type valuesLayer struct {
	value      *document.Node
	targetPath string
	literal    bool
}

// readValues follows ChartValuesFromReferences in fluxcd/pkg's chartutil/values.go.
func (d *deployer) readValues() (layers []valuesLayer) {
	for _, ref := range d.spec.Get("valuesFrom").Each() {
		d.checkFields(ref, "kind name valuesKey targetPath optional literal")
		layers = append(layers, d.readValuesFrom(ref)...)
	}
	if inline := d.spec.Get("values"); inline != nil && inline.Kind != document.Null {
		layers = append(layers, valuesLayer{value: inline})
	}
	return layers
}

func (d *deployer) readValuesFrom(ref *document.Node) (layers []valuesLayer) {
	key, valuesKey := fluxKey("", ref, d.object.Namespace), cmp.Or(ref.Get("valuesKey").Str(), "values.yaml")
	entries, found := d.dataOf(key)
	var entry *document.Node
	for _, e := range entries {
		if e.Key == valuesKey {
			entry = e
		}
	}
	switch {
	case entry != nil:
	case ref.Get("optional").IsTrue():
		return nil
	case found:
		d.errorf(ref.Pos(), "%s has no key %q", describe(key), document.Shorten(valuesKey))
		return nil
	default:
		entry = ref.New("", document.String, d.x.unknowns.placeholder(document.Shorten(valuesKey)+" of "+describe(key)+", which is not among the manifests,"))
	}
	if target := ref.Get("targetPath").Str(); target != "" {
		return []valuesLayer{{entry, target, ref.Get("literal").IsTrue()}}
	}
	if d.x.unknowns.isWhole(entry.Text) {
		d.skip(ref.Pos(), d.x.unknowns.in(entry.Text)+" could set any value, and the release is simulated without it", unknownRemedy)
		return nil
	}
	docs, errs := document.ParseEmbedded(entry)
	d.Errs = append(d.Errs, errs...)
	for _, doc := range docs {
		d.x.unknowns.hideEncrypted(doc)
		layers = append(layers, valuesLayer{value: doc})
	}
	return layers
}

func (l valuesLayer) values() helm.Values {
	text := l.value.Text
	switch {
	case l.targetPath == "":
		return helm.Tree(l.value)
	case l.literal:
		return helm.SetLiteral(l.targetPath, text, l.value)
	case len(text) > 1 && text[0] == text[len(text)-1] && strings.ContainsAny(text[:1], `"'`):
		return helm.SetString(l.targetPath, strings.Trim(text, `"'`), l.value)
	}
	return helm.Set(l.targetPath, text, l.value)
}

// guess is a value that is tried in the place of each unknown one. The zero guess leaves the placeholders.
type guess struct {
	kind document.Kind
	text string
}

func (d *deployer) valuesWith(layers []valuesLayer, g guess) (values []helm.Values) {
	for _, l := range layers {
		if g != (guess{}) {
			l.value = l.value.Clone()
			for chain := range l.value.Scalars() {
				if scalar := chain[len(chain)-1]; d.x.unknowns.isWhole(scalar.Text) {
					scalar.Kind, scalar.Text = g.kind, g.text
				}
			}
		}
		values = append(values, l.values())
	}
	return values
}

// findUnknowns describes the unknown values, and says whether any is a scalar by itself.
func (d *deployer) findUnknowns(layers []valuesLayer) (first *document.Node, whole []string) {
	for _, l := range layers {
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

// renderWithUnknowns leaves out the objects whose scheduling depends on an unknown value. A template
// can test or convert a placeholder and leave no trace of it, so false and a number are tried too.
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
	digests, affected := schedulingDigests(result.Docs), map[string]bool{}
	for _, g := range []guess{{document.Bool, "false"}, {document.Number, "7"}} {
		var scratch disk.Reader
		release.Values, release.Owner = d.valuesWith(layers, g), d.owner()+g.text
		if other := schedulingDigests(d.x.Helm.Render(&scratch, release).Docs); len(scratch.Errs) == 0 {
			for _, name := range slices.Concat(slices.Collect(maps.Keys(digests)), slices.Collect(maps.Keys(other))) {
				if digests[name] != other[name] {
					affected[name] = true
				}
			}
		}
	}
	result.Docs = slices.DeleteFunc(result.Docs, func(doc *document.Node) bool {
		name := describeDoc(doc)
		if affected[name] && d.skipIfUnknown(doc) {
			delete(affected, name)
			return true
		}
		return affected[name]
	})
	for _, name := range slices.Sorted(maps.Keys(affected)) {
		d.skip(first.Pos(), strings.Join(whole[:min(len(whole), 3)], " or ")+" bears on the scheduling of "+name+", which is left out", unknownRemedy)
	}
	return result
}
