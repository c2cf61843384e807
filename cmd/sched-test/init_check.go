package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"unicode"

	"sigs.k8s.io/yaml"

	"github.com/schedtest/sched-test/cmd/sched-test/internal/report"
	"github.com/schedtest/sched-test/engine"
)

//go:embed starter/check.yml
var checkWorkflow string

// checkJob is a job of the workflow. Its paths are relative to the repository.
type checkJob struct {
	engine.EntryPoint
	Job, Cluster string
}

// initCheck writes a workflow that checks each entry point, and says what is left to do.
func initCheck(folder string, found []engine.EntryPoint) error {
	jobs, err := checkJobs(folder, found)
	if err != nil {
		return err
	}
	var workflow strings.Builder
	scalar := func(text string) (string, error) {
		quoted, err := yaml.Marshal(text)
		return strings.TrimSpace(strings.ReplaceAll(string(quoted), "\n  ", " ")), err
	}
	if err := template.Must(template.New("").Funcs(template.FuncMap{"scalar": scalar}).Parse(checkWorkflow)).Execute(&workflow, jobs); err != nil {
		return err
	}
	for _, job := range jobs {
		if err := report.Message(os.Stdout, fmt.Sprintf("found %s (%s)", job.Path, job.Kind)); err != nil {
			return err
		}
	}
	if err := writeStarter(workflowPath(folder), workflow.String()); err != nil {
		return err
	}
	return report.Message(os.Stdout, nextSteps(folder, jobs))
}

func checkJobs(folder string, found []engine.EntryPoint) (jobs []checkJob, err error) {
	taken, notInName := map[string]bool{}, regexp.MustCompile(`[^a-z0-9]+`)
	for _, e := range found {
		if e.Path, err = filepath.Rel(folder, e.Path); err != nil {
			return nil, err
		}
		// GitHub would evaluate the one, and the action splits lists at the other.
		if strings.Contains(e.Path+e.Release, "${{") || strings.ContainsFunc(e.Path+e.Release, unicode.IsControl) {
			return nil, fmt.Errorf("%q cannot be named in a workflow", e.Path)
		}
		job := checkJob{EntryPoint: e, Cluster: "cluster.yaml"}
		job.Path = filepath.ToSlash(e.Path)
		name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(job.Path), "-"), "-")
		for job.Job = strings.TrimSuffix("check-"+name, "-"); taken[job.Job]; {
			job.Job += "-2"
		}
		// Flux has a folder for each cluster.
		if e.Kind == "Flux" && len(found) > 1 {
			job.Cluster = "cluster-" + strings.TrimPrefix(strings.TrimPrefix(job.Job, "check-"), "clusters-") + ".yaml"
		}
		// Flux would apply a snapshot in the folder that it syncs, unless that is under .github.
		if job.Path == "." {
			job.Cluster = ".github/" + job.Cluster
		}
		taken[job.Job], jobs = true, append(jobs, job)
	}
	return jobs, nil
}

func nextSteps(folder string, jobs []checkJob) string {
	word := func(path string) string { return report.ShellWord(filepath.Join(folder, filepath.FromSlash(path))) }
	var snapshots []string
	for _, job := range jobs {
		command := "  sched-test snapshot -o " + word(job.Cluster)
		if _, err := os.Stat(filepath.Join(folder, job.Cluster)); err != nil && !slices.Contains(snapshots, command) {
			snapshots = append(snapshots, command)
		}
	}
	var lines []string
	if len(snapshots) > 0 {
		lines = slices.Concat([]string{"", "Next: with kubectl's context at the cluster, take a snapshot, and commit it with the workflow."}, snapshots,
			[]string{"With no cluster at hand, write that file by hand, as `kind: Cluster`."})
	}
	check := "  sched-test check --cluster " + word(jobs[0].Cluster) + " " + word(jobs[0].Path)
	if jobs[0].Release != "" {
		check += " --release " + report.ShellWord(jobs[0].Release)
	}
	return strings.Join(append(lines, "", "To try the check here:", "  sched-test pull "+word(jobs[0].Path), check), "\n")
}
