package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

// TestFrozenCommands repeats the calls that each release answered. The engine's TestScenarios runs
// the frozen scenarios and golden files.
func TestFrozenCommands(t *testing.T) {
	t.Parallel()
	for _, release := range []string{"v1", "second"} {
		folder := t.TempDir()
		if err := os.CopyFS(folder, os.DirFS(filepath.Join(repository, "testdata", "compatibility", release))); err != nil {
			t.Fatal(err)
		}
		commands, err := os.ReadFile(filepath.Join(folder, "commands.txt"))
		if err != nil {
			t.Fatal(err)
		}
		gitErr := commitAll(t, folder)
		for line := range strings.Lines(string(commands)) {
			fields := strings.Fields(line)
			status, output, args := fields[0], fields[1], fields[2:]
			t.Run(release+"/"+strings.Join(args, " "), func(t *testing.T) {
				if gitErr != nil && strings.Contains(line, "--base-ref") {
					t.Skip(gitErr)
				}
				command := exec.CommandContext(t.Context(), "sched-test", args...)
				command.Dir = folder
				stdout, err := command.Output()
				if got := strconv.Itoa(command.ProcessState.ExitCode()); got != status {
					t.Fatalf("the exit status is %s, and was %s (%v)\n%s", got, status, err, stdout)
				}
				if output != "-" {
					frozen, _ := os.ReadFile(filepath.Join(folder, "output", output))
					requireKept(t, output, decodeJSON(t, frozen), decodeJSON(t, stdout))
				}
			})
		}
	}
}

func commitAll(t *testing.T, folder string) error {
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm base"} {
		command := exec.CommandContext(t.Context(), "git", strings.Fields(args)...)
		command.Dir = folder
		if err := command.Run(); err != nil {
			return fmt.Errorf("git %s: %w", args, err)
		}
	}
	return nil
}

func decodeJSON(t *testing.T, text []byte) (value any) {
	t.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

// requireKept lets objects gain fields, and nothing else change. The frozen text "…" stands for any wording.
func requireKept(t *testing.T, path string, frozen, now any) {
	t.Helper()
	switch frozen := frozen.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range frozen {
			requireKept(t, path+"."+name, value, fields[name])
		}
	case []any:
		items, _ := now.([]any)
		if len(items) != len(frozen) {
			t.Errorf("%s has %d items, and had %d", path, len(items), len(frozen))
			return
		}
		for i := range frozen {
			requireKept(t, fmt.Sprintf("%s[%d]", path, i), frozen[i], items[i])
		}
	default:
		if text, _ := now.(string); !reflect.DeepEqual(frozen, now) && (frozen != "…" || text == "") {
			t.Errorf("%s is %v, and was %v", path, now, frozen)
		}
	}
}
