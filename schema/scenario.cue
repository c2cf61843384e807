// The format of sched-test's files. A want attribute words a value for error messages.
package schema

// A cluster, what happens to it, and what must hold.
#Scenario: {
	apiVersion!: "sched-test/v1"
	kind!:       "Scenario"
	_setting

	// Name → sources. The scenario runs once on each, in place of cluster.
	clusters?: {[string]: #Sources}
	// What must hold once the cluster has settled.
	expect?: #Expectations
	// What happens next.
	steps?: null | #Step | [...#Step]
	// true: the golden file must exist. false: never write one.
	golden?: bool
	// What a failure that needs a race does. Defaults to warn.
	races?: "deny" | "warn" | "off"
	// together: the order in which the workloads of the start, or of one step, arrive is a race.
	arrival?: "in-order" | "together"
	// The date and time at the start, such as 2026-01-05T00:00:00Z. With it, schedules are followed.
	clock?: string
}

// A cluster that scenarios share, by naming its file under cluster.
#Cluster: {
	apiVersion!: "sched-test/v1"
	kind!:       "Cluster"
	_setting
}

// Sources that are deployed together, such as several Helm releases. Name its file among the manifests.
#Manifests: {
	apiVersion!: "sched-test/v1"
	kind!:       "Manifests"
	$schema?:    string
	manifests!:  #Sources
}

_setting: {
	// Where an editor finds the JSON Schema.
	$schema?: string
	// Defaults to the file's name.
	name?:        string
	description?: null | string
	// The version of Kubernetes, "1.33" to "1.37". Defaults to that of the cluster's nodes, or else the newest.
	kubernetes?: #Text
	// What is in the cluster already: a snapshot, or a file of kind Cluster.
	cluster?: null | #Sources
	// Nodes and pools, in short form.
	nodes?: null | #Node | [...#Node]
	// Pods and workloads, in short form.
	pods?: null | #Pod | [...#Pod]
	// What is under test.
	manifests?: null | #Sources
	// A source that holds a KubeSchedulerConfiguration.
	scheduler?: #Sources
	// Custom kinds that hold a pod template, as KIND.GROUP, and the kind that each acts as.
	workloads?: {[string]: "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" | "Job" | "CronJob"}
	// What admission webhooks would do to each new pod.
	mutate?: null | #Mutation | [...#Mutation]
	// How long pods take to start, to stop and to do a Job's work.
	timing?: null | #Timing | [...#Timing]
	// What Karpenter may launch, in place of the built-in table. A path names the JSON of aws ec2 describe-instance-types.
	instanceTypes?: null | string | #InstanceType | [...string | #InstanceType]
	// Rego files or folders.
	policies?: null | string | [...string]
	// What a finding of each rule does.
	rules?: null | {[string]: "deny" | "warn" | "off"}
}

#Sources: #Source | [...#Source]
#Source:  string | #Object | #PathSource | #KustomizeSource | #HelmSource

// A Kubernetes object.
#Object: {
	apiVersion!: string
	kind!:       string
	path?:       _|_
	kustomize?:  _|_
	helm?:       _|_
	[string]:    _
}

#PathSource: {
	// A file, a folder or a glob.
	path!: #Texts
	// Fills in where an object has none.
	namespace?: string
}

#KustomizeSource: {
	// A folder with a kustomization.yaml.
	kustomize!: string
	// Fills in where an object has none.
	namespace?: string
}

#HelmSource: helm!: {
	// A folder with a Chart.yaml, or a packaged chart.
	chart!:     string
	release?:   string
	namespace?: string
	// Values files. A later one wins.
	values?: #Texts
	// Single values, under keys as for helm --set.
	set?: {[string]: _}
	kubeVersion?: #Text
	// API versions that the chart sees besides the built-in ones.
	apiVersions?: #Texts
}

#Mutation: {
	pods!:      #Selector
	namespace?: string
	// A strategic merge patch on a Pod.
	patch!: {[string]: _}
}

// Pods that arrive before the first step start and stop in no time.
#Timing: {
	pods!:      #Selector
	namespace?: string
	// From placement to ready.
	start?: #Duration
	// From deletion to gone.
	stop?: #Duration
	// For a Job's pod, from ready to success.
	run?: #Duration
}

// An instance type. Amounts are allocatable. What is left out is as in the built-in type of that name, or else as for a node.
#InstanceType: {
	name!:      string
	cpu?:       #Quantity
	memory?:    #Quantity
	pods?:      #Quantity
	resources?: #Quantities
	labels?:    #Labels
	// Defaults to the cluster's.
	zones?: #Text | [...#Text]
	// Per hour. With only one of the two, the type is offered only that way.
	price?:     #Price
	spotPrice?: #Price
}

