package manifest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// randomStored writes objects that are often alike, and whose defaults depend on where a shared part stands.
func randomStored(r *rand.Rand, i int) string {
	oneOf := func(options ...string) string { return options[r.IntN(len(options))] }
	mostly := func(common, rare string) string { return oneOf(common, common, common, common, common, rare) }
	metadata := fmt.Sprintf(`"name":"x%d","creationTimestamp":"2026-01-0%dT00:00:00Z","labels":{"a":%q}%s%s%s`, i, 1+r.IntN(3), mostly("1", "2"),
		mostly("", `,"namespace":"n"`), mostly("", `,"annotations":{"a":"1"}`), mostly("", `,"ownerReferences":[{"kind":"Job","name":"j"}]`))
	spec := fmt.Sprintf(`"containers":[{"name":"c","ports":[{"containerPort":80}],"resources":{"requests":{"cpu":"1"}%s}}]%s`,
		mostly("", `,"limits":{"memory":"1Gi"}`), mostly("", `,"hostNetwork":true`))
	switch r.IntN(8) {
	case 0:
		return fmt.Sprintf(`{"apiVersion":"v1","kind":"Namespace","metadata":{%s}}`, metadata)
	case 1:
		return fmt.Sprintf(`{"apiVersion":"apps/v1","kind":"ReplicaSet","metadata":{%s},"spec":{"template":{"spec":{%s}}}}`, metadata, spec)
	default:
		return fmt.Sprintf(`{"apiVersion":"v1","kind":"Pod","metadata":{%s},"spec":{%s,"nodeName":%q},"status":{"phase":%q}}`,
			metadata, spec, oneOf("a", "b", "c", ""), mostly("Running", "Pending"))
	}
}

func TestSharingChangesNoStoredObject(t *testing.T) {
	prepared := func(text string) (objects []*api.Object) {
		entries, errs := DecodeAll(document.FromText([]byte(text), "f"), Options{Live: true})
		for _, e := range entries {
			o, invalid := admission.Prepare(e.Object, nil)
			objects, errs = append(objects, o), append(errs, invalid...)
		}
		if len(errs) > 0 {
			t.Fatal(errs)
		}
		return objects
	}
	r := rand.New(rand.NewPCG(1, 2))
	docs := make([]string, 500)
	for i := range docs {
		docs[i] = randomStored(r, i)
	}
	replicas := 0
	for i, together := range prepared(strings.Join(docs, "\n---\n")) {
		if alone := prepared(docs[i])[0]; together.Key != alone.Key || !equality.Semantic.DeepEqual(together.Typed, alone.Typed) {
			t.Fatalf("%s\ngave %v\nwant %v", docs[i], together.Typed, alone.Typed)
		}
		if first := together.ReplicaOf; first != nil {
			if replicas++; first.Typed.(*corev1.Pod).Spec.NodeName == "" || together.Typed.(*corev1.Pod).Spec.NodeName == "" {
				t.Errorf("%s is a replica of %s, but one has no node", together.Name, first.Name)
			}
		}
	}
	if replicas < 100 {
		t.Errorf("only %d pods are replicas", replicas)
	}
}
