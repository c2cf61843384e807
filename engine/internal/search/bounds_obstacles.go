package search

// Obstacle says why bounds give no proof. It completes "… since".
type Obstacle string

// Each obstacle is something that could go another way in another run.
const (
	customScheduler Obstacle = "the scenario configures the scheduler"
	resizers        Obstacle = "Karpenter or a VPA could react to where pods are"
	namesRead       Obstacle = "a selector could tell the pods of a workload apart by their name or zone"
	overBudget      Obstacle = "they would cost more than the budget"
	runBreaks       Obstacle = "some run breaks the scenario"

	podsDisplaced   Obstacle = "a pod is preempted, changed in place, or evicted by something other than a drain or a failed node"
	adoption        Obstacle = "a ReplicaSet could adopt a pod, or not"
	unlikeSurvivors Obstacle = "a workload removes some of its pods, and they are not alike"
	unfinished      Obstacle = "a step ends while a rollout goes on or pods are starting"
	discerned       Obstacle = "an expectation depends on where pods land, or on the order in which they come and go"
	poolResizes     Obstacle = "an autoscaler could resize a pool"
	nodesEdited     Obstacle = "a step changes a node's labels or size, or takes a taint away"

	notAlone      Obstacle = "pods are scaled or timers run while nodes are lost"
	notRemade     Obstacle = "a lost node could hold a pod that is not made again as it was"
	stillEvicting Obstacle = "the evictions from a failed node are not over"
	budgetBlocks  Obstacle = "a disruption budget could block the drain"

	unknownNeeds   Obstacle = "a new pod has a nodeName, a deadline, required pod affinity, devices or an OS that its node may lack"
	unsafeNode     Obstacle = "a new pod could land on a node that has failed or would evict it"
	noRoom         Obstacle = "other new pods could take every node that has room for some pod"
	noRoomOnNode   Obstacle = "other new pods could take the room of a DaemonSet's pod"
	domainsClosed  Obstacle = "a spread constraint, an anti-affinity or a volume could leave a pod no zone with room"
	namespacesVary Obstacle = "a step changes a namespace, and some anti-affinity selects namespaces"
	claimVaries    Obstacle = "chance could decide which volume a claim gets"
	claimShared    Obstacle = "two pods could want one ReadWriteOnce claim"
	quotaTight     Obstacle = "a quota could refuse a pod"
)