// Alike devices on each node. The driver gets a DeviceClass of its name, unless there is one.
#Devices: {
	driver!: string
	// Defaults to 1.
	count?: #Whole
	// They are named NAME-0, NAME-1 and so on. Defaults to the driver's first word.
	name?: string
	// Text, whole numbers, true or false, or {version: 8.0.0}.
	attributes?: {[string]: string | number | bool | #VersionAttribute}
	capacity?: #Quantities
}

#VersionAttribute: version!: string

// A node or, with count, a pool. Amounts are allocatable amounts.
#Node: {
	name!:  string
	count?: #Whole
	zone?:  #Text
	// Dealt out in turn.
	zones?: #Text | [...#Text]
	// Defaults to 4.
	cpu?: #Quantity
	// Defaults to 16Gi.
	memory?: #Quantity
	// Defaults to 110.
	pods?: #Quantity
	// Any other resources. ephemeral-storage defaults to 100Gi.
	resources?: #Quantities
	labels?:    #Labels
	taints?: null | #Taint | [...#Taint]
	// Devices for dynamic resource allocation.
	devices?: null | #Devices | [...#Devices]
	// Image name → size.
	images?:        #Quantities
	unschedulable?: bool
	// Per node and hour.
	price?: #Price
	// Start from a copy of the first of these nodes.
	like?: #Selector
	// Bounds for the whole pool.
	autoscale?: {
		min?: #Whole
		max!: #Whole
		// Defaults to 1m.
		bootTime?: #Duration
	}
}

// KEY=VALUE:EFFECT, or the same as an object.
#Taint: string | {
	key!:    string
	value?:  #Text
	effect!: "NoSchedule" | "PreferNoSchedule" | "NoExecute"
}

// One Pod or, with replicas, a Deployment.
#Pod: {
	name!:      string
	namespace?: string
	// Defaults to app: NAME.
	labels?:      #Labels
	annotations?: #Labels
	replicas?:    #Whole
	kind?:        "Pod" | "Deployment" | "StatefulSet" | "DaemonSet" | "Job"
	// A Deployment's strategy, or the updateStrategy of a StatefulSet or DaemonSet.
	strategy?: string | {[string]: _}
	image?:    string
	requests?: #Quantities
	limits?:   #Quantities
	_podSpec
}

// The fields of a PodSpec. What they hold is checked against Kubernetes' own types.
_podSpec: {
	activeDeadlineSeconds?:         _
	affinity?:                      _
	automountServiceAccountToken?:  _
	containers?:                    _
	dnsConfig?:                     _
	dnsPolicy?:                     _
	enableServiceLinks?:            _
	ephemeralContainers?:           _
	evictionResponders?:            _
	hostAliases?:                   _
	hostIPC?:                       _
	hostNetwork?:                   _
	hostPID?:                       _
	hostUsers?:                     _
	hostname?:                      _
	hostnameOverride?:              _
	imagePullSecrets?:              _
	initContainers?:                _
	nodeName?:                      _
	nodeSelector?:                  _
	os?:                            _
	overhead?:                      _
	preemptionPolicy?:              _
	priority?:                      _
	priorityClassName?:             _
	readinessGates?:                _
	resourceClaims?:                _
	resources?:                     _
	restartPolicy?:                 _
	runtimeClassName?:              _
	schedulerName?:                 _
	schedulingGates?:               _
	schedulingGroup?:               _
	securityContext?:               _
	serviceAccount?:                _
	serviceAccountName?:            _
	setHostnameAsFQDN?:             _
	shareProcessNamespace?:         _
	subdomain?:                     _
	terminationGracePeriodSeconds?: _
	tolerations?:                   _
	topologySpreadConstraints?:     _
	volumes?:                       _
}

