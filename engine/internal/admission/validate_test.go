package admission

import (
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

func nodeTerm(term string) string {
	return pod("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + term + "]}}}")
}

func antiTerm(term string) string {
	return "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{" + term + "}]}}"
}

func spread(fields string) string { return pod("topologySpreadConstraints: [{" + fields + "}]") }

func budget(spec string) string {
	return object("policy/v1", "PodDisruptionBudget", "b", "spec: {"+spec+"}")
}

func hpa(spec string) string {
	return object("autoscaling/v2", "HorizontalPodAutoscaler", "h", "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, "+spec+"}")
}

const hardSpread = "topologyKey: zone, whenUnsatisfiable: DoNotSchedule, "

// validationCases have the part of an error that names the mistake, or nothing if the object is valid.
// TestServerOfAnyVersionAgrees holds a real server to the same verdicts.
var validationCases = []struct{ object, refusal string }{
	{pod("volumes: [{name: v, emptyDir: {}}], " + container("volumeMounts: [{name: v, mountPath: /a}]")), ""},
	{pod(container("volumeMounts: [{name: v, mountPath: /a}]")), `volumeMounts[0].name: Not found: "v"`},
	{workload("Deployment", "", container("volumeMounts: [{name: v, mountPath: /a}]")), `volumeMounts[0].name: Not found: "v"`},
	{workload("StatefulSet", "volumeClaimTemplates: [{metadata: {name: v}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]", container("volumeMounts: [{name: v, mountPath: /a}]")), ""},
	{pod("volumes: [{name: v}, {name: w}], " + container("volumeMounts: [{name: v, mountPath: /a}, {name: w, mountPath: /a}]")), "must be unique"},
	{pod("volumes: [{name: v}], " + container("volumeMounts: [{name: v, mountPath: /a, subPath: /b}]")), "must be a relative path"},
	{pod("volumes: [{name: app.json}]"), "volumes[0].name"},
	{pod("volumes: [{name: v, emptyDir: {}, configMap: {name: c}}]"), "more than 1 volume type"},
	{pod(container("env: [{name: A, value: b, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]")), "valueFrom"},
	{pod(container("env: [{name: A, valueFrom: {}}]")), "must specify one of"},
	{pod(container("env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}, secretKeyRef: {name: s, key: k}}}]")), "more than one field"},
	{pod(container("ports: [{name: prometheus-metrics, containerPort: 80}]")), "no more than 15"},
	{pod(container("ports: [{name: http, containerPort: 80}, {name: http, containerPort: 81}]")), "Duplicate"},
	{pod(container("readinessProbe: {periodSeconds: 5}")), "must specify a handler type"},
	{pod(container("readinessProbe: {tcpSocket: {port: 80}, httpGet: {port: 80}}")), "more than 1 handler type"},
	{pod(container("readinessProbe: {httpGet: {port: http}, successThreshold: 2}")), ""},
	{pod(container("livenessProbe: {httpGet: {port: 80}, successThreshold: 2}")), "must be 1"},
	{pod(container(`livenessProbe: {httpGet: {port: "80"}}`)), "at least one letter"},
	{pod(""), ""},
	{pod("containers: []"), "spec.containers: Required value"},
	{pod("containers: [{name: a, image: x}], initContainers: [{name: a, image: x}]"), "spec.initContainers[0].name: Duplicate value"},
	{pod("nodeSelector: {disk: 'very fast'}"), "spec.nodeSelector: Invalid value"},
	{pod("nodeName: Node_1"), "spec.nodeName: Invalid value"},
	{pod("nodeName: n1, schedulingGates: [{name: wait}]"), "spec.nodeName: Forbidden"},
	{pod("schedulingGates: [{name: wait}, {name: wait}]"), "spec.schedulingGates[1]: Duplicate value"},
	{pod("preemptionPolicy: never"), "spec.preemptionPolicy: Unsupported value"},
	{pod("activeDeadlineSeconds: 0"), "spec.activeDeadlineSeconds: Invalid value"},

	{pod("tolerations: [{operator: Exists}, {key: a}, {key: a, effect: NoExecute, tolerationSeconds: 5}]"), ""},
	{pod("tolerations: [{key: a, operator: Exists, value: b}]"), "spec.tolerations[0].operator: Invalid value: \"b\": value must be empty"},
	{pod("tolerations: [{value: b}]"), "operator must be Exists when `key` is empty"},
	{pod("tolerations: [{key: a, tolerationSeconds: 5}]"), "spec.tolerations[0].effect: Invalid value"},
	{pod("tolerations: [{key: a, effect: noSchedule}]"), "spec.tolerations[0].effect: Unsupported value"},
	{pod("tolerations: [{key: a, operator: Gt, value: '1'}]"), "spec.tolerations[0].operator: Unsupported value"},

	{pod(resources("limits: {nvidia.com/gpu: 1}")), ""},
	{pod(resources("requests: {cpu: 2}, limits: {cpu: 1}")), "spec.containers[0].resources.requests: Invalid value: \"2\": must be less than or equal to cpu limit of 1"},
	{pod(resources("requests: {cpu: -1}")), "resources.requests[cpu]: Invalid value"},
	{pod(resources("requests: {memroy: 1Gi}")), `must be a standard resource for containers; did you mean "memory"?`},
	{pod(resources("requests: {nvidia.com/gpu: 1}")), "resources.limits: Required value: Limit must be set"},
	{pod(resources("requests: {nvidia.com/gpu: 1}, limits: {nvidia.com/gpu: 2}")), "must be equal to nvidia.com/gpu limit of 2"},
	{pod(resources("limits: {nvidia.com/gpu: 500m}")), "must be an integer"},
	{pod(resources("limits: {hugepages-2Mi: 4Mi}")), "HugePages require cpu or memory"},
	{pod(resources("limits: {hugepages-2Mi: 3Mi, cpu: 1}")), "not positive integer multiple"},
	{pod("resources: {requests: {cpu: 1}}, " + resources("requests: {cpu: 2}")), "spec.resources.requests[cpu]: Invalid value"},
	{pod("resources: {limits: {cpu: 1}}, " + resources("requests: {cpu: 1}, limits: {cpu: 2}")), "must be less than or equal to pod limits of 1"},
	{pod("resources: {requests: {ephemeral-storage: 1Gi}}"), "spec.resources.requests[ephemeral-storage]: Unsupported value"},

	{pod(container("ports: [{containerPort: 80, hostPort: 80}, {containerPort: 80, hostPort: 80, protocol: UDP}]")), ""},
	{pod(container("ports: [{containerPort: 80, hostPort: 80}, {containerPort: 81, hostPort: 80}]")), "ports[1].hostPort: Duplicate value"},
	{pod(container("ports: [{containerPort: 80, hostPort: 70000}]")), "ports[0].hostPort: Invalid value"},
	{pod("hostNetwork: true, " + container("ports: [{containerPort: 80, hostPort: 81}]")), "must match `containerPort`"},

	{nodeTerm("{}"), ""},
	{nodeTerm(""), "nodeSelectorTerms: Required value"},
	{nodeTerm("{matchExpressions: [{key: a, operator: In}]}"), "matchExpressions[0].values: Required value"},
	{nodeTerm("{matchExpressions: [{key: a, operator: Exists, values: [b]}]}"), "matchExpressions[0].values: Forbidden"},
	{nodeTerm("{matchExpressions: [{key: a, operator: Gt, values: ['1', '2']}]}"), "must be specified single value"},
	{nodeTerm("{matchExpressions: [{key: a, operator: in, values: [b]}]}"), "not a valid selector operator"},
	{nodeTerm("{matchExpressions: [{key: a, operator: In, values: ['m5.*']}]}"), "values[0]: Invalid value"},
	{nodeTerm("{matchFields: [{key: spec.name, operator: In, values: [b]}]}"), "not a valid field selector key"},
	{pod("affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 0, preference: {}}]}}"), "[0].weight: Invalid value: 0"},
	{pod("affinity: {podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 101, podAffinityTerm: {topologyKey: a}}]}}"), "[0].weight: Invalid value: 101"},
	{pod(antiTerm("labelSelector: {}")), "topologyKey: Required value"},
	{pod(antiTerm("topologyKey: a, matchLabelKeys: [app]")), "matchLabelKeys: Forbidden"},
	{pod(antiTerm("topologyKey: a, labelSelector: {}, matchLabelKeys: [x], mismatchLabelKeys: [x]")), "exists in both matchLabelKeys and mismatchLabelKeys"},
	{pod(antiTerm("topologyKey: a, labelSelector: {matchExpressions: [{key: a, operator: Gt, values: ['1']}]}")), "operator: Invalid value"},

	{spread(hardSpread + "maxSkew: 1, minDomains: 3"), ""},
	{spread(hardSpread + "maxSkew: 0"), "topologySpreadConstraints[0].maxSkew: Invalid value"},
	{spread("maxSkew: 1, topologyKey: zone"), "whenUnsatisfiable: Unsupported value"},
	{spread("maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, minDomains: 2"), "can only use minDomains"},
	{spread(hardSpread + "maxSkew: 1, nodeTaintsPolicy: Honour"), "nodeTaintsPolicy: Unsupported value"},
	{spread(hardSpread + "maxSkew: 1}, {" + hardSpread + "maxSkew: 2"), "Duplicate value"},

	{workload("Deployment", "strategy: {rollingUpdate: {maxSurge: 200%}}", ""), ""},
	{workload("Deployment", "replicas: -1", ""), "spec.replicas: Invalid value"},
	{workload("Deployment", "strategy: {rollingUpdate: {maxSurge: 0%, maxUnavailable: 0}}", ""), "may not be 0 when `maxSurge` is 0"},
	{workload("Deployment", "strategy: {rollingUpdate: {maxSurge: '1'}}", ""), "maxSurge: Invalid value"},
	{workload("Deployment", "strategy: {type: Recreate, rollingUpdate: {}}", ""), "spec.strategy.rollingUpdate: Forbidden"},
	{workload("Deployment", "minReadySeconds: 600", ""), "must be greater than minReadySeconds"},
	{workload("Deployment", "", "restartPolicy: Never"), "spec.template.spec.restartPolicy: Unsupported value"},
	{workload("Deployment", "", resources("requests: {cpu: 2}, limits: {cpu: 1}")), "spec.template.spec.containers[0].resources.requests"},
	{strings.Replace(workload("Deployment", "", ""), "app: web", "app: api", 1), "`selector` does not match template `labels`"},
	{strings.Replace(workload("ReplicaSet", "", ""), "matchLabels: {app: web}", "", 1), "empty selector is invalid"},
	{workload("StatefulSet", "updateStrategy: {type: RollingUpdate}", ""), ""},
	{workload("StatefulSet", "updateStrategy: {rollingUpdate: {maxUnavailable: 0}}", ""), "cannot be 0"},
	{workload("StatefulSet", "podManagementPolicy: parallel", ""), "spec.podManagementPolicy"},
	{workload("StatefulSet", "volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]", ""), "requests[storage]: Required value"},
	{workload("DaemonSet", "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}", ""), ""},
	{workload("DaemonSet", "updateStrategy: {rollingUpdate: {maxSurge: 1}}", ""), "may not be set when maxUnavailable is non-zero"},
	{job("parallelism: 2", ""), ""},
	{job("parallelism: 2, completionMode: Indexed", ""), "spec.completions: Required value"},
	{object("batch/v1", "Job", "j", "spec: {template: {spec: "+podSpec("")+"}}"), "restartPolicy: Required value"},

	{object("v1", "Node", "n1", "spec: {taints: [{key: a}]}"), "spec.taints[0].effect"},
	{object("v1", "Node", "n1", "spec: {taints: [{key: a, effect: NoSchedule}, {key: a, value: b, effect: NoSchedule}]}"), "spec.taints[1]: Duplicate value"},
	{object("v1", "Node", "Big", ""), "metadata.name: Invalid value"},
	{budget("minAvailable: 50%"), ""},
	{budget("minAvailable: 1, maxUnavailable: 1"), "cannot be both set"},
	{budget("minAvailable: 101%"), "must not be greater than 100%"},
	{priority("high", "value: 1000000001"), "value: Forbidden"},
	{priority("system-mine", "value: 1"), "reserved for system use"},
	{hpa("maxReplicas: 3, behavior: {scaleUp: {}}"), ""},
	{hpa("minReplicas: 4, maxReplicas: 3"), "spec.maxReplicas: Invalid value"},
	{hpa("minReplicas: 0, maxReplicas: 3"), "scaling to zero"},
	{hpa("maxReplicas: 3, metrics: [{type: Pods}]"), "spec.metrics[0].pods"},
	{hpa("maxReplicas: 3, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization}}}]"), "averageUtilization: Required value"},
	{hpa("maxReplicas: 3, behavior: {scaleDown: {stabilizationWindowSeconds: 3601}}"), "less than or equal to 3600"},
	{limitRange("type: Container, min: {cpu: 2}, max: {cpu: 1}"), "min value 2 is greater than max value 1"},
	{limitRange("type: Pod, default: {cpu: 1}"), "default: Forbidden"},
	{limitRange("type: container"), "type: Unsupported value"},
	{quota("hard: {requests.nvidia.com/gpu: 1, count/pods: 3, limits.cpu: 500m}"), ""},
	{quota("hard: {request.cpu: 1}"), `did you mean "requests.cpu"?`},
	{quota("hard: {cpu: 1}, scopes: [BestEffort]"), "unsupported scope applied to resource"},
	{quota("hard: {pods: 1}, scopes: [Terminating, NotTerminating]"), "conflicting scopes"},
	{quota("hard: {pods: 1}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In}]}"), "values: Required value"},
	{`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: c, annotations: {sched-test/zonal: "no"}}, provisioner: p}`, `"true", "false"`},
	{claim("c", "resources: {requests: {storage: 0}}"), "must be greater than zero"},
	{object("v1", "PersistentVolumeClaim", "c", "spec: {accessModes: [ReadWriteOnce, ReadWriteOncePod], resources: {requests: {storage: 1Gi}}}"), "may not use ReadWriteOncePod"},
	{object("v1", "PersistentVolume", "v", "spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, local: {path: /d}}"), "Local volume requires node affinity"},
	{storageClass("s", "volumeBindingMode: WaitForConsumer"), "volumeBindingMode: Unsupported value"},
	{object("node.k8s.io/v1", "RuntimeClass", "r", "handler: r, overhead: {podFixed: {cpu: -1}}"), "overhead.podFixed[cpu]"},
}

