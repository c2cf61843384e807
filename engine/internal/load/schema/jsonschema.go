package schema

import (
	"encoding/json"

	"cuelang.org/go/cue"
	"cuelang.org/go/encoding/jsonschema"
)

// JSONSchema derives a JSON Schema for scenario and Cluster files from the CUE schema.
func JSONSchema() ([]byte, error) {
	cueLock.Lock()
	defer cueLock.Unlock()
	context := cueContext()
	derived, err := jsonschema.Generate(context.CompileString("#Scenario | #Cluster | #Manifests", cue.Scope(compiled())), nil)
	if err != nil {
		return nil, err
	}
	text, err := json.MarshalIndent(context.BuildExpr(derived), "", "  ")
	return append(text, '\n'), err
}
