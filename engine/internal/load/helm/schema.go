package helm

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
)

// checkValues holds values against the schemas of a chart and its dependencies.
func (c *chartFiles) checkValues(chart *helmchart.Chart, values map[string]any) error {
	compile := once(&c.schemas, string(chart.Schema), func() func() (*jsonschema.Schema, error) {
		return sync.OnceValues(func() (*jsonschema.Schema, error) { return compileSchema(chart.Schema) })
	})
	switch schema, err := compile(); {
	case err != nil:
		return fmt.Errorf("the values.schema.json of %s is invalid: %w", chart.Name(), err)
	case schema != nil:
		if err := schema.Validate(values); err != nil {
			_, violations, _ := strings.Cut(err.Error(), "\n")
			return fmt.Errorf("the values break the values.schema.json of %s: %s", chart.Name(), violations)
		}
	}
	for _, dependency := range chart.Dependencies() {
		if own, has := values[dependency.Name()].(map[string]any); has {
			if err := c.checkValues(dependency, own); err != nil {
				return err
			}
		}
	}
	return nil
}

// compileSchema gives nil for no schema, and for one that refers to another document, since nothing is fetched.
func compileSchema(text []byte) (*jsonschema.Schema, error) {
	const name = "file:///values.schema.json"
	if len(text) == 0 {
		return nil, nil
	}
	written, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(name, written); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(name)
	if _, refers := errors.AsType[*jsonschema.LoadURLError](err); refers {
		return nil, nil
	}
	return schema, err
}
