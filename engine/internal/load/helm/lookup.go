package helm

import (
	"cmp"
	"encoding/base64"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// lookup is the template function. It sees the objects of the revision before, since charts use it
// to keep a password or a replica count across an upgrade.
func (j *rendering) lookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	var found []any
	if j.previous != nil && !j.Template {
		for _, template := range j.previous.templates {
			for _, doc := range template.docs {
				in := cmp.Or(doc.Get("metadata", "namespace").Str(), j.Namespace, "default")
				if doc.Get("apiVersion").Str() != apiVersion || doc.Get("kind").Str() != kind ||
					namespace != "" && namespace != in || name != "" && name != doc.Get("metadata", "name").Str() {
					continue
				}
				var object map[string]any
				if err := utiljson.Unmarshal(stored(doc).JSON(), &object); err != nil || name != "" {
					return object, err
				}
				found = append(found, object)
			}
		}
	}
	if found == nil {
		j.lookupMissed = true
		return map[string]any{}, nil
	}
	return map[string]any{"items": found}, nil
}

// stored moves a Secret's stringData into its data, as the API server does.
func stored(doc *document.Node) *document.Node {
	for _, field := range doc.Get("stringData").Fields() {
		doc = document.Merge(doc, field.New("", document.String, base64.StdEncoding.EncodeToString([]byte(field.Text))).Under("data", field.Key))
	}
	return doc
}
