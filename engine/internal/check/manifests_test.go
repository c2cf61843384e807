package check

import (
	"fmt"
	"strings"
)

func clusterFile(body string) string {
	return "apiVersion: sched-test/v1\nkind: Cluster\n" + body + "\n"
}

func controllerOf(kind, name, cpu, spec, podSpec string) string {
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: %s
metadata: {name: %s}
spec: {selector: {matchLabels: {app: %[2]s}}, %[4]s,
  template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: main, image: "app:1", resources: {requests: {cpu: %[3]s}}}], %[5]s}}}
`, kind, name, cpu, spec, podSpec)
}

func deployment(name string, replicas int, cpu, podSpec string) string {
	return controllerOf("Deployment", name, cpu, fmt.Sprint("replicas: ", replicas), podSpec)
}

func newImage(manifests string) string { return strings.ReplaceAll(manifests, "app:1", "app:2") }

func defaultClass(name string) string {
	return "---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: " + name + "}, value: 1, globalDefault: true}\n"
}

func hpaOf(name string, least, most int) string {
	return fmt.Sprintf("---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: %s}, spec: "+
		"{scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}, minReplicas: %d, maxReplicas: %d}}\n", name, least, most)
}

const (
	onePerNode  = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}"
	barePod     = "---\n{apiVersion: v1, kind: Pod, metadata: {name: solo}, spec: {containers: [{name: main, image: app}]}}\n"
	critical    = "priorityClassName: system-cluster-critical"
	usesData    = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"
	dataClaim   = "---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}\n"
	lateBinding = "---\n{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: ebs.csi.aws.com, volumeBindingMode: WaitForFirstConsumer}\n"
	// pendingSnapshot shows one pod of web running, and one Pending.
	pendingSnapshot = `
{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {cpu: 4, pods: 9}}}
---
apiVersion: v1
kind: Pod
metadata: {name: web-abc-1, labels: {app: web, pod-template-hash: abc}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-abc, controller: true}]}
spec: {nodeName: n1, containers: [{name: main, resources: {requests: {cpu: 3}}}]}
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata: {name: web-abc-2, labels: {app: web, pod-template-hash: abc}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-abc, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: 3}}}]}
status: {phase: Pending}
`
	noOldImages = `package schedtest.rules.images

deny contains sprintf("%s runs %s on %s", [pod.metadata.name, pod.spec.containers[0].image, pod.spec.nodeName]) if {
	some pod in input.pods
	pod.spec.containers[0].image == "app:1"
}
`
)

var (
	threeZones = clusterFile("nodes: {name: node, count: 3, zones: [a, b, c]}")
	oneNode    = clusterFile("nodes: {name: n1}")
	tainted    = clusterFile("nodes: {name: n1, taints: 'dedicated=db:NoSchedule'}")
	tooBig     = deployment("big", 2, "9", "")
	small      = deployment("web", 2, "1", "")
)

func podTemplate(cpu, podSpec string) string {
	return fmt.Sprintf(`template: {spec: {restartPolicy: Never, containers: [{name: main, image: "app:1", resources: {requests: {cpu: %s, memory: 1Gi}}}], %s}}`, cpu, podSpec)
}

func jobOf(name, cpu, podSpec string) string {
	return fmt.Sprintf("---\napiVersion: batch/v1\nkind: Job\nmetadata: {name: %s}\nspec: {%s}\n", name, podTemplate(cpu, podSpec))
}

func cronJobOf(cpu, podSpec string) string {
	return "---\napiVersion: batch/v1\nkind: CronJob\nmetadata: {name: nightly}\nspec: {schedule: '@daily', jobTemplate: {spec: {" + podTemplate(cpu, podSpec) + "}}}\n"
}

func classOf(name string) string {
	return "---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: " + name + "}, value: 1}\n"
}

func budgetOf(selector, bound string) string {
	return "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: budget}, spec: {selector: {" + selector + "}, " + bound + "}}\n"
}

// annotated adds annotations to the first object of some manifests.
func annotated(annotations, manifests string) string {
	return strings.Replace(manifests, "metadata: {", "metadata: {annotations: {"+annotations+"}, ", 1)
}

// brokerOf is a custom object that nothing simulates.
func brokerOf(replicas int) string {
	return fmt.Sprintf("---\n{apiVersion: queues.example.com/v1, kind: Broker, metadata: {name: orders}, spec: {replicas: %d}}\n", replicas)
}
