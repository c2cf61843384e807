package main

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	relativeLinks = regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)\s]+))?\)`)
	headings      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchors  = regexp.MustCompile(`[^\w -]`)
)

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	for _, page := range manualPages(t) {
		for _, link := range relativeLinks.FindAllStringSubmatch(codeBlocks.ReplaceAllString(readPage(t, page), ""), -1) {
			target := page
			if link[1] != "" {
				target = path.Join(path.Dir(page), link[1])
			}
			if _, err := os.Stat(filepath.Join(repository, target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, target)
			} else if link[2] != "" && !slices.Contains(anchors(readPage(t, target)), link[2]) {
				t.Errorf("%s links to #%s, which %s does not have", page, link[2], target)
			}
		}
	}
}

// anchors lists the names that GitHub gives to a page's headings.
func anchors(page string) (names []string) {
	for _, heading := range headings.FindAllStringSubmatch(codeBlocks.ReplaceAllString(page, ""), -1) {
		names = append(names, strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}
