package admission

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

const restrictedPod = `securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
  containers: [{name: main, image: app, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]`

func enforcing(level string) string {
	return "{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {pod-security.kubernetes.io/" + level + "}}}"
}

func podSecurityRefusal(t *testing.T, level string, template *corev1.PodTemplateSpec) string {
	t.Helper()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Name, pod.Namespace = "web", "default"
	if _, err := AdmitPod(stateWith(t, enforcing(level)), pod, nil); err != nil {
		return err.Error()
	}
	return ""
}

func TestPodSecurity(t *testing.T) {
	for _, c := range []struct{ level, pod, refusal string }{
		{"enforce: restricted", restrictedPod, ""},
		{"enforce: restricted", "", `violates PodSecurity "restricted:latest": allowPrivilegeEscalation != false`},
		{"enforce: baseline", "", ""},
		{"enforce: baseline", "hostPID: true", `violates PodSecurity "baseline:latest": host namespaces (hostPID=true)`},
		{"enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.30", "hostPID: true", `"baseline:v1.30"`},
		{"warn: restricted", "hostPID: true", ""},
	} {
		wantRefusal(t, fmt.Sprint(c), podSecurityRefusal(t, c.level, templateOf(t, c.pod)), c.refusal)
	}
}

func TestPodSecurityOfASnapshotsTemplate(t *testing.T) {
	for _, c := range []struct {
		level, original string
		recorded        bool
		refusal         string
	}{
		{"enforce: restricted", restrictedPod, true, ""},
		{"enforce: restricted", "", true, "meets only the level baseline"},
		{"enforce: baseline", "", true, ""},
		{"enforce: baseline", "hostPID: true", true, "meets only the level privileged"},
		{"enforce: restricted", restrictedPod, false, ""},
	} {
		stripped, original := templateOf(t, ""), templateOf(t, c.original)
		if c.recorded {
			RecordSecurityLevel(stripped, original)
		}
		Seal(stripped, original)
		wantRefusal(t, fmt.Sprint(c), podSecurityRefusal(t, c.level, stripped), c.refusal)
	}
}

func TestAMisspeltPodSecurityLevelIsRefused(t *testing.T) {
	_, errs := Prepare(read(t, enforcing("enforce: restriced")), nil)
	wantRefusal(t, "namespace", errs.String(), "must be one of privileged, baseline, restricted")
}
