// Package filetest helps to test code that reads files.
package filetest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// InFolder moves a test into a new folder that holds the files of a txtar archive.
func InFolder(t *testing.T, archive string) {
	t.Helper()
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	if t.Chdir(t.TempDir()); err != nil || os.CopyFS(".", files) != nil {
		t.Fatal("cannot write the files: ", err)
	}
}

// Contains fails a test unless got, printed with forward slashes, holds want.
func Contains(t *testing.T, got any, want string) {
	t.Helper()
	if text := filepath.ToSlash(fmt.Sprint(got)); !strings.Contains(text, want) {
		t.Errorf("got %s\nwant %s", text, want)
	}
}

// ForbiddenServer is a URL that fails the test if anything asks for it.
func ForbiddenServer(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("fetched %s", r.URL) }))
	t.Cleanup(server.Close)
	return server.URL
}
