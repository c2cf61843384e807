# METADATA
# title: Something bears on scheduling but is not simulated
# description: >-
#   It would make pods or nodes, or constrain them, so the real cluster may differ from this run.
# custom:
#   fix: >-
#     correct it, or stand in for it with `pods`, `nodes`, `workloads` or `mutate`; the annotation
#     sched-test/ignore: unsimulated silences this, and also turns off an object of Karpenter, KEDA, Argo or DRA
#   for_each: [scheduler, workload, resource]
#   needs: [scheduler.unsimulated, workload.unsimulated, resource.unsimulated, resource.opaque]
#   blind_to_names: true
package schedtest.rules.unsimulated

import input.resource

warn contains feature if some feature in input.scheduler.unsimulated

warn contains feature if some feature in input.workload.unsimulated

warn contains feature if some feature in resource.unsimulated

warn contains {"msg": sprintf("%s is not simulated: it %s", [resource.kind, effect])} if resource.opaque

effect := listed if {
	listed := known[resource.group][resource.kind]
} else := listed if {
	listed := known[resource.group]["*"]
} else := "may change or refuse pods or nodes" if {
	resource.group == "admissionregistration.k8s.io"
	some rule in admission_rules
	some group in rule.apiGroups
	group in {"", "*", "apps", "batch"}
	some name in rule.resources
	split(name, "/")[0] in scheduled
} else := "holds a pod template" if {
	"containers" in pod_fields
} else := sprintf("sets %s, so its controller probably makes pods", [concat(" and ", pod_fields)]) if {
	count(pod_fields) > 0
} else := "requests CPU or memory, so its controller probably makes pods" if {
	resource.spec_fields.requests
	some amount in {"cpu", "memory"}
	resource.spec_fields[amount]
}

admission_rules contains resource.object.webhooks[_].rules[_]

admission_rules contains resource.object.spec.matchConstraints.resourceRules[_]

# The marks of a pod, with the types that they have there.
pod_fields contains "containers" if resource.spec_fields.containers.list

pod_fields contains "tolerations" if resource.spec_fields.tolerations.list

pod_fields contains "topologySpreadConstraints" if resource.spec_fields.topologySpreadConstraints.list

pod_fields contains "replicas" if resource.spec_fields.replicas.number

pod_fields contains name if {
	some name in {"instances", "numberOfInstances", "replicaCount"}
	resource.spec_fields[name].number
}

pod_fields contains "nodeAffinity" if resource.spec_fields.nodeAffinity

pod_fields contains "podAntiAffinity" if resource.spec_fields.podAntiAffinity

pod_fields contains "priorityClassName" if resource.spec_fields.priorityClassName

scheduled := {
	"*", "bindings", "cronjobs", "daemonsets", "deployments", "jobs", "nodes", "persistentvolumeclaims", "pods",
	"replicasets", "replicationcontrollers", "statefulsets",
}

pods := "makes pods"

nodes := "makes or removes nodes"

scales := "scales workloads"

admits := "may change or refuse pods"

queues := "decides when and where groups of pods run"

deploys := "installs manifests that are not read here"

known := {
	"": {"Binding": "puts a pod on a node"},
	"actions.github.com": {"AutoscalingRunnerSet": pods},
	"apps.kruise.io": {"SidecarSet": admits, "WorkloadSpread": admits},
	"argoproj.io": {
		"Application": deploys, "ApplicationSet": deploys, "ArgoCD": pods,
		"CronWorkflow": pods, "EventBus": pods, "EventSource": pods, "Sensor": pods, "Workflow": pods,
	},
	"autoscaling.openshift.io": {"*": nodes},
	"autoscaling.x-k8s.io": {"*": nodes},
	"ceph.rook.io": {"CephCluster": pods, "CephFilesystem": pods, "CephObjectStore": pods},
	"cloud.google.com": {"ComputeClass": nodes},
	"cluster.x-k8s.io": {"MachineDeployment": nodes, "MachinePool": nodes, "MachineSet": nodes},
	"constraints.gatekeeper.sh": {"*": admits},
	"descheduler": {"*": "evicts pods"},
	"eks.amazonaws.com": {"NodeClass": nodes},
	"eksctl.io": {"*": nodes},
	"elasticsearch.k8s.elastic.co": {"*": pods},
	"flagger.app": {"Canary": pods},
	"fleet.cattle.io": {"Bundle": deploys, "GitRepo": deploys},
	"fluxcd.controlplane.io": {"FluxInstance": deploys, "ResourceSet": deploys},
	"helm.cattle.io": {"HelmChart": deploys},
	"helm.crossplane.io": {"Release": deploys},
	"helm.fluxcd.io": {"HelmRelease": deploys},
	"helm.toolkit.fluxcd.io": {"HelmRelease": deploys},
	"http.keda.sh": {"HTTPScaledObject": scales},
	"install.istio.io": {"IstioOperator": pods},
	"kafka.strimzi.io": {"Kafka": pods, "KafkaConnect": pods, "KafkaNodePool": pods},
	"kappctrl.k14s.io": {"App": deploys},
	"karpenter.azure.com": {"AKSNodeClass": "describes the nodes that Karpenter makes"},
	"karpenter.k8s.aws": {"*": "describes the nodes that Karpenter makes"},
	"karpenter.sh": {"*": "has Karpenter make and remove nodes", "NodeOverlay": "changes instance types"},
	"keda.k8s.io": {"ScaledObject": "has KEDA scale a workload"},
	"keda.sh": {"ScaledJob": "has KEDA make pods", "ScaledObject": "has KEDA scale a workload"},
	"kops.k8s.io": {"InstanceGroup": nodes},
	"kubescheduler.config.k8s.io": {"*": "is read only under the key `scheduler`"},
	"kubevirt.io": {"KubeVirt": pods, "VirtualMachine": pods, "VirtualMachineInstance": pods},
	"kueue.x-k8s.io": {"*": queues},
	"kustomize.toolkit.fluxcd.io": {"Kustomization": deploys},
	"kyverno.io": {"ClusterPolicy": admits, "Policy": admits},
	"machine.openshift.io": {"Machine": nodes, "MachineSet": nodes},
	"monitoring.coreos.com": {"Alertmanager": pods, "Prometheus": pods, "PrometheusAgent": pods, "ThanosRuler": pods},
	"mutations.gatekeeper.sh": {"*": admits},
	"nvidia.com": {"ClusterPolicy": pods},
	"opentelemetry.io": {"Instrumentation": admits, "OpenTelemetryCollector": pods},
	"operators.coreos.com": {"Subscription": deploys},
	"policies.kyverno.io": {"MutatingPolicy": admits, "ValidatingPolicy": admits},
	"postgresql.cnpg.io": {"Cluster": pods, "Pooler": pods},
	"rabbitmq.com": {"RabbitmqCluster": pods},
	"resource.k8s.io": {"*": "takes part in dynamic resource allocation (DRA)"},
	"scheduling.k8s.io": {"*": queues},
	"scheduling.volcano.sh": {"*": queues},
	"scheduling.x-k8s.io": {"*": queues},
	"serving.kserve.io": {"InferenceService": pods},
	"sparkoperator.k8s.io": {"ScheduledSparkApplication": pods, "SparkApplication": pods},
	"tekton.dev": {"PipelineRun": pods, "TaskRun": pods},
}
