package controlplane

import (
	"errors"
	"os"
	"os/signal"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/controller/daemon"
	"k8s.io/kubernetes/pkg/controller/deployment"
	"k8s.io/kubernetes/pkg/controller/disruption"
	"k8s.io/kubernetes/pkg/controller/job"
	"k8s.io/kubernetes/pkg/controller/replicaset"
	"k8s.io/kubernetes/pkg/controller/statefulset"
	"k8s.io/kubernetes/pkg/scheduler"
)

func init() {
	klog.SetLogger(logr.Discard())
	// One default handler sleeps until a moment of real time, which virtual time is decades behind.
	utilruntime.ErrorHandlers = nil
	// The scheduler listens for a signal, and the runtime's own channels for that must be made outside a bubble.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt)
	signal.Stop(signals)
}

// startControllers does what kube-controller-manager does for six of its controllers.
func (c *cluster) startControllers() error {
	const workers = 5
	ctx, client := c.ctx, c.client(c.latency)
	factory := informers.NewSharedInformerFactory(client, 0)
	core, apps := factory.Core().V1(), factory.Apps().V1()

	deployments, deploymentErr := deployment.NewDeploymentController(ctx, apps.Deployments(), apps.ReplicaSets(), core.Pods(), client)
	daemonSets, daemonErr := daemon.NewDaemonSetsController(ctx, apps.DaemonSets(), apps.ControllerRevisions(), core.Pods(), core.Nodes(), client,
		flowcontrol.NewBackOff(time.Second, 15*time.Minute))
	jobs, jobErr := job.NewController(ctx, client, core.Pods(), factory.Batch().V1().Jobs(), nil, nil)
	if err := errors.Join(deploymentErr, daemonErr, jobErr); err != nil {
		return err
	}
	replicaSets := replicaset.NewReplicaSetController(ctx, apps.ReplicaSets(), core.Pods(), client, replicaset.BurstReplicas)
	statefulSets := statefulset.NewStatefulSetController(ctx, core.Pods(), apps.StatefulSets(), core.PersistentVolumeClaims(), apps.ControllerRevisions(), client)
	disruptions := disruption.NewDisruptionController(ctx, core.Pods(), factory.Policy().V1().PodDisruptionBudgets(), core.ReplicationControllers(),
		apps.ReplicaSets(), apps.Deployments(), apps.StatefulSets(), client, meta.NewDefaultRESTMapper(nil), nil, client.Discovery())

	factory.Start(ctx.Done())
	go deployments.Run(ctx, workers)
	go daemonSets.Run(ctx, workers)
	go jobs.Run(ctx, workers)
	go replicaSets.Run(ctx, workers)
	go statefulSets.Run(ctx, workers)
	go disruptions.Run(ctx, 1)
	return nil
}

// startScheduler runs kube-scheduler with its default profile, queue and preemption.
func (c *cluster) startScheduler() error {
	client := c.client(c.latency)
	factory := scheduler.NewInformerFactory(client, 0, nil)
	s, err := scheduler.New(c.ctx, client, factory, nil, func(string) events.EventRecorderLogger { return &events.FakeRecorder{} }, scheduler.WithParallelism(1))
	if err != nil {
		return err
	}
	factory.Start(c.ctx.Done())
	factory.WaitForCacheSync(c.ctx.Done())
	if err := s.WaitForHandlersSync(c.ctx); err != nil {
		return err
	}
	go s.Run(c.ctx)
	return nil
}
