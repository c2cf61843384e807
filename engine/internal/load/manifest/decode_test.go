package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/randfill"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/testing/filetest"
)

// TestDecodeAgreesWithJSON fills every field of every simulated kind at random.
func TestDecodeAgreesWithJSON(t *testing.T) {
	for gvk, goType := range simulated {
		random := randfill.New().RandSource(rand.NewSource(1)).NilChance(0.1).NumElements(0, 2).Funcs(
			func(q *resource.Quantity, c randfill.Continue) {
				*q = *resource.NewMilliQuantity(c.Int63n(1e9), resource.DecimalSI)
			},
			func(v *intstr.IntOrString, c randfill.Continue) { *v = intstr.Parse([]string{"3", "25%"}[c.Intn(2)]) },
			func(f *metav1.FieldsV1, _ randfill.Continue) { _ = f.UnmarshalJSON([]byte(`{"f:spec":{}}`)) },
			func(e *runtime.RawExtension, _ randfill.Continue) { e.Raw = []byte(`{"sharing":"time"}`) },
		)
		for range 20 {
			original := reflect.New(goType).Interface()
			random.Fill(original)
			original.(runtime.Object).GetObjectKind().SetGroupVersionKind(gvk)
			original.(metav1.Object).SetName("x")
			raw, _ := json.Marshal(original)
			got, errs := Decode(raw, diag.Pos{}, false)
			want := reflect.New(goType).Interface().(metav1.Object)
			if err := json.Unmarshal(raw, want); err != nil || len(errs) > 0 {
				t.Fatal(gvk, err, errs)
			}
			if want.SetNamespace(got.Namespace); !equality.Semantic.DeepEqual(got.Typed, want) {
				t.Fatalf("%v differs: %s", gvk, raw)
			}
		}
	}
}

func readText(text string, o Options) ([]Entry, diag.List) {
	return DecodeAll(document.FromReader(strings.NewReader(text), "<stdin>"), o)
}

func TestUnknownFields(t *testing.T) {
	const typed, dumped = "name: p", "name: p, uid: u"
	for _, c := range []struct {
		live           bool
		metadata, spec string
		want           string
	}{
		{false, typed, "nodeSelecter: {}", `did you mean "nodeSelector"`},
		{false, typed, "NodeName: a", `did you mean "nodeName"`},
		{false, typed, "fromTheFuture: 1", `unknown field "fromTheFuture"`},
		{false, typed, "podAntiAffinity: {}", "it belongs under affinity"},
		{false, typed, "deviceClassName: a", "it belongs under exactly"},
		{false, typed, "securityContext: {fromTheFuture: 1}", ""},
		{false, typed, "securityContext: {tolerations: []}", "beside containers"},
		{false, typed, "nodeSelector: {gpu: yes}", `put it in quotes: "yes"`},
		{false, typed, "tolerations: {key: a}", "expected a list"},
		{false, typed, "priority: 3000000000", "out of range"},
		{false, typed, "overhead: {cpu: 1e999999999}", "out of the range"},
		{false, "labels: {}", "", "metadata.name is missing"},
		{true, typed, "fromTheFuture: 1", ""},
		{true, typed, "nodeSelecter: {}", `did you mean "nodeSelector"`},
		{true, dumped, "nodeSelectors: {}", ""},
	} {
		_, errs := readText(fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {%s}, spec: {%s}}", c.metadata, c.spec), Options{Live: c.live})
		if got := errs.String(); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestKinds(t *testing.T) {
	for head, want := range map[string]string{
		"policy/v1beta1 PodDisruptionBudget":          "was removed",
		"autoscaling/v2beta2 HorizontalPodAutoscaler": "use autoscaling/v2",
		"v1 Deployment":                               "use apps/v1",
		"scheduling/v1 PriorityClass":                 "use scheduling.k8s.io/v1",
		"apps.k8s.io/v1 Deployment":                   "use apps/v1",
		"autoscaling/v1 VerticalPodAutoscaler":        "use autoscaling.k8s.io/v1",
		"apps/v1 deployment":                          `did you mean "Deployment"`,
		"v1 PVC":                                      `did you mean "PersistentVolumeClaim"`,
		"autoscaling.k8s.io/v1 VerticalPodAutoscaler": "",
		"batch.volcano.sh/v1alpha1 Job":               "",
		"serving.knative.dev/v1 Service":              "",
		"policy/v1beta1 PodSecurityPolicy":            "",
		"scheduling.k8.io/v1 PriorityClass":           "use scheduling.k8s.io/v1",
		"keda.sh/v1alpha1 Scaledobject":               `did you mean "ScaledObject"?`,
		"keda.sh/v1 ScaledObject":                     "use keda.sh/v1alpha1",
		"argoproj.io/v1 Rollout":                      "use argoproj.io/v1alpha1",
		"karpenter.sh/v1 Nodepool":                    `did you mean "NodePool"?`,
		"karpenter.io/v1 NodePool":                    `did you mean "karpenter.sh"?`,
		"argoproj.io/v1alpha1 Rollouts":               `did you mean "Rollout"?`,
		"apps/v1 Rollout":                             `apps/v1 has no kind "Rollout"`,
		"v1 Ｎｏｄｅ":                                     "only ASCII",
		"v1 ConfigMap":                                "",
	} {
		version, kind, _ := strings.Cut(head, " ")
		_, errs := readText(fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: x}}", version, kind), Options{})
		if got := errs.String(); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", head, got, want)
		}
	}
}

