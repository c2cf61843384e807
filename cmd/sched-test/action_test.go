package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"gopkg.in/yaml.v3"
)

type actionFile struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []actionStep }
}

type actionStep struct {
	ID, Run string
	Env     map[string]string
}

func readAction() (actionFile, error) {
	var file actionFile
	content, err := os.ReadFile(filepath.Join(repository, "action.yml"))
	if err != nil {
		return file, err
	}
	return file, yaml.Unmarshal(content, &file)
}

var inputExpression = regexp.MustCompile(`^\$\{\{ inputs\.([\w-]+)`)

// action STATUS INPUT=VALUE... runs the test step of action.yml as a runner would, from the copy
// of its script in $WORK. In a value, \n ends a line.
func action(ts *testscript.TestScript, _ bool, args []string) {
	file, err := readAction()
	ts.Check(err)
	inputs := map[string]string{"binary": "sched-test", "command": file.Inputs["command"].Default}
	for _, arg := range args[1:] {
		name, value, _ := strings.Cut(arg, "=")
		if _, declared := file.Inputs[name]; !declared {
			ts.Fatalf("action.yml has no input %s", name)
		}
		inputs[name] = strings.ReplaceAll(value, `\n`, "\n")
	}
	step := file.Runs.Steps[slices.IndexFunc(file.Runs.Steps, func(step actionStep) bool { return step.ID == "test" })]
	for variable, expression := range step.Env {
		ts.Setenv(variable, inputs[inputExpression.FindStringSubmatch(expression)[1]])
	}
	work := ts.Getenv("WORK")
	ts.Setenv("GITHUB_ACTION_PATH", work)
	ts.Setenv("GITHUB_WORKSPACE", work)
	ts.Setenv("RUNNER_TEMP", ts.Getenv("TMPDIR"))
	for variable, name := range map[string]string{"GITHUB_STEP_SUMMARY": "summary.md", "GITHUB_OUTPUT": "outputs"} {
		ts.Setenv(variable, filepath.Join(work, name))
		ts.Check(os.WriteFile(filepath.Join(work, name), nil, 0o644))
	}
	exits(ts, false, []string{args[0], "bash", "-c", step.Run})
}

func TestActionInputsReachTheShellOnlyThroughTheEnvironment(t *testing.T) {
	file, err := readAction()
	if err != nil {
		t.Fatal(err)
	}
	unused := file.Inputs
	delete(unused, "working-directory")
	for _, step := range file.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("an expression is pasted into a script: %s", step.Run)
		}
		for _, expression := range step.Env {
			delete(unused, inputExpression.FindStringSubmatch(expression)[1])
		}
	}
	for name := range unused {
		t.Errorf("the input %s reaches no script", name)
	}
}