// One action, and what must hold after it.
#Step: {
	name?:      string
	namespace?: string
	expect?:    #Expectations

	// Creates or updates objects.
	apply?: #Sources
	// Creates or updates pods and workloads, in short form.
	pods?: #Pod | [...#Pod]
	// Creates or updates nodes and pools, in short form.
	nodes?: #Node | [...#Node]
	// KIND/NAME → a strategic merge patch.
	patch?: {[string]: {[string]: _}}
	// KIND/NAME. A wildcard will do.
	delete?: #Selector
	// Workload → replicas, or max for its HPA's maxReplicas.
	scale?: {[string]: #Whole | "max"}
	// As kubectl rollout restart.
	restart?: #Selector
	// Starts one run of a CronJob.
	trigger?: #Selector
	// Ends a Job with success.
	complete?: #Selector
	// Nodes → KEY=VALUE, or KEY- to remove a label.
	label?: {[string]: #Texts}
	// Nodes → KEY=VALUE:EFFECT. A trailing - removes the taint.
	taint?: {[string]: #Taint | [...#Taint]}
	cordon?:   #Selector
	uncordon?: #Selector
	// Cordons nodes and evicts their pods, as PodDisruptionBudgets allow.
	drain?: #Selector | #Any
	// A pool upgrade: for one node after another, add its like, drain it, remove it.
	replace?: #Selector
	// The nodes and their pods are gone at once.
	remove?: #Selector | #Any
	// The control plane finds the nodes unreachable.
	fail?: #Selector | #Any
	// Failed nodes come back.
	recover?: #Selector
	// Workload → its metrics from now on.
	usage?: {[string]: #Usage}
	// Lets virtual time pass.
	wait?: #Duration
}

// What follows must hold whichever domain is picked. Later steps call its nodes picked.
#Any: {
	any!:   #Topology
	among?: #Selector
}

// Totals that the workload's running pods share. each holds amounts that are added per pod.
#Usage: {[string]: #Quantity | #Quantities}

#Expectations: null | #Expectation | [...#Expectation]
#Expectation:  #PodsExpectation | #NodesExpectation | #BlockedExpectation | #ViolationExpectation | #CostExpectation

#PodsExpectation: {
	pods!:      #Selector
	name?:      string
	namespace?: string
	// Lets a selector match nothing.
	optional?: bool
	// Pods to leave out.
	except?: #Selector
	// Checks every selected workload on its own.
	each?: "workload"
	// How many are ready on a healthy node.
	running?: #Count
	// How many have no node.
	pending?: #Count
	// How many exist and are not terminating or finished.
	total?: #Count
	// Every running one is on these nodes.
	onlyOn?: #Selector
	// No running one is on these nodes.
	neverOn?: #Selector
	// Text in the message of each pending one, or in the refusal of a missing one.
	because?: string
	// Bounds on the running pods per domain.
	spread?: {
		over!:         #Topology
		maxSkew?:      #Whole
		minDomains?:   #Whole
		maxPerDomain?: #Whole
		// The nodes whose domains count for the skew.
		among?: #Selector
	}
	// Each running one shares a domain with another of these.
	near?: #Neighbours
	// No running one shares a domain with any of these.
	apartFrom?: #Neighbours
	// How many were evicted during this step.
	evicted?: #Count
	// How many were preempted during this step.
	preempted?: #Count
	// At no moment of this step were fewer running.
	minRunning?: #Whole
	// At no moment of this step were more running.
	maxRunning?: #Whole
	// Each one's effective request. A comparison will do.
	requests?: #Quantities
	// The target of each one's VPA. A comparison will do.
	recommended?: #Quantities
	// How many more replicas would be placed, with no preemption.
	headroom?: #Count
}

#Neighbours: {
	pods!:      #Selector
	namespace?: string
	// Defaults to node.
	over?: #Topology
}

#NodesExpectation: {
	nodes!: #Selector
	// How many exist.
	count!:    #Count
	name?:     string
	optional?: bool
}

#BlockedExpectation: {
	// Whether this step's drain or rollout cannot finish.
	blocked!: bool
	// Text in the reason.
	because?:   string
	name?:      string
	namespace?: string
}

#ViolationExpectation: {
	// A rule that reports.
	violation!: string
	count?:     #Count
	name?:      string
	namespace?: string
}

#CostExpectation: {
	// The price of all nodes per hour. A comparison will do.
	cost!: #Price
	name?: string
}

#Price: number | string @want(#"an amount of money, such as 0.096"#)

// A name, KIND/NAME or a label selector. * is a wildcard, and a list is the union.
#Selector: #Term | [...#Term]
#Term: string | {labels!: string}

// A node label's key, or node, zone or region.
#Topology: string @want(#"node, zone, region or the key of a node label"#)

#Count:    int | string    @want(#"a count such as 3, ">=2" or all"#)
#Whole:    int & >=0       @want(#"a whole number from 0 up"#)
#Quantity: number | string @want(#"a quantity such as 2, 500m or 1Gi"#)
#Duration: string          @want(#"a duration such as 30s, 5m or 2h"#)
#Quantities: {[string]: #Quantity}

// Taken as typed.
#Text:  string | number | bool @want(#"text"#)
#Texts: string | [...string]
#Labels: {[string]: null | #Text}
