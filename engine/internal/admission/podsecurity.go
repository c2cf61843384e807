package admission

import (
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	psa "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// securityLevelAnnotation is on a template in a snapshot, which drops the fields that Pod Security
// reads. It has the strictest level that the original met, unless that is restricted.
const securityLevelAnnotation = "sched-test/pod-security"

var podSecurityChecks = sync.OnceValue(func() policy.Evaluator {
	// Only checks of one's own can be invalid.
	evaluator, _ := policy.NewEvaluator(policy.DefaultChecks(), nil)
	return evaluator
})

// podSecurityPolicy reads a namespace's labels, under the server's default configuration.
func podSecurityPolicy(labels map[string]string) (psa.Policy, field.ErrorList) {
	open := psa.LevelVersion{Level: psa.LevelPrivileged, Version: psa.LatestVersion()}
	return psa.PolicyToEvaluate(labels, psa.Policy{Enforce: open, Audit: open, Warn: open})
}

// enforcePodSecurity follows EvaluatePod in k8s.io/pod-security-admission/admission.
func enforcePodSecurity(st *cluster.State, pod *corev1.Pod) error {
	namespace := st.Object(cluster.KeyOf(cluster.Namespaces, "", pod.Namespace))
	if namespace == nil {
		return nil
	}
	// A malformed level counts as restricted.
	levels, _ := podSecurityPolicy(namespace.Typed.GetLabels())
	enforced, checked := levels.Enforce, levels.Enforce
	if enforced.Level == psa.LevelPrivileged {
		return nil
	}
	if _, sealed := pod.Annotations[digestAnnotation]; sealed {
		if met, known := pod.Annotations[securityLevelAnnotation]; known && enforced.Latest() && psa.CompareLevels(psa.Level(met), enforced.Level) < 0 {
			return fmt.Errorf("violates PodSecurity %q: its template meets only the level %s", enforced, met)
		}
		// Baseline forbids settings, where restricted also demands those that a snapshot drops.
		checked.Level = psa.LevelBaseline
	}
	if server, err := psa.ParseVersion("v" + st.Kubernetes.String()); err == nil && server.Older(checked.Version) {
		checked.Version = server
	}
	if result := checkPodSecurity(checked, &pod.ObjectMeta, &pod.Spec); !result.Allowed {
		return fmt.Errorf("violates PodSecurity %q: %s", enforced, result.ForbiddenDetail())
	}
	return nil
}

func checkPodSecurity(level psa.LevelVersion, meta *metav1.ObjectMeta, spec *corev1.PodSpec) policy.AggregateCheckResult {
	return policy.AggregateCheckResults(podSecurityChecks().EvaluatePod(level, meta, spec))
}

// RecordSecurityLevel notes on a stripped template which level the original met. It comes before Seal.
func RecordSecurityLevel(stripped, original *corev1.PodTemplateSpec) {
	if _, sealed := original.Annotations[digestAnnotation]; sealed {
		return
	}
	meets := func(level psa.Level) bool {
		return checkPodSecurity(psa.LevelVersion{Level: level, Version: psa.LatestVersion()}, &original.ObjectMeta, &original.Spec).Allowed
	}
	switch {
	case !meets(psa.LevelBaseline):
		metav1.SetMetaDataAnnotation(&stripped.ObjectMeta, securityLevelAnnotation, string(psa.LevelPrivileged))
	case !meets(psa.LevelRestricted):
		metav1.SetMetaDataAnnotation(&stripped.ObjectMeta, securityLevelAnnotation, string(psa.LevelBaseline))
	}
}

func (v *validator) namespace(namespace *corev1.Namespace) {
	v.format(namespace.Name, metadataPath.Child("name"), isDNSLabel)
	_, malformed := podSecurityPolicy(namespace.Labels)
	v.add(malformed...)
}
