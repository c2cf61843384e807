package manifest

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kinds"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// simulated has the type of each kind that the engine reads.
var simulated = func() map[schema.GroupVersionKind]reflect.Type {
	types := map[schema.GroupVersionKind]reflect.Type{}
	add := func(version schema.GroupVersion, objects ...any) {
		for _, o := range objects {
			t := reflect.TypeOf(o).Elem()
			types[version.WithKind(t.Name())] = t
		}
	}
	add(corev1.SchemeGroupVersion, &corev1.LimitRange{}, &corev1.Namespace{}, &corev1.Node{}, &corev1.PersistentVolume{},
		&corev1.PersistentVolumeClaim{}, &corev1.Pod{}, &corev1.ReplicationController{}, &corev1.ResourceQuota{}, &corev1.Service{})
	add(appsv1.SchemeGroupVersion, &appsv1.DaemonSet{}, &appsv1.Deployment{}, &appsv1.ReplicaSet{}, &appsv1.StatefulSet{})
	add(autoscalingv1.SchemeGroupVersion, &autoscalingv1.HorizontalPodAutoscaler{})
	add(autoscalingv2.SchemeGroupVersion, &autoscalingv2.HorizontalPodAutoscaler{})
	add(batchv1.SchemeGroupVersion, &batchv1.CronJob{}, &batchv1.Job{})
	add(nodev1.SchemeGroupVersion, &nodev1.RuntimeClass{})
	add(policyv1.SchemeGroupVersion, &policyv1.PodDisruptionBudget{})
	// The two versions have the same fields.
	for _, version := range []string{"v1", "v1beta2"} {
		add(schema.GroupVersion{Group: resourcev1.GroupName, Version: version},
			&resourcev1.DeviceClass{}, &resourcev1.DeviceTaintRule{}, &resourcev1.ResourceClaim{}, &resourcev1.ResourceClaimTemplate{}, &resourcev1.ResourceSlice{})
	}
	add(schedulingv1.SchemeGroupVersion, &schedulingv1.PriorityClass{})
	add(storagev1.SchemeGroupVersion, &storagev1.CSIDriver{}, &storagev1.CSINode{}, &storagev1.CSIStorageCapacity{}, &storagev1.StorageClass{})
	return types
}()

// IsSimulated reports whether the engine reads the whole of a document's kind.
func IsSimulated(doc *document.Node) bool {
	return simulated[schema.FromAPIVersionAndKind(doc.Get("apiVersion").Str(), doc.Get("kind").Str())] != nil
}

// HasPodSpec reports whether a document is a pod, or has a template where workloads keep theirs.
func HasPodSpec(doc *document.Node) bool {
	return cmp.Or(doc.Get("spec", "template"), doc.Get("spec", "jobTemplate"), doc.Get("spec", "containers")) != nil
}

// simulatedKind finds a simulated kind by its name alone.
func simulatedKind(name string) (kinds.Kind, bool) {
	for _, k := range kinds.All() {
		if k.Name == name && simulated[schema.GroupVersionKind{Group: k.Group, Version: k.Versions[0], Kind: name}] != nil {
			return k, true
		}
	}
	return kinds.Kind{}, false
}

// checkKind finds the typos that would let a simulated kind pass through as one that means nothing
// here. It names the field that is wrong.
func checkKind(gvk schema.GroupVersionKind, live bool) (field string, err error) {
	const vpa, vpaGroup = "VerticalPodAutoscaler", "autoscaling.k8s.io"
	if !kindName().MatchString(gvk.Kind) {
		return "kind", fmt.Errorf("%q is not a kind, which has only ASCII letters and digits", document.Shorten(gvk.Kind))
	}
	if field, err := checkCustomKind(gvk); err != nil {
		return field, err
	}
	if only := onlyVersions[gvk.Group]; only != "" && gvk.Version != only && !live && slices.Contains(simulatedCustomKinds, gvk.GroupKind()) {
		return "apiVersion", fmt.Errorf("%s %s is not served; use %s/%s", gvk.GroupVersion(), gvk.Kind, gvk.Group, only)
	}
	// A custom kind's group has a dot.
	builtInGroup := !strings.Contains(gvk.Group, ".") || slices.ContainsFunc(kinds.All(), func(k kinds.Kind) bool { return k.Group == gvk.Group })
	meant, isSimulated := simulatedKind(gvk.Kind)
	if gvk.Kind == vpa && gvk.Group != vpaGroup {
		meant, isSimulated = kinds.Kind{Group: vpaGroup, Versions: []string{"v1"}}, true
	}
	// Some clusters serve a version that has no Go type here. Reports name such objects as unsimulated.
	if isSimulated && gvk.Group == meant.Group && slices.Contains(meant.Versions, gvk.Version) {
		return "", nil
	}
	if isSimulated && (builtInGroup || gvk.Group == meant.Group+".k8s.io" || diag.Misspelt(gvk.Group, []string{meant.Group}) != "") {
		verb := "is not served"
		if strings.Contains(gvk.Version, "beta") && (gvk.Group == meant.Group || gvk.Group == "extensions") {
			verb = "was removed, and is not served"
		}
		return "apiVersion", fmt.Errorf("%s %s %s by Kubernetes %s; use %s", gvk.GroupVersion(), gvk.Kind, verb, kubeversion.Default, meant.APIVersion(meant.Versions[0]))
	}
	names := []string{vpa}
	for _, k := range kinds.All() {
		names = append(names, k.Name)
	}
	if !builtInGroup && gvk.Group != vpaGroup || slices.Contains(names, gvk.Kind) {
		return "", nil
	}
	if name := cmp.Or(diag.Misspelt(gvk.Kind, names), kinds.Resolve(gvk.Kind)); name != gvk.Kind {
		return "kind", fmt.Errorf("%s has no kind %q; did you mean %q?", gvk.GroupVersion(), gvk.Kind, name)
	}
	// A dump may have kinds from a newer Kubernetes, or an older one.
	if !live && !strings.Contains(gvk.Group, ".") && gvk.Kind != "PodSecurityPolicy" {
		return "kind", fmt.Errorf("%s has no kind %q%s", gvk.GroupVersion(), gvk.Kind, diag.Suggest(gvk.Kind, names))
	}
	return "", nil
}

// simulatedCustomKinds are those of Argo Rollouts, Karpenter and KEDA.
var simulatedCustomKinds = []schema.GroupKind{
	{Group: "argoproj.io", Kind: "Rollout"},
	{Group: "karpenter.k8s.aws", Kind: "EC2NodeClass"},
	{Group: "karpenter.sh", Kind: "NodePool"},
	{Group: "keda.sh", Kind: "ScaledJob"},
	{Group: "keda.sh", Kind: "ScaledObject"},
}

// onlyVersions has the groups of those kinds that have had one version.
var onlyVersions = map[string]string{"argoproj.io": "v1alpha1", "keda.sh": "v1alpha1"}

func checkCustomKind(gvk schema.GroupVersionKind) (field string, err error) {
	for _, meant := range simulatedCustomKinds {
		if gvk.Group == meant.Group && diag.Misspelt(gvk.Kind, []string{meant.Kind}) != "" {
			return "kind", fmt.Errorf("%s has no kind %q; did you mean %q?", gvk.GroupVersion(), gvk.Kind, meant.Kind)
		}
		if gvk.Kind == meant.Kind && diag.Misspelt(gvk.Group, []string{meant.Group}) != "" {
			return "apiVersion", fmt.Errorf("the group %s has no kind %q; did you mean %q?", gvk.Group, gvk.Kind, meant.Group)
		}
	}
	return "", nil
}

var kindName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*$`) })
