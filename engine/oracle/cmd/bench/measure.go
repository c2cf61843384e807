package main

import (
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/schedtest/sched-test/engine/internal/testing/workloads"
)

const (
	// coldStarts is higher than runs since each takes only milliseconds.
	coldStarts = 21
	// The sizes of the jobs' clusters.
	fewNodes, manyNodes = 200, 2000
)

type figures struct {
	jobs             []job
	placements       []placement
	coldStart, suite process
}

type job struct {
	workloads.Job
	small, large process
	theirs       estimate
}

type placement struct {
	workload workloads.Workload
	file     string
	ours     process
	theirs   estimate
}

// measure times kube-scheduler last, and has another process generate the jobs: a child's peak memory
// reads no lower than its parent's.
func measure(dir string, wanted *regexp.Regexp) (*figures, error) {
	f := &figures{}
	for _, part := range []func(string, *regexp.Regexp) error{f.timePlacements, f.timeSuite, f.timeJobs} {
		if err := part(dir, wanted); err != nil {
			return nil, err
		}
	}
	if *samples == 0 {
		return f, nil
	}
	return f, f.timeKubeScheduler(dir)
}

func (f *figures) timePlacements(dir string, wanted *regexp.Regexp) error {
	for _, w := range workloads.Placement {
		if !wanted.MatchString(string(w)) {
			continue
		}
		file, err := w.Write(dir)
		if err != nil {
			return err
		}
		ours, err := timeProcess(*runs, dir, "run", "--ties", "first", file)
		if err != nil {
			return err
		}
		f.placements = append(f.placements, placement{workload: w, file: file, ours: ours})
	}
	return nil
}

func (f *figures) timeSuite(dir string, wanted *regexp.Regexp) error {
	if !wanted.MatchString(string(workloads.Suite)) {
		return nil
	}
	folder, err := workloads.Suite.Write(dir)
	if err != nil {
		return err
	}
	if f.coldStart, err = timeProcess(coldStarts, dir, "run", folder+"/case0.yaml"); err != nil {
		return err
	}
	f.suite, err = timeProcess(*runs, dir, "run", folder)
	return err
}

func jobsFolder(dir string, nodes int) string { return filepath.Join(dir, strconv.Itoa(nodes)) }

func (f *figures) timeJobs(dir string, wanted *regexp.Regexp) (err error) {
	jobs := slices.DeleteFunc(slices.Clone(workloads.Jobs), func(j workloads.Job) bool { return !wanted.MatchString(j.Name) })
	if len(jobs) == 0 {
		return nil
	}
	for _, nodes := range []int{fewNodes, manyNodes} {
		generate := exec.Command("go", "run", mainModule+"/engine/internal/testing/workloads/generate", "-jobs", strconv.Itoa(nodes), jobsFolder(dir, nodes))
		if output, err := generate.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", generate, err, output)
		}
	}
	for _, j := range jobs {
		timed := job{Job: j}
		if timed.small, err = timeProcess(*runs, jobsFolder(dir, fewNodes), j.Args()...); err != nil {
			return err
		}
		if timed.large, err = timeProcess(*runs, jobsFolder(dir, manyNodes), j.Args()...); err != nil {
			return err
		}
		f.jobs = append(f.jobs, timed)
	}
	return nil
}

func (f *figures) timeKubeScheduler(dir string) (err error) {
	for i, j := range f.jobs {
		if j.OnlySchedules {
			log.Printf("timing kube-scheduler on %s", j.Name)
			if f.jobs[i].theirs, err = timeScheduler(filepath.Join(jobsFolder(dir, manyNodes), j.File()), *samples); err != nil {
				return fmt.Errorf("%s: %w", j.Name, err)
			}
		}
	}
	for i, p := range f.placements {
		log.Printf("timing kube-scheduler on %s", p.workload)
		if f.placements[i].theirs, err = timeScheduler(p.file, *samples); err != nil {
			return fmt.Errorf("%s: %w", p.workload, err)
		}
	}
	return nil
}
