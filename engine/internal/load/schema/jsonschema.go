package schema

import (
	"encoding/json"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/encoding/jsonschema"
)

// JSONSchema derives a JSON Schema for scenario and Cluster files from the CUE schema.
func JSONSchema() ([]byte, error) {
	context := cuecontext.New()
	derived, err := jsonschema.Generate(context.CompileString("#Scenario | #Cluster | #Manifests", cue.Scope(context.CompileBytes(source()))), nil)
	if err != nil {
		return nil, err
	}
	text, err := json.MarshalIndent(context.BuildExpr(derived), "", "  ")
	return append(text, '\n'), err
}
