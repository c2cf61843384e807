package snapshot

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/version"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // kubectl's auth providers, OIDC among them
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	pageSize    = "500"
	pageTimeout = 2 * time.Minute
)

// listed is what is asked of a cluster. Pods come before their owners, so that no pod is newer
// than the list that should hold its owner.
var listed = []struct {
	path, resources string
	// addOn marks an API that many clusters do not have.
	addOn bool
}{
	{"/api/v1", "pods nodes namespaces services serviceaccounts limitranges resourcequotas persistentvolumeclaims persistentvolumes replicationcontrollers", false},
	{"/apis/apps/v1", "replicasets deployments statefulsets daemonsets", false},
	{"/apis/batch/v1", "jobs cronjobs", false},
	{"/apis/policy/v1", "poddisruptionbudgets", false},
	{"/apis/autoscaling/v2", "horizontalpodautoscalers", false},
	{"/apis/scheduling.k8s.io/v1", "priorityclasses", false},
	{"/apis/node.k8s.io/v1", "runtimeclasses", false},
	{"/apis/storage.k8s.io/v1", "storageclasses csinodes csidrivers csistoragecapacities", false},
	{"/apis/admissionregistration.k8s.io/v1", "mutatingwebhookconfigurations", false},
	{"/apis/resource.k8s.io/v1", "resourceclaims resourceclaimtemplates resourceslices deviceclasses devicetaintrules", true},
	{"/apis/apiextensions.k8s.io/v1", "customresourcedefinitions", false},
	{"/apis/argoproj.io/v1alpha1", "rollouts", true},
	{"/apis/autoscaling.k8s.io/v1", "verticalpodautoscalers", true},
	{"/apis/karpenter.sh/v1", "nodepools", true},
	{"/apis/karpenter.k8s.aws/v1", "ec2nodeclasses", true},
	{"/apis/keda.sh/v1alpha1", "scaledobjects scaledjobs", true},
}

// ReadCluster adds the objects of a kubeconfig's cluster. It sends nothing but GET requests.
// Empty arguments mean what they do for kubectl.
func (s *Snapshot) ReadCluster(ctx context.Context, kubeconfig, kubeContext string) error {
	client, err := connect(kubeconfig, kubeContext)
	if err != nil {
		return err
	}
	s.serverVersion = serverVersion(ctx, client)
	for _, api := range listed {
		for resource := range strings.FieldsSeq(api.resources) {
			if api.addOn && !serves(ctx, client, api.path, resource) {
				continue
			}
			// Without these two, every check would be of another cluster.
			essential := resource == "pods" || resource == "nodes"
			switch err := s.list(ctx, client, api.path+"/"+resource); {
			case err == nil:
			case apierrors.IsForbidden(err) && !essential:
				s.gaps = append(s.gaps, fmt.Sprintf("this user may not list %s in all namespaces, so the snapshot has none", resource))
			case apierrors.IsNotFound(err) && !essential:
				s.gaps = append(s.gaps, fmt.Sprintf("the cluster does not serve %s/%s, so the snapshot has none", api.path, resource))
			default:
				return fmt.Errorf("cannot list %s: %w", resource, err)
			}
		}
	}
	return nil
}

func connect(kubeconfig, kubeContext string) (*rest.RESTClient, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	// Migration would write to the user's home.
	rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = kubeconfig, nil, false
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: kubeContext}).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no kubeconfig names a cluster; give one with --kubeconfig, or give a kubectl dump")
	} else if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	statusOnly := runtime.NewScheme()
	metav1.AddToGroupVersion(statusOnly, schema.GroupVersion{Version: "v1"})
	config.NegotiatedSerializer = serializer.NewCodecFactory(statusOnly).WithoutConversion()
	config.UserAgent, config.Timeout, config.WarningHandler = "sched-test", pageTimeout, rest.NoWarnings{}
	// One request at a time is limit enough.
	config.QPS = -1
	return rest.UnversionedRESTClientFor(config)
}

// serverVersion is empty if the server will not tell. The kubelets' version then stands in for it.
func serverVersion(ctx context.Context, client *rest.RESTClient) string {
	var info version.Info
	if body, err := client.Get().AbsPath("/version").DoRaw(ctx); err == nil && json.Unmarshal(body, &info) == nil {
		return info.GitVersion
	}
	return ""
}

// serves asks discovery, since a server refuses a list before it looks whether the kind exists.
// In doubt it says yes, and the list tells more.
func serves(ctx context.Context, client *rest.RESTClient, path, resource string) bool {
	body, err := client.Get().AbsPath(path).DoRaw(ctx)
	var served metav1.APIResourceList
	if err != nil || json.Unmarshal(body, &served) != nil {
		return !apierrors.IsNotFound(err)
	}
	for _, r := range served.APIResources {
		if r.Name == resource {
			return true
		}
	}
	return false
}

// list starts again if the server has compacted away the version that it was paging through. Its
// last try asks for one page with no limit, which cannot expire.
func (s *Snapshot) list(ctx context.Context, client *rest.RESTClient, path string) (err error) {
	before := len(s.entries)
	for _, limit := range []string{pageSize, pageSize, "0"} {
		s.entries = s.entries[:before]
		if err = s.listPages(ctx, client, path, limit); !apierrors.IsResourceExpired(err) && !apierrors.IsGone(err) {
			break
		}
	}
	return err
}

func (s *Snapshot) listPages(ctx context.Context, client *rest.RESTClient, path, limit string) error {
	for next := ""; ; {
		request := client.Get().AbsPath(path).Param("limit", limit)
		if next != "" {
			request.Param("continue", next)
		}
		response := request.Do(ctx)
		if err := response.Error(); err != nil {
			return err
		}
		body, _ := response.Raw()
		var page struct{ Metadata metav1.ListMeta }
		if err := json.Unmarshal(body, &page); err != nil {
			return fmt.Errorf("the answer is not a Kubernetes list: %w", err)
		}
		if errs := s.ReadDump(ctx, path, bytes.NewReader(body)); len(errs) > 0 {
			return errs[0]
		}
		if next = page.Metadata.Continue; next == "" {
			return nil
		}
	}
}
