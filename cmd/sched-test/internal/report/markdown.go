package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/schedtest/sched-test/engine"
)

const (
	// markdownLimit is a little under the 1 MiB past which GitHub drops a step's summary whole.
	markdownLimit = 1000 << 10
	// blockLimit keeps one huge diff from crowding out the other failures.
	blockLimit = 32 << 10
)

// writeMarkdown puts the worst first, so that a cut loses the least. Users' text stands only
// in code spans and code blocks, where it cannot link, mention, or hold HTML.
func (r *Report) writeMarkdown(w io.Writer) error {
	var page strings.Builder
	for _, block := range r.markdownBlocks() {
		if page.Len()+len(block) > markdownLimit {
			page.WriteString("\n**The report is cut here, to stay under 1 MiB.** The text report is complete.\n")
			break
		}
		page.WriteString(block)
	}
	_, err := io.WriteString(w, page.String())
	return err
}

var statusMarks = map[engine.Status]string{engine.Pass: "✅", engine.Fail: "❌", engine.Error: "🛑"}

func (r *Report) markdownBlocks() []string {
	blocks := []string{fmt.Sprintf("## %s sched-test %s\n\n%s\n", statusMarks[r.Status()], r.Command, r.summary())}
	for _, line := range r.impactLines() {
		blocks = append(blocks, "\n"+line+"\n")
	}
	results := r.worstFirst()
	for _, result := range results {
		if result.Status == engine.Pass && len(result.Notes) == 0 && result.Golden == nil {
			continue
		}
		blocks = append(blocks, fmt.Sprintf("\n### %s %s\n", statusMarks[result.Status], codeSpan(title(result))))
		for _, f := range r.failuresOf(result) {
			blocks = append(blocks, markdownFinding(f))
		}
		if len(result.Notes) > 0 {
			blocks = append(blocks, codeBlock("text", strings.Join(result.Notes, "\n")))
		}
		if update := result.Golden; update != nil {
			blocks = append(blocks, "\n"+codeSpan(goldenChange(update))+"\n"+codeBlock("diff", update.Diff))
		}
	}
	if warnings := r.warnings(); len(warnings) > 0 {
		blocks = append(blocks, "\n### ⚠️ Warnings\n")
		for _, f := range warnings {
			blocks = append(blocks, markdownFinding(f))
		}
	}
	blocks = append(blocks, "\n### Results\n\n| result | name | file | search |\n|---|---|---|---|\n")
	for _, result := range results {
		blocks = append(blocks, fmt.Sprintf("| %s %s | %s | %s | %s |\n", statusMarks[result.Status],
			strings.ToLower(r.statusWord(result)), tableCell(title(result)), tableCell(result.File), r.coverage(result)))
	}
	return blocks
}

func markdownFinding(f finding) string {
	diff := f.Diff
	f.Diff = ""
	return codeBlock("text", findingsText([]finding{f})) + codeBlock("diff", diff)
}

var backticks = regexp.MustCompile("`+")

// fence is a run of backticks that is longer than any in the text.
func fence(text string, atLeast int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		atLeast = max(atLeast, len(run)+1)
	}
	return strings.Repeat("`", atLeast)
}

func codeBlock(language, text string) string {
	if text == "" {
		return ""
	}
	if len(text) > blockLimit {
		text = strings.ToValidUTF8(text[:blockLimit], "") + "\n… (cut)"
	}
	marks := fence(text, 3)
	return fmt.Sprintf("\n%s%s\n%s\n%s\n", marks, language, disarm(printable(strings.TrimRight(text, "\n"))), marks)
}

func codeSpan(text string) string {
	text = disarm(printable(oneLine(text)))
	if text == "" {
		return ""
	}
	marks := fence(text, 1)
	if len(marks) > 1 {
		text = " " + text + " "
	}
	return marks + text + marks
}

// tableCell swaps the bar for its look-alike: a bar ends a cell even inside a code span,
// and renderers disagree on a backslash before it.
func tableCell(text string) string { return codeSpan(strings.ReplaceAll(text, "|", "¦")) }
