// Package chartrepo downloads charts from Helm repositories and OCI registries. Only `sched-test pull` uses it.
package chartrepo

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/cli"
	"helm.sh/helm/v4/pkg/getter"
	"helm.sh/helm/v4/pkg/registry"
	"helm.sh/helm/v4/pkg/repo/v1"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/chartstore"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
)

// Downloader gets charts through Helm's SDK, with the credentials that Helm has.
type Downloader struct {
	repositories func() (*repo.File, error)
	registry     func() (*registry.Client, error)
	indexes      sync.Map // URL → func() (*repo.IndexFile, error)
}

// NewDownloader reads Helm's settings from the environment. plainHTTP is for OCI registries.
func NewDownloader(plainHTTP bool) *Downloader {
	settings := cli.New()
	options := []registry.ClientOption{
		registry.ClientOptCredentialsFile(settings.RegistryConfig), registry.ClientOptEnableCache(true),
		registry.ClientOptHTTPClient(&http.Client{Transport: registry.NewTransport(false), Timeout: limits.DownloadTime}),
	}
	if plainHTTP {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	return &Downloader{
		registry: sync.OnceValues(func() (*registry.Client, error) { return registry.NewClient(options...) }),
		repositories: sync.OnceValues(func() (*repo.File, error) {
			if !disk.Exists(settings.RepositoryConfig) {
				return repo.NewFile(), nil
			}
			return repo.LoadFile(settings.RepositoryConfig)
		}),
	}
}

// Download gives the archive of a chart, and the version that the reference stands for.
func (d *Downloader) Download(ref chartstore.Ref) (archive []byte, version string, err error) {
	if registry.IsOCI(ref.Repository) {
		archive, version, err = d.fromRegistry(ref)
	} else {
		archive, version, err = d.fromRepository(ref)
	}
	if err != nil {
		return nil, "", err
	}
	if _, err := loader.LoadArchive(bytes.NewReader(archive)); err != nil {
		return nil, "", fmt.Errorf("what came is not a chart: %w", err)
	}
	return archive, version, nil
}

// fromRegistry relies on the client to hold each blob to its digest.
func (d *Downloader) fromRegistry(ref chartstore.Ref) (archive []byte, version string, err error) {
	client, err := d.registry()
	if err != nil {
		return nil, "", err
	}
	name := strings.TrimPrefix(ref.Repository, "oci://") + "/" + ref.Chart
	pull := func(separator, version string) ([]byte, string, error) {
		result, err := client.Pull(name + separator + version)
		if err != nil {
			return nil, "", err
		}
		return result.Chart.Data, version, nil
	}
	if strings.HasPrefix(ref.Version, "sha256:") {
		return pull("@", ref.Version)
	}
	// 1.2 may be a tag or a range.
	if _, notRange := semver.NewConstraint(ref.Version); tagForm.MatchString(ref.Version) {
		if archive, version, err = pull(":", ref.Version); err == nil || notRange != nil {
			return archive, version, err
		}
	}
	tags, tagsErr := client.Tags(name)
	filter, filterErr := regexp.Compile(ref.TagFilter)
	if tagsErr != nil || filterErr != nil {
		return nil, "", cmp.Or(err, tagsErr, filterErr)
	}
	version, err = registry.GetTagMatchingVersionOrConstraint(slices.DeleteFunc(tags, func(tag string) bool { return !filter.MatchString(tag) }), ref.Version)
	if err != nil {
		return nil, "", err
	}
	return pull(":", version)
}

var tagForm = regexp.MustCompile(`^\w[\w.+-]*$`)

func (d *Downloader) fromRepository(ref chartstore.Ref) (archive []byte, version string, err error) {
	entry, err := d.entryOf(ref.Repository)
	if err != nil {
		return nil, "", err
	}
	read, _ := d.indexes.LoadOrStore(entry.URL, sync.OnceValues(func() (*repo.IndexFile, error) { return readIndex(entry) }))
	index, err := read.(func() (*repo.IndexFile, error))()
	if err != nil {
		return nil, "", err
	}
	if len(index.Entries[ref.Chart]) == 0 {
		return nil, "", fmt.Errorf("the repository has no such chart%s", diag.Suggest(ref.Chart, slices.Sorted(maps.Keys(index.Entries))))
	}
	chart, err := index.Get(ref.Chart, ref.Version)
	if err != nil || len(chart.URLs) == 0 {
		return nil, "", fmt.Errorf("the repository has no such version; its latest is %s", index.Entries[ref.Chart][0].Version)
	}
	if registry.IsOCI(chart.URLs[0]) {
		repository, last := path.Split(chart.URLs[0])
		name, tag, _ := strings.Cut(last, ":")
		archive, _, err = d.fromRegistry(chartstore.NewRef(repository, name, cmp.Or(tag, chart.Version)))
		return archive, chart.Version, err
	}
	if archive, err = get(entry, chart.URLs[0]); err != nil {
		return nil, "", err
	}
	if listed := strings.TrimPrefix(chart.Digest, "sha256:"); listed != "" && "sha256:"+listed != chartstore.Digest(archive) {
		return nil, "", errors.New("its archive does not have the digest in the repository's index")
	}
	return archive, chart.Version, nil
}

// entryOf finds what `helm repo add` noted for a URL or an @NAME.
func (d *Downloader) entryOf(repository string) (*repo.Entry, error) {
	known, err := d.repositories()
	if err != nil {
		return nil, err
	}
	for _, entry := range known.Repositories {
		if entry != nil && (repository == "@"+entry.Name || repository == strings.TrimRight(entry.URL, "/")) {
			return entry, nil
		}
	}
	if name, named := strings.CutPrefix(repository, "@"); named {
		return nil, fmt.Errorf("no repository has that name; run `helm repo add %s URL`", name)
	}
	if !strings.HasPrefix(repository, "https://") && !strings.HasPrefix(repository, "http://") {
		return nil, errors.New("only http, https and oci URLs can be pulled")
	}
	return &repo.Entry{URL: repository}, nil
}

func readIndex(entry *repo.Entry) (*repo.IndexFile, error) {
	text, err := get(entry, "index.yaml")
	if err != nil {
		return nil, err
	}
	// Helm reads an index only from a file.
	file, err := os.CreateTemp("", "sched-test-index-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	index, err := repo.LoadIndexFile(file.Name())
	if err != nil {
		return nil, errors.New("its index.yaml is not the index of a Helm repository")
	}
	return index, nil
}

// get sends a repository's credentials to its own host alone, unless the entry says otherwise.
func get(entry *repo.Entry, relative string) ([]byte, error) {
	address, err := repo.ResolveReferenceURL(entry.URL, relative)
	if err != nil {
		return nil, err
	}
	client, err := getter.NewHTTPGetter(
		getter.WithURL(entry.URL), getter.WithTimeout(limits.DownloadTime),
		getter.WithBasicAuth(entry.Username, entry.Password), getter.WithPassCredentialsAll(entry.PassCredentialsAll),
		getter.WithTLSClientConfig(entry.CertFile, entry.KeyFile, entry.CAFile), getter.WithInsecureSkipVerifyTLS(entry.InsecureSkipTLSVerify),
	)
	if err != nil {
		return nil, err
	}
	body, err := client.Get(address)
	if err != nil {
		return nil, err
	}
	return body.Bytes(), nil
}
