package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

const mainModule = "github.com/schedtest/sched-test"

// build compiles sched-test in its own module, with the dependencies that users get.
func build(dir string) (string, error) {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", mainModule).Output()
	if err != nil {
		return "", fmt.Errorf("finding the main module (run this in engine/oracle, or give -binary): %w", err)
	}
	path := filepath.Join(dir, "sched-test")
	command := exec.Command("go", "build", "-o", path, "./cmd/sched-test")
	command.Dir, command.Stderr = strings.TrimSpace(string(root)), os.Stderr
	return path, command.Run()
}

// process is the cost of a whole run of sched-test, from exec to exit.
type process struct {
	took, cpu time.Duration
	peakBytes int64
}

// timeProcess gives the median times and the highest peak. A command that does not pass is an error.
func timeProcess(runs int, dir string, args ...string) (process, error) {
	log.Printf("timing sched-test %s", strings.Join(args, " "))
	var result process
	times, cpu := make([]time.Duration, runs), make([]time.Duration, runs)
	for i := range times {
		var output bytes.Buffer
		command := exec.Command(*binary, args...)
		command.Dir, command.Stdout, command.Stderr = dir, &output, &output
		start := time.Now()
		if err := command.Run(); err != nil {
			return process{}, fmt.Errorf("%s: %w\n%.2000s", command, err, &output)
		}
		times[i], cpu[i] = time.Since(start), command.ProcessState.UserTime()+command.ProcessState.SystemTime()
		result.peakBytes = max(result.peakBytes, peakBytes(command.ProcessState))
	}
	slices.Sort(times)
	slices.Sort(cpu)
	result.took, result.cpu = times[runs/2], cpu[runs/2]
	return result, nil
}

func peakBytes(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
