package gitops

import (
	"cmp"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
)

// readValues follows ChartValuesFromReferences in fluxcd/pkg's chartutil/values.go.
func (d *deployer) readValues() (layers []valuesLayer) {
	for _, ref := range d.spec.Get("valuesFrom").Each() {
		layers = append(layers, d.readValuesFrom(ref)...)
	}
	if inline := d.spec.Get("values"); inline != nil && inline.Kind != document.Null {
		layers = append(layers, treeLayer(inline))
	}
	return layers
}

func (d *deployer) readValuesFrom(ref *document.Node) (layers []valuesLayer) {
	key, valuesKey := d.dataKey(ref, "kind name valuesKey targetPath optional literal"), cmp.Or(ref.Get("valuesKey").Str(), "values.yaml")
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
		return []valuesLayer{{value: entry, toValues: atTargetPath(target, ref.Get("literal").IsTrue())}}
	}
	if d.x.unknowns.isWhole(entry.Text) {
		d.skip(ref.Pos(), d.x.unknowns.in(entry.Text)+" could set any value, and the release is simulated without it", unknownRemedy)
		return nil
	}
	docs, errs := document.ParseEmbedded(entry)
	d.Errs = append(d.Errs, errs...)
	for _, doc := range docs {
		d.x.unknowns.hideEncrypted(doc)
		layers = append(layers, treeLayer(doc))
	}
	return layers
}

func atTargetPath(path string, literal bool) func(*document.Node) helm.Values {
	return func(value *document.Node) helm.Values {
		switch text := value.Text; {
		case literal:
			return helm.SetLiteral(path, text, value)
		case len(text) > 1 && text[0] == text[len(text)-1] && strings.ContainsAny(text[:1], `"'`):
			return helm.SetString(path, strings.Trim(text, `"'`), value)
		}
		return helm.Set(path, value.Text, value)
	}
}
