// Package helm renders Helm charts, with no network and the same bytes each time.
package helm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kinds"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// Chart is a Helm chart, as a folder or an archive, and how to install it.
type Chart struct {
	disk.Path
	Release, Namespace string
	Values             []disk.Path
	// Set holds what --set would, each under its dotted key.
	Set         []*document.Node
	KubeVersion string
	APIVersions []string
	// Seed decides what the random functions of the templates give.
	Seed uint64
}

// Render renders a chart as `helm template` does, less its test and delete hooks.
func Render(r *disk.Reader, c Chart) []*document.Node {
	errCount := len(r.Errs)
	files, values := readChart(r, c.Path), readValues(r, c)
	if len(r.Errs) > errCount {
		return nil
	}
	job := rendering{Chart: c}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	var failure error
	if err := limits.Guard(func() { failure = job.render(ctx, files, values) }); err != nil {
		r.Errs.Addf(c.Pos, "rendering the chart %s %v", c.Path.Path, err)
		return nil
	}
	if failure != nil {
		r.Errs = append(r.Errs, job.locate(failure))
		return nil
	}
	var docs []*document.Node
	for _, name := range slices.Sorted(maps.Keys(job.rendered)) {
		if !strings.HasSuffix(name, "NOTES.txt") {
			docs = append(docs, parseTemplate(r, job.rendered[name], job.fileOf(name))...)
		}
	}
	docs = slices.DeleteFunc(docs, isDroppedHook)
	slices.SortStableFunc(docs, func(a, b *document.Node) int { return cmp.Compare(installRank(a), installRank(b)) })
	return docs
}

func parseTemplate(r *disk.Reader, rendered, file string) []*document.Node {
	docs, errs := document.ParseRendered([]byte(gluedSeparator.ReplaceAllString(rendered, "---\n$1")), diag.Pos{File: file})
	r.Errs = append(r.Errs, errs...)
	template, _ := disk.ReadText(file)
	lines := indexTemplate(file, template)
	for _, doc := range docs {
		lines.place(doc)
	}
	return docs
}

// gluedSeparator is what {{- leaves when it trims the line break after ---. Helm splits there too.
var gluedSeparator = regexp.MustCompile(`(?m)^--- *([a-zA-Z#])`)

func hooksOf(doc *document.Node) string {
	return doc.Get("metadata", "annotations", "helm.sh/hook").Str()
}

func isDroppedHook(doc *document.Node) bool {
	for hook := range strings.SplitSeq(hooksOf(doc), ",") {
		if hook = strings.ToLower(strings.TrimSpace(hook)); !strings.HasPrefix(hook, "test") && !strings.HasSuffix(hook, "-delete") {
			return false
		}
	}
	return true
}

// installRank gives workloads Helm's order: by kind, with other kinds next and hooks last.
func installRank(doc *document.Node) int {
	order := []string{"DaemonSet", "Pod", "ReplicationController", "ReplicaSet", "Deployment", "StatefulSet", "Job", "CronJob"}
	rank := slices.Index(order, doc.Get("kind").Str())
	if rank < 0 {
		rank = len(order)
	}
	if hooksOf(doc) != "" {
		rank += len(order) + 1
	}
	return rank
}

type rendering struct {
	Chart
	rendered map[string]string
}

func (j *rendering) render(ctx context.Context, files chartFiles, values map[string]any) error {
	chart, err := files.load()
	if err != nil {
		return err
	}
	capabilities, err := j.capabilities()
	if err != nil {
		return err
	}
	if err := j.checkInstallable(chart, capabilities); err != nil {
		return err
	}
	if err := chartutil.ProcessDependencies(chart, values); err != nil {
		return err
	}
	release := common.ReleaseOptions{Name: cmp.Or(j.Release, "release"), Namespace: cmp.Or(j.Namespace, "default"), Revision: 1, IsInstall: true}
	if err := chartutil.ValidateReleaseName(release.Name); err != nil {
		return fmt.Errorf("%q cannot name a release: it takes at most 53 lower-case letters, digits, '-' and '.'", document.Shorten(release.Name))
	}
	const skipSchema = true // Helm would fetch what the schema refers to
	scope, err := commonutil.ToRenderValuesWithSchemaValidation(chart, values, release, capabilities, skipSchema)
	if err != nil {
		return err
	}
	merged, _ := scope.Table("Values")
	if err := checkValues(chart, merged); err != nil {
		return err
	}
	meter(chart)
	funcs := boundedFuncs(ctx)
	maps.Copy(funcs, repeatableFuncs(j.Seed))
	j.rendered, err = engine.Engine{CustomTemplateFuncs: funcs}.RenderWithContext(ctx, chart, scope)
	return err
}

func (j *rendering) capabilities() (*common.Capabilities, error) {
	version, err := common.ParseKubeVersion(cmp.Or(j.KubeVersion, "v1.37.0"))
	if err != nil {
		return nil, fmt.Errorf("kubeVersion: %w", err)
	}
	served := slices.Clone(j.APIVersions)
	for _, k := range kinds.All() {
		served = append(served, k.APIVersion(k.Versions[0]), k.APIVersion(k.Versions[0])+"/"+k.Name)
	}
	served = append(served, "autoscaling/v1", "autoscaling/v1/HorizontalPodAutoscaler")
	return &common.Capabilities{KubeVersion: *version, APIVersions: served, HelmVersion: common.DefaultCapabilities.HelmVersion}, nil
}

func (j *rendering) checkInstallable(chart *helmchart.Chart, capabilities *common.Capabilities) error {
	if needed := chart.Metadata.KubeVersion; needed != "" && !chartutil.IsCompatibleRange(needed, capabilities.KubeVersion.String()) {
		return fmt.Errorf("it needs Kubernetes %s, not %s; set kubeVersion", needed, capabilities.KubeVersion.Version)
	}
	var missing []string
	for _, needed := range chart.Metadata.Dependencies {
		if !slices.ContainsFunc(chart.Dependencies(), func(vendored *helmchart.Chart) bool { return vendored.Name() == needed.Name }) {
			missing = append(missing, needed.Name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("its folder charts lacks %s, and nothing is fetched; run `helm dependency build %s`", strings.Join(missing, ", "), j.Path.Path)
	}
	return nil
}

// fileOf finds a template that Helm calls CHART/templates/NAME. One inside an archive has no file.
func (j *rendering) fileOf(template string) string {
	_, relative, _ := strings.Cut(template, "/")
	for _, path := range []string{filepath.Join(j.Path.Path, relative), filepath.Join(j.Path.Path, ChartFile)} {
		if disk.Exists(path) {
			return path
		}
	}
	return j.Path.Path
}

var templatePlace = regexp.MustCompile(`([^\s(]+/templates/[^\s:]+):(\d+)(?::(\d+))?`)

// locate points an error of Helm's at the template that it names, or else at the chart's source.
func (j *rendering) locate(err error) *diag.Error {
	pos := j.Pos
	if m := templatePlace.FindStringSubmatch(err.Error()); m != nil && strings.HasSuffix(j.fileOf(m[1]), filepath.Base(m[1])) {
		pos.File = j.fileOf(m[1])
		pos.Line, _ = strconv.Atoi(m[2])
		pos.Column, _ = strconv.Atoi(m[3])
	}
	return diag.Errorf(pos, "cannot render the chart %s: %s", j.Path.Path, diag.OneLine(err))
}
