package gitops_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/testing/filetest"
)

// change reads a repository before and after some text in its files is replaced.
func change(t *testing.T, files string, replacements ...string) (head, base scenario.Side) {
	t.Helper()
	filetest.InFolder(t, strings.ReplaceAll(files, "\n-- ", "\n-- .base/")+strings.NewReplacer(replacements...).Replace(files))
	return scenario.Change{Head: scenario.Manifests{Sources: []string{"entry.yaml"}}, Base: &scenario.Manifests{Sources: []string{".base/entry.yaml"}}}.Read()
}

func TestOnlyWhatChangedIsUpgraded(t *testing.T) {
	files := "\n" + entry + kustomization("apps", "apps") + "---\n" + kustomization("other", "other") + webChart +
		"-- apps/a.yaml --\n" + helmRelease("a") + "  values: {cpu: 200m}\n-- other/b.yaml --\n" + helmRelease("b")
	head, base := change(t, files, "200m", "300m")
	expect(t, base, []string{`"cpu":"200m"`, "cpu at .base/apps/a.yaml:6:12"}, []string{"300m", "upgrade true"})
	expect(t, head, []string{
		`"cpu":"300m"`, "cpu at apps/a.yaml:6:12", "by Helm shop/a stage 0 upgrade true unchanged false", "by Helm shop/b stage 0 upgrade true unchanged true",
		"flux-system/apps stage 0 upgrade false unchanged false", "flux-system/other stage 0 upgrade false unchanged true",
	}, []string{".base"})
}

func TestAChangeTouchesWhatIsNotCheckedThroughItsSourcesAndValues(t *testing.T) {
	files := "\n" + entry + object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "till", "shop") + "  chartRef: {kind: OCIRepository, name: web}\n  valuesFrom: [{kind: ConfigMap, name: v}]\n" +
		source("OCIRepository", "web", "shop") + "  url: oci://registry.example.com/web\n  ref: {tag: 1.0.0}\n" +
		"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: v, namespace: shop}, data: {values.yaml: 'cpu: 1'}}\n---\n" + webDeployment
	for text, touches := range map[string]bool{"1.0.0": true, "cpu: 1": true, "app:1": false} {
		head, base := change(t, files, text+"'", text+"5'", text+"}", text+"5}", text+`"`, text+`5"`)
		if differs := head.Unchecked[0].Digest != base.Unchecked[0].Digest; differs != touches {
			t.Errorf("a change to %s: the digest differs: %v", text, differs)
		}
	}
}

func TestAnUpgradeFromAChartThatIsNotPulledIsNotChecked(t *testing.T) {
	files := "\n" + entry + strings.Replace(helmRelease("till"), "GitRepository", "HelmRepository", 1) + source("HelmRepository", "flux-system", "flux-system") + "  url: https://charts.example.com\n" + webChart
	head, _ := change(t, files, "{kind: HelmRepository", "{kind: GitRepository")
	expect(t, head, []string{"not checked: entry.yaml:1:1: till: how it rolls out from the base is not known", "pull --base-ref", "Deployment shop/till"}, nil)
}

func TestABaseNeverReadsTheChangedTree(t *testing.T) {
	filetest.InFolder(t, entry+kustomization("apps", "apps")+"-- old.yaml --\n"+kustomization("apps", "apps")+apps)
	_, base := scenario.Change{Head: scenario.Manifests{Sources: []string{"entry.yaml"}}, Base: &scenario.Manifests{Sources: []string{"old.yaml"}}}.Read()
	expect(t, base, []string{"not checked: ", "--base-ref"}, []string{"Deployment"})
}

func TestARemoteOfTheWorkTreeNeedsNoFlag(t *testing.T) {
	at := func(name, revision string) string {
		return "---\n" + application(name) + "  source: {repoURL: '" + repositoryURL + "', path: charts/web, targetRevision: " + revision + "}\n"
	}
	filetest.InFolder(t, "-- argo/entry.yaml --\n"+at("a", "main")+at("b", "v1.2.3")+webChart)
	for _, args := range [][]string{{"init", "-q"}, {"remote", "add", "upstream", "git@git.example.com:Acme/fleet"}} {
		if err := exec.Command("git", args...).Run(); err != nil {
			t.Skip("needs git: ", err)
		}
	}
	t.Chdir("argo")
	head, _ := scenario.Change{Head: scenario.Manifests{Sources: []string{"entry.yaml"}}}.Read()
	expect(t, head, []string{"Deployment shop/a", "cpu at ../charts/web/values.yaml", "not checked: ", "b: its source is pinned to v1.2.3"}, []string{"Deployment shop/b"})
}

func TestTheClustersFileStandsInForAnEncryptedSecret(t *testing.T) {
	filetest.InFolder(t, entry+helmRelease("till")+"  valuesFrom: [{kind: Secret, name: secrets}]\n"+strings.Replace(encryptedSecret, "NAMESPACE", "shop", 1)+webChart+
		"-- cluster.yaml --\n{apiVersion: v1, kind: Secret, metadata: {name: secrets, namespace: shop}, stringData: {values.yaml: 'cpu: 4'}}\n")
	cluster, _ := scenario.ReadCluster([]string{"cluster.yaml"}, nil, scenario.Settings{})
	head, _ := scenario.Change{Head: scenario.Manifests{Sources: []string{"entry.yaml"}, Cluster: cluster}}.Read()
	expect(t, head, []string{`"cpu":4`}, nil)
}
