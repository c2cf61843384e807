package snapshot

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schedtest/sched-test/engine/internal/testing/apiservertest"
)

const liveObjects = `
{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {cpu: 4}, addresses: [{type: Hostname, address: SECRET}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: main, image: web, env: [{name: TOKEN, value: SECRET}], readinessProbe: {httpGet: {port: 80}}}]}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 1}}
`

const viewerRights = `
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: viewer}, rules: [{apiGroups: ["", apps], resources: ["*"], verbs: [list]}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: viewer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: viewer}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: viewer}]
`

func TestARealCluster(t *testing.T) {
	const pods = 520 // more than a page
	server := apiservertest.Start(t, "v1.")
	create := func(text string) {
		for _, o := range objectsIn(t, text) {
			server.Create(o)
		}
	}
	create(liveObjects)
	for i := range pods {
		create(fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: p%d}, spec: {nodeName: n1, containers: [{name: main, image: app, args: [SECRET]}]}}", i))
	}
	take := func(context string) (*Snapshot, error) {
		var s Snapshot
		return &s, s.ReadCluster(t.Context(), server.Kubeconfig, context)
	}

	whole, err := take("")
	if err != nil {
		t.Fatal(err)
	}
	text := whole.text(t)
	if count := strings.Count(text, `"kind":"Pod"`); count != pods || len(whole.Notes()) > 0 || !strings.Contains(text, "PodDisruptionBudget") || strings.Contains(text, "SECRET") {
		t.Errorf("got %d pods, the notes %q, and\n%.3000s", count, whole.Notes(), text)
	}
	if digests(t, text)["web"] != digests(t, liveObjects)["web"] {
		t.Error("an unchanged manifest would roll")
	}

	if _, err := take("viewer"); err == nil || !strings.Contains(err.Error(), "cannot list pods") {
		t.Errorf("with no rights, got %v", err)
	}
	create(viewerRights)
	partial, err := take("viewer")
	// The server learns of new rights through a cache.
	for try := 0; err != nil && try < 100; try++ {
		time.Sleep(100 * time.Millisecond)
		partial, err = take("viewer")
	}
	if err != nil {
		t.Fatal(err)
	}
	const gap = "this user may not list poddisruptionbudgets in all namespaces, so the snapshot has none"
	if text := partial.text(t); !slices.Contains(partial.Notes(), gap) || !strings.Contains(text, "# Incomplete: "+gap) || strings.Contains(text, "rollouts") {
		t.Errorf("got the notes %q", partial.Notes())
	}
}

func TestTheManualsRoleCoversWhatIsListed(t *testing.T) {
	_, role, _ := strings.Cut(file(t, "../../../../docs/snapshots.md"), "kind: ClusterRole")
	for _, api := range listed {
		for resource := range strings.FieldsSeq(api.resources) {
			if !strings.Contains(role, resource+",") && !strings.Contains(role, resource+"]") {
				t.Errorf("the role leaves out %s", resource)
			}
		}
	}
}

func kubeconfigFor(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	config := fmt.Sprintf("{current-context: c, clusters: [{name: c, cluster: {server: %q}}], contexts: [{name: c, context: {cluster: c}}]}", server.URL)
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestItOnlyReadsAndFollowsPages(t *testing.T) {
	kubeconfig := kubeconfigFor(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || strings.Contains(r.URL.Path, "secrets") {
			t.Errorf("it sent %s %s", r.Method, r.URL)
		}
		const page = `{"kind":"NodeList","apiVersion":"v1","metadata":{"continue":%q},"items":[{"metadata":{"name":%q}}]}`
		switch {
		case r.URL.Path == "/api/v1/pods":
			fmt.Fprint(w, `{"kind":"PodList","apiVersion":"v1","items":[]}`)
		case r.URL.Path != "/api/v1/nodes":
			http.NotFound(w, r)
		case r.URL.Query().Get("continue") == "":
			fmt.Fprintf(w, page, "more", "first")
		default:
			fmt.Fprintf(w, page, "", "second")
		}
	})
	var s Snapshot
	if err := s.ReadCluster(t.Context(), kubeconfig, ""); err != nil {
		t.Fatal(err)
	}
	if text := s.text(t); len(objectsIn(t, text)) != 2 || !strings.Contains(text, "does not serve /apis/apps/v1/deployments") {
		t.Errorf("got\n%s", text)
	}
}

func TestItListsAgainWhenAPageHasExpired(t *testing.T) {
	kubeconfig := kubeconfigFor(t, func(w http.ResponseWriter, r *http.Request) {
		const page = `{"kind":"NodeList","apiVersion":"v1","metadata":{"continue":%q},"items":[{"metadata":{"name":%q}}]}`
		w.Header().Set("Content-Type", "application/json")
		switch query := r.URL.Query(); {
		case r.URL.Path != "/api/v1/nodes":
			fmt.Fprint(w, `{"kind":"PodList","apiVersion":"v1","items":[]}`)
		case query.Has("continue"):
			w.WriteHeader(http.StatusGone)
			fmt.Fprint(w, `{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Expired","code":410}`)
		case query.Get("limit") == pageSize:
			fmt.Fprintf(w, page, "more", "removed-since")
		default:
			fmt.Fprintf(w, page, "", "present")
		}
	})
	var s Snapshot
	if err := s.ReadCluster(t.Context(), kubeconfig, ""); err != nil {
		t.Fatal(err)
	}
	if text := s.text(t); len(objectsIn(t, text)) != 1 || !strings.Contains(text, "present") {
		t.Errorf("got\n%s", text)
	}
}

func TestItKnowsTheOIDCAuthProvider(t *testing.T) {
	// The provider is set up as the client is made, before any request.
	path := filepath.Join(t.TempDir(), "kubeconfig")
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	config := fmt.Sprintf(`{current-context: c, clusters: [{name: c, cluster: {server: %q}}], contexts: [{name: c, context: {cluster: c, user: u}}],
  users: [{name: u, user: {auth-provider: {name: oidc, config: {idp-issuer-url: %[1]q, client-id: test}}}}]}`, server.URL)
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := connect(path, ""); err != nil {
		t.Error(err)
	}
}

func TestFaultsOfTheConnection(t *testing.T) {
	loginPage := kubeconfigFor(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") })
	for _, c := range []struct{ kubeconfig, context, want string }{
		{loginPage, "", "not a Kubernetes list"},
		{loginPage, "other", `"other" does not exist`},
		{filepath.Join(t.TempDir(), "absent"), "", "cannot use the kubeconfig"},
	} {
		if err := new(Snapshot).ReadCluster(t.Context(), c.kubeconfig, c.context); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
}
