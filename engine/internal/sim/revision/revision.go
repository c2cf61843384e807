// Package revision works out what kubectl patch and kubectl apply leave of an object.
package revision

import (
	"encoding/json"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

// History remembers the revisions of a scenario's objects. All runs of the scenario share it.
type History struct {
	prepare func(*api.Object) (*api.Object, diag.List)
	// revised caches patched objects, so that every run of a search gets the same ones.
	revised map[revision]*api.Object
	// lastApplied leads from a patched object back to its manifest, or to nil if it came from `cluster`.
	lastApplied map[*api.Object]*api.Object
}

// NewHistory takes the function that defaults and validates a patched object.
func NewHistory(prepare func(*api.Object) (*api.Object, diag.List)) *History {
	return &History{prepare: prepare, revised: map[revision]*api.Object{}, lastApplied: map[*api.Object]*api.Object{}}
}

// revision is an object, and a patch or a manifest for it.
type revision struct {
	of, applied *api.Object
	patch       string
	pos         diag.Pos
}

// Patched is an object after a strategic merge patch. Errors are reported at pos.
func (h *History) Patched(old *api.Object, patch []byte, pos diag.Pos) (*api.Object, diag.List) {
	key := revision{of: old, patch: string(patch), pos: pos}
	if o, known := h.revised[key]; known {
		return o, nil
	}
	content, err := served(old)
	if err == nil {
		content, err = strategicpatch.StrategicMergePatchUsingLookupPatchMeta(content, patch, mergeKeysOf(old))
	}
	if err != nil {
		return nil, diag.List{diag.Errorf(pos, "the patch does not apply to %s %s: %v", old.Kind, old.Name, err)}
	}
	o, errs := manifest.Decode(content, pos, false)
	if len(errs) == 0 && o.Key != old.Key {
		errs.Addf(pos, "a patch cannot change the kind, namespace or name of %s %s", old.Kind, old.Name)
	}
	if len(errs) == 0 {
		o, errs = h.prepare(o)
	}
	if len(errs) > 0 {
		return nil, errs
	}
	h.revised[key] = o
	last, patchedBefore := h.lastApplied[old]
	if !patchedBefore && !old.Live {
		last = old
	}
	h.lastApplied[o] = last
	return o, nil
}

// served is an object as the API server has it, with its defaults. One that the engine holds in
// another kind or version is as written.
func served(o *api.Object) ([]byte, error) {
	if o.Raw != nil && (reflect.TypeOf(o.Typed).Elem().Name() != o.Kind || o.Kind == "HorizontalPodAutoscaler") {
		return o.Raw, nil
	}
	content, err := json.Marshal(o.Typed)
	if err != nil {
		return nil, err
	}
	header := fmt.Sprintf(`{"apiVersion":%q,"kind":%q}`, schema.GroupVersion{Group: o.Group, Version: o.Version}, o.Kind)
	return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(content, []byte(header), mergeKeys{})
}

// Reapplied is what kubectl apply leaves of a manifest and the live object: whatever others wrote
// there, and the manifest never had, stays.
func (h *History) Reapplied(live, applied *api.Object) (*api.Object, diag.List) {
	last := h.lastApplied[live]
	if last == nil {
		key := revision{of: live, applied: applied}
		if h.revised[key] == nil {
			h.revised[key] = admission.Merge(live, applied)
		}
		return h.revised[key], nil
	}
	before, err := last.JSON()
	var after, current, patch []byte
	if err == nil {
		after, err = applied.JSON()
	}
	if err == nil {
		current, err = served(live)
	}
	if err == nil {
		patch, err = strategicpatch.CreateThreeWayMergePatch(before, after, current, mergeKeysOf(live), true)
	}
	if err != nil {
		return nil, diag.List{diag.Errorf(applied.Pos, "cannot merge this with the live %s %s: %v", live.Kind, live.Name, err)}
	}
	merged, errs := h.Patched(live, patch, applied.Pos)
	if len(errs) == 0 {
		h.lastApplied[merged] = applied
	}
	return merged, errs
}

// mergeKeys knows how the lists of a built-in type merge. Past what it knows, lists are replaced.
type mergeKeys struct {
	known strategicpatch.LookupPatchMeta
}

func mergeKeysOf(o *api.Object) mergeKeys {
	known, _ := strategicpatch.NewPatchMetaFromStruct(o.Typed)
	return mergeKeys{known}
}

func (k mergeKeys) Name() string { return "object" }

func (k mergeKeys) LookupPatchMetadataForStruct(key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	return k.below(key, strategicpatch.LookupPatchMeta.LookupPatchMetadataForStruct)
}

func (k mergeKeys) LookupPatchMetadataForSlice(key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	return k.below(key, strategicpatch.LookupPatchMeta.LookupPatchMetadataForSlice)
}

type lookup = func(strategicpatch.LookupPatchMeta, string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error)

func (k mergeKeys) below(key string, find lookup) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	if k.known != nil {
		if inner, meta, err := find(k.known, key); err == nil {
			return mergeKeys{inner}, meta, nil
		}
	}
	return mergeKeys{}, strategicpatch.PatchMeta{}, nil
}
