// Package kube drives the real kube-scheduler in process, one cycle at a time.
//
// Nothing runs in the background: objects go straight into the informers' stores and the
// scheduler's cache, so each cycle sees every change before it.
package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes/fake"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/events"
	"k8s.io/klog/v2"
	configv1 "k8s.io/kube-scheduler/config/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	configscheme "k8s.io/kubernetes/pkg/scheduler/apis/config/scheme"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/validation"
	"k8s.io/kubernetes/pkg/scheduler/backend/cache"
	"k8s.io/kubernetes/pkg/scheduler/framework"
)

// Version is that of the kube-scheduler that is compiled in.
const Version = "1.37"

var quiet = logr.Discard()

func init() { klog.SetLogger(quiet) }

// Options configure a Cluster.
type Options struct {
	// Config is nil for the default configuration. Every node is scored, unless a profile says otherwise.
	Config *configv1.KubeSchedulerConfiguration
	// Serial has it use one goroutine, which is quicker on small clusters.
	Serial bool
}

// Cluster is a kube-scheduler and what it knows.
type Cluster struct {
	ctx       context.Context
	Close     context.CancelFunc
	scheduler *scheduler.Scheduler
	snapshot  *cache.Snapshot
	informers informers.SharedInformerFactory
	nominees  *nominees
	devices   devices
	// latest is the state of the latest cycle.
	latest fwk.CycleState
	// nodesChanged is set until the next Refresh.
	nodesChanged bool
}

// New makes an empty cluster. It fails where kube-scheduler would refuse to start.
func New(options Options) (*Cluster, error) {
	settings, err := readConfig(options.Config)
	if err != nil {
		return nil, err
	}
	if options.Serial {
		settings.Parallelism = 1
	}
	client := fake.NewSimpleClientset()
	c := &Cluster{snapshot: cache.NewEmptySnapshot(), informers: informers.NewSharedInformerFactory(client, 0), nominees: &nominees{}}
	c.ctx, c.Close = context.WithCancel(klog.NewContext(context.Background(), quiet))
	c.watchDevices(client)
	c.scheduler, err = scheduler.New(c.ctx, client, c.informers, nil,
		func(string) events.EventRecorderLogger { return &events.FakeRecorder{} },
		scheduler.WithProfiles(settings.Profiles...),
		scheduler.WithNodeInfoSnapshot(c.snapshot),
		scheduler.WithPercentageOfNodesToScore(new(int32(100))),
		scheduler.WithParallelism(settings.Parallelism))
	if err != nil {
		c.Close()
		return nil, err
	}
	for _, profile := range c.scheduler.Profiles {
		profile.SetPodNominator(c.nominees)
	}
	return c, nil
}

// readConfig goes through the decoder that reads kube-scheduler's --config, for its defaults.
func readConfig(written *configv1.KubeSchedulerConfiguration) (*config.KubeSchedulerConfiguration, error) {
	if written == nil {
		written = &configv1.KubeSchedulerConfiguration{}
	}
	text, err := json.Marshal(written)
	if err != nil {
		return nil, err
	}
	settings := &config.KubeSchedulerConfiguration{}
	kind := configv1.SchemeGroupVersion.WithKind("KubeSchedulerConfiguration")
	if _, _, err := configscheme.Codecs.UniversalDecoder().Decode(text, &kind, settings); err != nil {
		return nil, err
	}
	if problems := validation.ValidateKubeSchedulerConfiguration(settings); problems != nil {
		return nil, problems
	}
	return settings, nil
}

// Put creates or replaces an object, which must not change afterwards.
func (c *Cluster) Put(object runtime.Object) {
	old := c.Get(object)
	switch object := object.(type) {
	case *corev1.Node:
		if c.nodesChanged = true; old == nil {
			c.scheduler.Cache.AddNode(quiet, object)
		} else {
			c.scheduler.Cache.UpdateNode(quiet, old.(*corev1.Node), object)
		}
	case *corev1.Pod:
		if old != nil {
			c.forget(old.(*corev1.Pod))
		}
		if object.Spec.NodeName != "" {
			must(c.scheduler.Cache.AddPod(quiet, object))
		} else if object.Status.NominatedNodeName != "" {
			c.nominees.add(object)
		}
	}
	c.devices.stamp(object)
	must(c.store(object).Update(object))
	c.devices.notify(old, object)
}

// Delete removes the object of that kind and name, which must exist.
func (c *Cluster) Delete(like runtime.Object) {
	old := c.Get(like)
	switch object := old.(type) {
	case *corev1.Node:
		c.nodesChanged = true
		must(c.scheduler.Cache.RemoveNode(quiet, object))
	case *corev1.Pod:
		c.forget(object)
	}
	must(c.store(like).Delete(like))
	c.devices.notify(old, nil)
}

func (c *Cluster) forget(pod *corev1.Pod) {
	if pod.Spec.NodeName != "" {
		must(c.scheduler.Cache.RemovePod(quiet, pod))
	}
	c.nominees.remove(pod)
}

// Get finds the object of that kind and name, or gives nil.
func (c *Cluster) Get(like runtime.Object) runtime.Object {
	found, _, err := c.store(like).Get(like)
	must(err)
	object, _ := found.(runtime.Object)
	return object
}

func (c *Cluster) store(object runtime.Object) toolscache.Indexer {
	kinds, _, err := clientscheme.Scheme.ObjectKinds(object)
	must(err)
	resource, _ := meta.UnsafeGuessKindToResource(kinds[0])
	informer, err := c.informers.ForResource(resource)
	must(err)
	return informer.Informer().GetIndexer()
}

// must is for calls that fail only if this package is misused.
func must(err error) {
	if err != nil {
		panic(fmt.Errorf("driving kube-scheduler: %w", err))
	}
}

func podInfo(pod *corev1.Pod) *framework.PodInfo {
	info, err := framework.NewPodInfo(pod)
	must(err)
	return info
}

// nominees stands in for the scheduling queue's list of pods with a nominated node.
type nominees struct {
	fwk.PodNominator
	byNode map[string][]fwk.PodInfo
}

// NominatedPodsForNode is the one method that a cycle calls.
func (n *nominees) NominatedPodsForNode(node string) []fwk.PodInfo { return n.byNode[node] }

func (n *nominees) add(pod *corev1.Pod) {
	if n.byNode == nil {
		n.byNode = map[string][]fwk.PodInfo{}
	}
	node := pod.Status.NominatedNodeName
	n.byNode[node] = append(n.byNode[node], podInfo(pod))
}

func (n *nominees) remove(pod *corev1.Pod) {
	if node := pod.Status.NominatedNodeName; n.byNode[node] != nil {
		n.byNode[node] = slices.DeleteFunc(n.byNode[node], func(p fwk.PodInfo) bool { return p.GetPod().UID == pod.UID })
	}
}
