package policy

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/policy/input"
)

// metadata is what a package says of itself in its METADATA block.
type metadata struct {
	title, description, fix string
	blindToNames            bool
	scope
}

func readMetadata(modules ...*ast.Module) (metadata, diag.List) {
	var found metadata
	var errs diag.List
	for _, module := range modules {
		for _, block := range module.Annotations {
			pos := position(block.Location)
			if block.Scope != "package" {
				for _, key := range []string{"blind_to_names", "for_each"} {
					if _, declared := block.Custom[key]; declared {
						errs.Addf(pos, "%s belongs in the METADATA block above `package`", key)
					}
				}
				continue
			}
			found.title, found.description = block.Title, strings.TrimSpace(block.Description)
			found.fix, _ = block.Custom["fix"].(string)
			found.fix = strings.TrimSpace(found.fix)
			blind, declared := block.Custom["blind_to_names"]
			var isBool bool
			if found.blindToNames, isBool = blind.(bool); declared && !isBool {
				errs.Addf(pos, "blind_to_names must be true or false, not %v", blind)
			}
			if forEach, declared := block.Custom["for_each"]; declared {
				var err error
				if found.scope, err = parseScope(oneOrList(forEach), oneOrList(block.Custom["needs"])); err != nil {
					errs.Addf(pos, "%v", err)
				}
			}
		}
	}
	return found, errs
}

func oneOrList(value any) (items []string) {
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			items = append(items, fmt.Sprint(item))
		}
	default:
		items = []string{fmt.Sprint(value)}
	}
	return items
}

func parseScope(forEach, needs []string) (scope, error) {
	var s scope
	if len(forEach) == 0 {
		return s, fmt.Errorf("for_each must name %s", diag.Either(input.KindNames))
	}
	for _, name := range forEach {
		kind := slices.Index(input.KindNames, name)
		if kind < 0 {
			return s, fmt.Errorf("for_each must name %s, not %q%s", diag.Either(input.KindNames), name, diag.Suggest(name, input.KindNames))
		}
		s.forEach = append(s.forEach, input.Kind(kind))
	}
	slices.Sort(s.forEach)
	s.forEach = slices.Compact(s.forEach)
	for _, path := range needs {
		s.needs = append(s.needs, input.NewPath(strings.Split(path, ".")))
	}
	return s, nil
}

// inputKeys lists the keys of the input that a rule of this scope gets, sorted.
func (s *scope) inputKeys() []string {
	keys := slices.Clone(input.ClusterKeys)
	if len(s.forEach) > 0 {
		keys = append(keys, "cluster", "run", "what_if")
	}
	for _, kind := range s.forEach {
		keys = append(keys, input.KindNames[kind])
	}
	slices.Sort(keys)
	return keys
}

// checkNeeds finds the paths that the input does not have, which would keep the rule from ever running.
func (s *scope) checkNeeds(pos diag.Pos) (errs diag.List) {
	for _, need := range s.needs {
		path := need.Keys
		if keys := s.inputKeys(); !slices.Contains(keys, path[0]) {
			errs.Addf(pos, "needs: input has no %q, only %s", path[0], strings.Join(keys, ", "))
			continue
		}
		t := input.Type
		for _, key := range path {
			if t != nil && t.Kind() == reflect.Slice {
				errs.Addf(pos, "needs: %s goes past a list; end it there", strings.Join(path, "."))
			}
			t = fieldType(t, key, func(problem string) { errs.Addf(pos, "needs: %s", problem) })
		}
	}
	return errs
}
