package pull

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/registry"

	"github.com/schedtest/sched-test/engine/internal/load/chartstore"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/testing/filetest"
)

// server is a Helm repository and an OCI registry on loopback, with versions of the chart web.
type server struct {
	*httptest.Server
	mutex    sync.Mutex
	files    map[string][]byte
	versions []string
	password string
	requests int
}

func newServer(t *testing.T, versions ...string) *server {
	s := &server{files: map[string][]byte{}}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	home := t.TempDir()
	for name, file := range map[string]string{"HELM_REPOSITORY_CONFIG": "repositories.yaml", "HELM_REGISTRY_CONFIG": "registry.json", "DOCKER_CONFIG": "docker"} {
		t.Setenv(name, filepath.Join(home, file))
	}
	for _, version := range versions {
		s.publish(t, version, version)
	}
	return s
}

func (s *server) host() string { return strings.TrimPrefix(s.URL, "http://") }

func (s *server) publish(t *testing.T, version, label string) {
	template := "{apiVersion: v1, kind: Pod, metadata: {name: '{{ .Release.Name }}-" + label + "'}}"
	path, err := chartutil.Save(&helmchart.Chart{
		Metadata:  &helmchart.Metadata{APIVersion: "v2", Name: "web", Version: version},
		Templates: []*common.File{{Name: "templates/pod.yaml", Data: []byte(template)}},
	}, t.TempDir())
	archive, readErr := os.ReadFile(path)
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !slices.Contains(s.versions, version) {
		s.versions = append(s.versions, version)
	}
	s.files["/web-"+version+".tgz"] = archive
	index := "apiVersion: v1\nentries:\n  web:\n"
	for _, v := range s.versions {
		index += fmt.Sprintf("  - {apiVersion: v2, name: web, version: %s, urls: [web-%[1]s.tgz], digest: '%s'}\n", v, chartstore.Digest(s.files["/web-"+v+".tgz"])[len("sha256:"):])
	}
	s.files["/index.yaml"] = []byte(index)

	blob := func(mediaType string, content []byte) string {
		s.files["/v2/charts/web/blobs/"+chartstore.Digest(content)] = content
		return fmt.Sprintf(`{"mediaType":%q,"digest":%q,"size":%d}`, mediaType, chartstore.Digest(content), len(content))
	}
	manifest := fmt.Appendf(nil, `{"schemaVersion":2,"config":%s,"layers":[%s]}`,
		blob(registry.ConfigMediaType, fmt.Appendf(nil, `{"name":"web","version":%q}`, version)), blob(registry.ChartLayerMediaType, archive))
	s.files["/v2/charts/web/manifests/"+version], s.files["/v2/charts/web/manifests/"+chartstore.Digest(manifest)] = manifest, manifest
	s.files["/v2/charts/web/tags/list"] = []byte(`{"tags":["` + strings.Join(s.versions, `","`) + `"]}`)
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.requests++
	content, found := s.files[r.URL.Path]
	switch _, password, _ := r.BasicAuth(); {
	case password != s.password:
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	case !found:
		w.WriteHeader(http.StatusNotFound)
	default:
		if strings.Contains(r.URL.Path, "/manifests/") {
			w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
			w.Header().Set("Docker-Content-Digest", chartstore.Digest(content))
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	}
}

func application(name, repository, version string) string {
	return fmt.Sprintf("---\n{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s}, spec: {source: {repoURL: '%s', chart: web, targetRevision: '%s'}}}\n", name, repository, version)
}

// pulled pulls for the folder apps, and tells what became of each chart and what check would then read.
func pulled(t *testing.T, update bool) string {
	charts, errs := Run(t.Context(), Request{Paths: []string{"apps"}, Update: update, PlainHTTP: true})
	text := errs.String()
	for _, c := range charts {
		text += fmt.Sprintf("%s downloaded %v %s\n", c.Version, c.Downloaded, c.Problem)
	}
	return text + read()
}

func read() (text string) {
	head, _ := scenario.Change{Head: scenario.Manifests{Sources: []string{"apps"}}}.Read()
	for _, item := range head.Start {
		if item.Object.Kind == "Pod" {
			text += item.Object.Name + " "
		}
	}
	return fmt.Sprintf("%s(%d not checked)%s", text, len(head.Unchecked), head.Errs)
}

func onBothProtocols(t *testing.T, test func(t *testing.T, s *server, repository string)) {
	t.Run("http", func(t *testing.T) {
		s := newServer(t, "1.0.0", "1.1.0", "2.0.0")
		test(t, s, s.URL)
	})
	t.Run("oci", func(t *testing.T) {
		s := newServer(t, "1.0.0", "1.1.0", "2.0.0")
		test(t, s, s.host()+"/charts")
	})
}

func TestAPullIsLockedAndThenOffline(t *testing.T) {
	onBothProtocols(t, func(t *testing.T, s *server, repository string) {
		filetest.InFolder(t, "-- .git/x --\n-- apps/a.yaml --\n"+application("a", repository, "1.x")+application("b", repository, "1.0.0")+application("c", repository, "*"))
		if filetest.Contains(t, read(), "(3 not checked)"); s.requests > 0 {
			t.Error("reading used the network")
		}
		filetest.Contains(t, pulled(t, false), "a-1.1.0 b-1.0.0 c-2.0.0 (0 not checked)")
		s.publish(t, "1.2.0", "1.2.0")
		before := s.requests
		if filetest.Contains(t, pulled(t, false), "1.1.0 downloaded false"); s.requests > before {
			t.Error("a second pull used the network")
		}
		if err := os.RemoveAll(".sched-test/charts"); err != nil {
			t.Fatal(err)
		}
		filetest.Contains(t, pulled(t, false), "a-1.1.0 ")
		filetest.Contains(t, pulled(t, true), "a-1.2.0 ")
	})
}

func TestDigestsAreVerified(t *testing.T) {
	onBothProtocols(t, func(t *testing.T, s *server, repository string) {
		filetest.InFolder(t, "-- .git/x --\n-- apps/a.yaml --\n"+application("a", repository, "1.0.0"))
		pulled(t, false)
		archives, _ := filepath.Glob(".sched-test/charts/*.tgz")
		if err := os.WriteFile(archives[0], s.files["/web-2.0.0.tgz"], 0o600); err != nil {
			t.Fatal(err)
		}
		filetest.Contains(t, read(), "does not have the digest in the lock file; run `sched-test pull` again")
		filetest.Contains(t, pulled(t, false), "downloaded true \na-1.0.0 ")

		s.publish(t, "1.0.0", "swapped")
		if err := os.Remove(archives[0]); err != nil {
			t.Fatal(err)
		}
		filetest.Contains(t, pulled(t, false), "pull with --update\n(1 not checked)")

		served := s.files["/web-1.0.0.tgz"]
		served[len(served)/2]++
		if got := pulled(t, true); !strings.Contains(got, "digest") || !strings.Contains(got, "(1 not checked)") {
			t.Errorf("a damaged download gave %s", got)
		}
	})
}

func TestHelmsCredentialsAreUsed(t *testing.T) {
	onBothProtocols(t, func(t *testing.T, s *server, repository string) {
		s.password = "sesame"
		filetest.InFolder(t, "-- .git/x --\n-- apps/a.yaml --\n"+application("a", repository, "1.0.0"))
		registryConfig := func(auths string) []byte { return []byte(`{"auths": {` + auths + `}}`) }
		if err := os.WriteFile(os.Getenv("HELM_REGISTRY_CONFIG"), registryConfig(`"other.example.com": {}`), 0o600); err != nil {
			t.Fatal(err)
		}
		filetest.Contains(t, pulled(t, false), "(1 not checked)")
		err := errors.Join(
			os.WriteFile(os.Getenv("HELM_REPOSITORY_CONFIG"), fmt.Appendf(nil, "repositories: [{name: ours, url: '%s/', username: me, password: sesame}]", s.URL), 0o600),
			os.WriteFile(os.Getenv("HELM_REGISTRY_CONFIG"), registryConfig(fmt.Sprintf(`%q: {"auth": %q}`, s.host(), base64.StdEncoding.EncodeToString([]byte("me:sesame")))), 0o600))
		if err != nil {
			t.Fatal(err)
		}
		filetest.Contains(t, pulled(t, false), "a-1.0.0 (0 not checked)")
	})
}

func TestEveryWayToNameAChart(t *testing.T) {
	s := newServer(t, "1.0.0", "1.1.0", "1.2.0", "2.0.0")
	filetest.InFolder(t, strings.NewReplacer("URL", s.URL, "HOST", s.host()).Replace(`-- .git/x --
-- apps/umbrella/Chart.yaml --
{apiVersion: v2, name: umbrella, version: 1.0.0, dependencies: [{name: web, version: ^1, repository: 'URL'}]}
-- apps/umbrella/Chart.lock --
dependencies: [{name: web, version: 1.0.0, repository: 'URL'}]
-- apps/overlay/kustomization.yaml --
{namePrefix: k-, helmCharts: [{name: web, repo: 'oci://HOST/charts', version: 1.1.0, releaseName: inflated}]}
-- apps/flux.yaml --
{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {name: web}, spec: {url: 'oci://HOST/charts/web', ref: {semver: '>=1', semverFilter: '^1'}}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: flux}, spec: {chartRef: {kind: OCIRepository, name: web}}}
`)+application("absent", s.URL, "3.0.0"))
	got := pulled(t, false)
	for _, want := range []string{"release-1.0.0 ", "k-inflated-1.1.0 ", "flux-1.2.0 ", "no such version; its latest is 2.0.0", "(1 not checked)"} {
		filetest.Contains(t, got, want)
	}
}
