package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/pflag"
	"gopkg.in/yaml.v3"
)

// manualPages lists the README and every page under docs.
func manualPages(t *testing.T) []string {
	t.Helper()
	pages, err := doublestar.Glob(os.DirFS(repository), "{README.md,docs/**/*.md}")
	if err != nil || len(pages) < 2 {
		t.Fatalf("the manual is missing: %v", err)
	}
	return pages
}

var (
	codeBlocks = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")
	namedFile  = regexp.MustCompile(`^# (\S+\.\w+)\n`)
	prompts    = regexp.MustCompile(`(?m)^\$ `)
)

func readPage(t *testing.T, page string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(repository, page))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// A block that starts with the comment "# PATH" is that file. A console block is run, and must
// print what it shows, where "..." stands for any text. Each page starts in an empty folder.
func TestExamplesInTheManual(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the examples need sh")
	}
	for _, page := range manualPages(t) {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			session := manualSession{t: t, folder: t.TempDir()}
			for _, block := range codeBlocks.FindAllStringSubmatch(readPage(t, page), -1) {
				if name := namedFile.FindStringSubmatch(block[2]); name != nil {
					session.save(name[1], block[2])
				} else if block[1] == "console" {
					for _, exchange := range prompts.Split(block[2], -1)[1:] {
						command, shown, _ := strings.Cut(exchange, "\n")
						session.run(command, shown)
					}
				}
			}
		})
	}
}

type manualSession struct {
	t      *testing.T
	folder string
}

func (s manualSession) save(name, content string) {
	path := filepath.Join(s.folder, name)
	if err := createFile(path, strings.NewReader(content)); err != nil {
		s.t.Fatal(err)
	}
}

func (s manualSession) run(command, shown string) {
	shell := exec.Command("sh", "-c", command)
	shell.Dir = s.folder
	printed, err := shell.CombinedOutput()
	want := strings.NewReplacer(`\.\.\.`+"\n", `(?s:.*)`, `\.\.\.`, `.*`).Replace(regexp.QuoteMeta(shown))
	if !regexp.MustCompile("^"+want+"$").Match(printed) || shown == "" && err != nil {
		s.t.Errorf("$ %s\nprinted (%v):\n%s\nbut the page shows:\n%s", command, err, printed, shown)
	}
}

func TestWorkflowsUseOnlyInputsThatTheActionHas(t *testing.T) {
	file, err := readAction()
	if err != nil {
		t.Fatal(err)
	}
	page := readPage(t, "docs/ci.md")
	workflows := []string{starterWorkflow, readPage(t, ".github/workflows/ci.yml")}
	for _, block := range codeBlocks.FindAllStringSubmatch(page, -1) {
		if strings.Contains(block[2], "\njobs:\n") {
			workflows = append(workflows, block[2])
		}
	}
	for _, text := range workflows {
		inputs := inputsGivenToTheAction(t, text)
		if len(inputs) == 0 {
			t.Errorf("this workflow does not use the action:\n%s", text)
		}
		for _, name := range inputs {
			if _, declared := file.Inputs[name]; !declared {
				t.Errorf("action.yml has no input %s", name)
			}
		}
	}
	for name := range file.Inputs {
		if !strings.Contains(readPage(t, "docs/reference/action.md"), "`"+name+"`") {
			t.Errorf("docs/reference/action.md leaves out the input %s", name)
		}
	}
}

func inputsGivenToTheAction(t *testing.T, text string) (names []string) {
	t.Helper()
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Uses string
				With map[string]string
			}
		}
	}
	if err := yaml.Unmarshal([]byte(text), &workflow); err != nil {
		t.Fatal(err)
	}
	for _, job := range workflow.Jobs {
		for _, step := range job.Steps {
			if step.Uses == "./" || strings.Contains(step.Uses, "/sched-test@") {
				for name := range step.With {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

func TestEveryFlagIsInTheManualAndInAScript(t *testing.T) {
	page := readPage(t, "docs/reference/commands.md")
	files, err := filepath.Glob(filepath.Join("testdata", "script", "*.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	var scripts strings.Builder
	for _, file := range files {
		scripts.WriteString(readPage(t, filepath.Join("cmd", "sched-test", file)))
	}
	for _, command := range newRootCommand().Commands() {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if !regexp.MustCompile("`--" + flag.Name + "[ `]").MatchString(page) {
				t.Errorf("docs/reference/commands.md leaves out --%s", flag.Name)
			}
			if !regexp.MustCompile(`sched-test ` + command.Name() + ` (.* )?--` + flag.Name + `[ =\n]`).MatchString(scripts.String()) {
				t.Errorf("no script runs %s --%s", command.Name(), flag.Name)
			}
		})
	}
}