func TestValidation(t *testing.T) {
	for _, c := range validationCases {
		_, errs := Prepare(read(t, c.object), nil)
		if got := errs.String(); !strings.Contains(got, c.refusal) || c.refusal == "" && got != "" {
			t.Errorf("%s\nwant %q\ngot  %q", c.object, c.refusal, got)
		}
	}
}

const twoFaults = `apiVersion: v1
kind: Pod
metadata:
  name: p
spec:
  containers:
    - name: main
      resources:
        requests: {cpu: -1}
  tolerations:
    - key: a
    - key: b
      operator: Exists
      value: c
`

func TestErrorsPointAtTheirFields(t *testing.T) {
	_, errs := Prepare(read(t, twoFaults), nil)
	if first, last := errs[0].Pos.String(), errs[len(errs)-1].Pos.String(); first != "<stdin>:9:20" || last != "<stdin>:13:7" {
		t.Errorf("got\n%s", errs)
	}
}

func TestOnlyWhatAServerStoredIsTrusted(t *testing.T) {
	live := func(text string) int {
		_, errs := Prepare(readAll(t, text, manifest.Options{Live: true})[0], nil)
		return len(errs)
	}
	if live(twoFaults) == 0 {
		t.Error("the errors of a cluster file written by hand were passed over")
	}
	if live(strings.Replace(twoFaults, "name: p", "name: p\n  creationTimestamp: '2020-01-01T00:00:00Z'", 1)) > 0 {
		t.Error("an object that a server holds was refused")
	}
}

func TestAmountsThatWouldOverflow(t *testing.T) {
	for amounts, refused := range map[string]bool{"cpu: '1e16'": true, "memory: '1e30'": true, "memory: 1Ei": false} {
		if _, errs := Prepare(read(t, pod(resources("requests: {"+amounts+"}"))), nil); (len(errs) > 0) != refused {
			t.Errorf("%s: got %q", amounts, errs)
		}
	}
}