func TestLastOfARepeatedKeyWins(t *testing.T) {
	entries, errs := readText(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p"},"spec":{"nodeName":"a"},"spec":{"hostname":"b"}}`, Options{})
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	if o := entries[0].Object; o.Typed.(*corev1.Pod).Spec.NodeName != "" || strings.Contains(string(o.Raw), "nodeName") {
		t.Errorf("the first spec is still there: %s", o.Raw)
	}
}

func podList(pods int) string {
	const pod = `{"metadata":{"name":"p%d","uid":"u","labels":{"app":"web"}},"spec":{"nodeName":"n","containers":[{"name":"c","resources":{"requests":{"cpu":"100m"}}}]}}`
	items := make([]string, pods)
	for i := range items {
		items[i] = fmt.Sprintf(pod, i)
	}
	return `{"kind":"PodList","apiVersion":"v1","items":[` + strings.Join(items, ",\n") + "]}"
}

func TestStream(t *testing.T) {
	const pods = 10_000
	dump, seen := podList(pods), 0
	errs := Stream("dump", strings.NewReader(dump), func(o *api.Object) error {
		if seen++; o.Kind != "Pod" || o.Name != fmt.Sprint("p", seen-1) || o.Pos.Line != seen || !o.Live {
			t.Fatalf("object %d is %+v", seen, o)
		}
		return nil
	})
	if seen != pods || len(errs) > 0 {
		t.Errorf("%d objects, %v", seen, errs)
	}
	errs = Stream("dump", strings.NewReader(dump), func(*api.Object) error { return errors.New("full") })
	if len(errs) != 1 || errs[0].Message != "full" {
		t.Errorf("got %v, want the callback's error once", errs)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(podList(2))
	f.Add("apiVersion: apps/v1\nkind: Deployment\nmetadata: {generateName: a}\nspec:\n  strategy: {rollingUpdate: {maxSurge: 1}}\n---\n- 1\n")
	f.Fuzz(func(t *testing.T, text string) {
		entries, _ := readText(text, Options{})
		for _, e := range entries {
			if e.Object == nil {
				continue
			}
			if again, errs := Decode(e.Object.Raw, diag.Pos{}, false); len(errs) > 0 || again.Key != e.Object.Key {
				t.Errorf("%s does not decode to the same again: %v", e.Object.Raw, errs)
			}
		}
	})
}

func BenchmarkStream(b *testing.B) {
	dump := podList(15_000)
	b.SetBytes(int64(len(dump)))
	for b.Loop() {
		Stream("dump", strings.NewReader(dump), func(*api.Object) error { return nil })
	}
}

func TestObjectsRunTogetherAreAnError(t *testing.T) {
	const pod, list = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n", "apiVersion: v1\nitems: []\nkind: List\n"
	for _, text := range []string{pod + "apiVersion: v1\nkind: Service\nmetadata: {name: b}\n", list + list} {
		_, errs := readText(text, Options{})
		filetest.Contains(t, errs, "<stdin>:4:1: a second object starts here")
	}
}

func TestNullInAMapMeansAbsent(t *testing.T) {
	for _, live := range []bool{false, true} {
		entries, errs := readText("{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {nodeSelector: {gpu: null}, overhead: {cpu: null}}}", Options{Live: live})
		if len(errs) > 0 {
			t.Fatal(errs)
		}
		o := entries[0].Object
		if spec := o.Typed.(*corev1.Pod).Spec; len(spec.NodeSelector)+len(spec.Overhead) > 0 || !live && strings.Contains(string(o.Raw), "null") {
			t.Errorf("got %+v from %s", spec, o.Raw)
		}
	}
}
