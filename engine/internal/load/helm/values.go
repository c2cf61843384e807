package helm

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// readValues merges values files and then single values, as Helm does.
func readValues(r *disk.Reader, c Chart) map[string]any {
	values := map[string]any{}
	for _, file := range c.Values {
		r.Inputs = append(r.Inputs, file.Path)
		text, err := disk.ReadText(file.Path)
		if err != nil {
			r.CannotRead(file, err)
			continue
		}
		if _, errs := document.Parse(text, file.Path); len(errs) > 0 {
			r.Errs = append(r.Errs, errs...)
			continue
		}
		more, err := loader.LoadValues(bytes.NewReader(text))
		if err != nil {
			r.Errs.Addf(file.Pos, "%s is not a map of values: %v", file.Path, err)
		}
		values = loader.MergeMaps(values, more)
	}
	for _, value := range c.Set {
		parse, text := strvals.ParseJSON, string(value.JSON())
		if value.Kind == document.Number {
			parse, text = strvals.ParseInto, value.Text // keeps 1.10 and 1000000 as typed
		}
		if err := parse(value.Key+"="+text, values); err != nil {
			r.Errs.Addf(value.KeyPos(), "cannot set %q: %v", document.Shorten(value.Key), err)
		}
	}
	return values
}

// checkValues holds values against the schemas of a chart and its dependencies.
func checkValues(chart *helmchart.Chart, values map[string]any) error {
	switch schema, err := compileSchema(chart.Schema); {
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
			if err := checkValues(dependency, own); err != nil {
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
