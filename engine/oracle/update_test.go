package oracle

import (
	"fmt"
	"iter"
	"maps"
	"os"
	"reflect"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/yaml"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
	"github.com/schedtest/sched-test/engine/oracle/apiserver"
)

func TestUpdatesAgree(t *testing.T) {
	text, err := os.ReadFile("testdata/updates.yaml")
	var pairs [][2]any
	if err == nil {
		err = yaml.Unmarshal(text, &pairs)
	}
	if err != nil {
		t.Fatal(err)
	}
	allowed, refused := 0, 0
	for _, pair := range pairs {
		for i, old := range pair {
			theirs, ours := storeBoth(t, old)
			for path, updated := range withOneFieldOf(pair[1-i], old) {
				theirUpdate, err := apiserver.Store(t.Context(), encode(updated))
				if err != nil {
					// It is wrong in itself, which says nothing about updates.
					continue
				}
				theirRefusal, ourRefusal := theirs.Update(t.Context(), theirUpdate), admitUpdate(t, ours, updated)
				switch {
				case (theirRefusal == nil) != (len(ourRefusal) == 0):
					t.Errorf("%s%s\n  from %s\n  to   %s\n  kube-apiserver: %v\n  sched-test:     %v", ours.Kind, path, encode(old), encode(updated), theirRefusal, ourRefusal)
				case theirRefusal == nil:
					allowed++
				default:
					refused++
				}
			}
		}
	}
	if t.Logf("both allow %d updates and refuse %d", allowed, refused); min(allowed, refused) < len(pairs) {
		t.Error("too few of the updates were valid objects")
	}
}

// storeBoth takes a claim that names a volume to be bound to it.
func storeBoth(t *testing.T, tree any) (*apiserver.Stored, *api.Object) {
	t.Helper()
	theirs, err := apiserver.Store(t.Context(), encode(tree))
	if err != nil {
		t.Fatalf("%s: %v", encode(tree), err)
	}
	ours := prepareTree(t, tree)
	if claim, ok := ours.Typed.(*corev1.PersistentVolumeClaim); ok && claim.Spec.VolumeName != "" {
		theirs.Bind()
	}
	return theirs, ours
}

func prepareTree(t *testing.T, tree any) *api.Object {
	t.Helper()
	o, errs := manifest.Decode(encode(tree), diag.Pos{}, false)
	if len(errs) == 0 {
		o, errs = admission.Prepare(o, nil)
	}
	if len(errs) > 0 {
		t.Fatalf("only sched-test refuses %s: %v", encode(tree), errs)
	}
	return o
}

// admitUpdate has classes that expand, since the server's strategies do not look at them.
func admitUpdate(t *testing.T, old *api.Object, updated any) diag.List {
	st := cluster.New()
	for _, name := range []string{"std", "fast"} {
		st.PutObject(&api.Object{Key: cluster.KeyOf(cluster.StorageClasses, "", name), Typed: &storagev1.StorageClass{AllowVolumeExpansion: new(true)}})
	}
	return admission.AdmitUpdate(st, old, prepareTree(t, updated))
}

// withOneFieldOf yields copies of a JSON tree, each with one field, at any depth, as the donor has or lacks it.
func withOneFieldOf(donor, tree any) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		if reflect.DeepEqual(donor, tree) || !yield("", donor) {
			return
		}
		fields, isMap := tree.(map[string]any)
		if given, _ := donor.(map[string]any); isMap {
			for _, key := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(fields)), maps.Keys(given))))) {
				for path, value := range withOneFieldOf(given[key], fields[key]) {
					changed := maps.Clone(fields)
					if changed[key] = value; value == nil {
						delete(changed, key)
					}
					if !yield("."+key+path, changed) {
						return
					}
				}
			}
		}
		items, _ := tree.([]any)
		given, _ := donor.([]any)
		for i := range min(len(items), len(given)) {
			for path, value := range withOneFieldOf(given[i], items[i]) {
				if !yield(fmt.Sprintf("[%d]%s", i, path), slices.Replace(slices.Clone(items), i, i+1, value)) {
					return
				}
			}
		}
	}
}
