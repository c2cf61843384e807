package manifest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
		return fmt.Sprintf(`{"apiVersion":"v1","kind":"Pod","metadata":{%s},"spec":{%s,"nodeName":%q},"status":{"phase":%q%s}}`,
			metadata, spec, oneOf("a", "b", "c", ""), mostly("Running", "Pending"),
			mostly(oneOf("", `,"startTime":"2026-01-05T00:00:00Z"`, `,"startTime":"2026-01-06T01:00:00+01:00"`), oneOf(`,"startTime":null`, `,"conditions":[{"type":"Ready","status":"False"}]`)))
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
	docs := make([]string, 700)
	for i := range docs {
		docs[i] = randomStored(r, i)
	}
	replicas := 0
	for i, together := range prepared(strings.Join(docs, "\n---\n")) {
		if alone := prepared(docs[i])[0]; together.Key != alone.Key || !equality.Semantic.DeepEqual(whole(together), whole(alone)) {
			t.Fatalf("%s\ngave %v\nwant %v", docs[i], whole(together), whole(alone))
		}
		if together.Replica != nil {
			if replicas++; together.FirstReplica().Placement().NodeName == "" || together.Placement().NodeName == "" {
				t.Errorf("%s is a replica of %s, but one has no node", together.Name, together.FirstReplica().Name)
			}
		}
	}
	if replicas < 100 {
		t.Errorf("only %d pods are replicas", replicas)
	}
}

// whole is Typed, with a pod's own name and Placement.
func whole(o *api.Object) metav1.Object {
	pod, isPod := o.Typed.(*corev1.Pod)
	if !isPod {
		return o.Typed
	}
	own, at := *pod, o.Placement()
	own.Name, own.Spec.NodeName, own.CreationTimestamp.Time, own.Status.StartTime = o.Name, at.NodeName, at.Created, &metav1.Time{Time: at.Started}
	return &own
}

func TestAReplicaHasItsOwnErrors(t *testing.T) {
	const pod = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"x","creationTimestamp":"2026-01-01T00:00:00Z"},"spec":{"nodeName":"a"},"status":{"startTime":"2026-01-02T00:00:00Z"}}`
	for right, wrong := range map[string]string{
		`"x"`: "1", `"a"`: "2", "01T": "32T", "02T": "33T", `{"startTime":"2026-01-02T00:00:00Z"}`: `"Running"`, `"nodeName":"a"`: `"nodeName":"a","priority":"high"`,
	} {
		text := pod + "\n---\n" + strings.Replace(pod, right, wrong, 1)
		if entries, errs := DecodeAll(document.FromText([]byte(text), "f"), Options{Live: true}); len(entries) != 1 || len(errs) != 1 {
			t.Errorf("%s gave %d objects, and the errors %q", wrong, len(entries), errs)
		}
	}
}

func TestStreamGivesEachPodWhole(t *testing.T) {
	const pod = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":%q,"creationTimestamp":"2026-01-01T00:00:00Z"},"spec":{"nodeName":%[1]q}}`
	nodes := ""
	errs := Stream("f", strings.NewReader(fmt.Sprintf(pod, "a")+fmt.Sprintf(pod, "b")), func(o *api.Object) error {
		nodes += o.Typed.(*corev1.Pod).Spec.NodeName
		return nil
	})
	if nodes != "ab" || len(errs) > 0 {
		t.Errorf("got the nodes %q, and the errors %q", nodes, errs)
	}
}
