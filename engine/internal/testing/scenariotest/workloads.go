package scenariotest

import (
	"fmt"
	"strings"
)

// workload is the manifest of the next workload.
func (w *writer) workload() string {
	name := fmt.Sprintf("w%d", len(w.kinds))
	kind := w.oneOf("Deployment", "Deployment", "Deployment", "Deployment", "StatefulSet", "StatefulSet", "DaemonSet", "DaemonSet", "Job", "CronJob", "Pod")
	w.kinds = append(w.kinds, kind)
	labels := "labels: {tier: all, app: " + name + "}"
	pod := w.podSpec()
	switch kind {
	case "Pod":
		return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: %s, %s}, spec: {%s}}", name, labels, pod)
	case "Job", "CronJob":
		spec := fmt.Sprintf("parallelism: %d, backoffLimit: %d, template: {metadata: {%s}, spec: {restartPolicy: Never, %s}}", 1+w.IntN(w.Replicas), w.IntN(4), labels, pod)
		if kind == "CronJob" {
			spec = "schedule: '@daily', jobTemplate: {spec: {" + spec + "}}"
		}
		return fmt.Sprintf("{apiVersion: batch/v1, kind: %s, metadata: {name: %s}, spec: {%s}}", kind, name, spec)
	default:
		return fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {%s, selector: {matchLabels: {app: %[2]s}}, template: {metadata: {%[4]s}, spec: {%s}}}}",
			kind, name, w.rolling(kind), labels, pod)
	}
}

// rolling is the part of a spec that says how many pods there are, and how they are replaced.
func (w *writer) rolling(kind string) string {
	fields := []string{"minReadySeconds: " + w.oneOf("0", "0", "0", "20")}
	if kind != "DaemonSet" {
		fields = append(fields, fmt.Sprintf("replicas: %d", 1+w.IntN(w.Replicas)))
	}
	if w.volumes && kind == "StatefulSet" {
		fields = append(fields, "volumeClaimTemplates: [{metadata: {name: own}, "+claimSpec+"}]")
	}
	switch {
	case w.oneIn(2):
	case kind == "Deployment":
		fields = append(fields, "strategy: "+w.oneOf("{type: Recreate}", "{rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}", "{rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}"))
	case kind == "DaemonSet":
		fields = append(fields, "updateStrategy: {rollingUpdate: {"+w.oneOf("maxUnavailable: 2", "maxUnavailable: 0, maxSurge: 1", "maxUnavailable: 0, maxSurge: 2")+"}}")
	default:
		fields = append(fields, "podManagementPolicy: Parallel")
	}
	return strings.Join(fields, ", ")
}

func (w *writer) podSpec() string {
	fields := []string{"containers: [{name: main, image: app, resources: {requests: {cpu: " + w.oneOf("500m", "1", "1", "2") + "}}}]"}
	if w.oneIn(4) {
		fields = append(fields, "priorityClassName: high")
	}
	if w.oneIn(5) {
		fields = append(fields, "tolerations: [{key: k, operator: Exists, effect: NoExecute, tolerationSeconds: 20}]")
	}
	if w.volumes && w.oneIn(2) {
		fields = append(fields, "volumes: [{name: data, "+w.oneOf("persistentVolumeClaim: {claimName: shared}", "ephemeral: {volumeClaimTemplate: {"+claimSpec+"}}")+"}]")
	}
	pods := fmt.Sprintf("labelSelector: {matchLabels: {app: w%d}}, topologyKey: %s", w.IntN(len(w.kinds)), w.oneOf(hostLabel, zoneLabel))
	switch w.IntN(13) {
	case 0, 1:
		fields = append(fields, "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, "+pods+"}]")
	case 2:
		fields = append(fields, "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{"+pods+"}]}}")
	case 3:
		fields = append(fields, "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{"+pods+"}]}}")
	case 4:
		fields = append(fields, "nodeSelector: {"+hostLabel+": "+w.node()+"}")
	case 5:
		fields = append(fields, "nodeSelector: {"+w.oneOf("disk: ssd", zoneLabel+": b")+"}")
	}
	return strings.Join(fields, ", ")
}
