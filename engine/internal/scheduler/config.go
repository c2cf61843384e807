package scheduler

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/utils/ptr"
	strictjson "sigs.k8s.io/json"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// Config is a KubeSchedulerConfiguration, merged with the defaults. It never changes.
type Config struct {
	version kubeversion.Version
	// registry has the built-in plugins, then from firstCustom on the user's.
	registry    []registration
	firstCustom int
	profiles    []*profile
	// readsKinds gathers those of the plugins.
	readsKinds  []schema.GroupKind
	preBinders  []*registration
	unsimulated []string
}

// NewConfig reads a KubeSchedulerConfiguration, whose profiles may enable the given plugins by name.
// A nil object gives the default profile.
func NewConfig(version kubeversion.Version, obj *api.Object, plugins map[string]Plugin) (*Config, diag.List) {
	registry := builtinsOf(version)
	r := configReader{source: obj, config: &Config{version: version, registry: registry, firstCustom: len(registry)}}
	if obj == nil {
		r.read(&configv1.KubeSchedulerConfiguration{})
		return r.config, nil
	}
	for _, name := range slices.Sorted(maps.Keys(plugins)) {
		if _, taken := r.config.lookup(name); taken {
			r.errs.Addf(obj.Pos, "the custom plugin %q has the name of a built-in one; rename its package", name)
		}
		r.config.registry = append(r.config.registry, customRegistration(name, plugins[name]))
	}
	if obj.Kind != "KubeSchedulerConfiguration" || obj.Group != configv1.GroupName || obj.Version != "v1" {
		r.errs.Addf(obj.Locate("apiVersion"), "the scheduler's configuration must be a KubeSchedulerConfiguration of %s", configv1.SchemeGroupVersion)
		return nil, r.errs
	}
	var written struct {
		configv1.KubeSchedulerConfiguration `json:",inline"`
		// Kustomize cannot carry an object that has no name.
		Metadata json.RawMessage `json:"metadata"`
	}
	data, err := obj.JSON()
	if err != nil {
		r.errs.Addf(obj.Pos, "%v", err)
	} else if decodeStrictly(&r, nil, data, &written) {
		r.read(&written.KubeSchedulerConfiguration)
	}
	if len(r.errs) > 0 {
		return nil, r.errs
	}
	return r.config, nil
}

// Handles reports whether some profile has that name.
func (c *Config) Handles(schedulerName string) bool { return c.profile(schedulerName) != nil }

// Unsimulated names the parts of the configuration that bear on placement and are not simulated.
func (c *Config) Unsimulated() []string { return c.unsimulated }

// UsesPlugins reports whether some profile runs a custom plugin.
func (c *Config) UsesPlugins() bool {
	return slices.ContainsFunc(c.registry[c.firstCustom:], func(r registration) bool { return c.Enables(r.name) })
}

// Enables reports whether some profile runs the plugin of that name.
func (c *Config) Enables(plugin string) bool {
	id, known := c.lookup(plugin)
	return known && slices.ContainsFunc(c.profiles, func(p *profile) bool { return p.enabled[id] != 0 })
}

func (c *Config) profile(schedulerName string) *profile {
	for _, p := range c.profiles {
		if p.name == cmp.Or(schedulerName, corev1.DefaultSchedulerName) {
			return p
		}
	}
	return nil
}

func (c *Config) lookup(plugin string) (pluginID, bool) {
	i := slices.IndexFunc(c.registry, func(r registration) bool { return r.name == plugin })
	return pluginID(i), i >= 0
}

// configReader builds a Config and collects what kube-scheduler would refuse to start with.
type configReader struct {
	source *api.Object
	config *Config
	errs   diag.List
}

func (r *configReader) failf(at *field.Path, format string, args ...any) {
	r.errs.Addf(r.source.Locate(at.String()), "%s: %s", at, fmt.Sprintf(format, args...))
}

func (r *configReader) checkRange(at *field.Path, value, least, most int64) {
	if value < least || value > most {
		r.failf(at, "%d is not between %d and %d", value, least, most)
	}
}

// decodeStrictly reports unknown fields, and returns false if the value could not be read at all.
func decodeStrictly[T any](r *configReader, at *field.Path, data []byte, into *T) bool {
	if len(data) == 0 {
		return true
	}
	unknown, err := strictjson.UnmarshalStrict(data, into)
	for _, problem := range append(unknown, err) {
		var inField strictjson.FieldError
		switch {
		case problem == nil:
		case errors.As(problem, &inField):
			r.failf(at.Child(inField.FieldPath()), "unknown or repeated field")
		case at != nil:
			r.failf(at, "%v", problem)
		default:
			r.errs.Addf(r.source.Pos, "KubeSchedulerConfiguration: %v", problem)
		}
	}
	return err == nil
}

func (r *configReader) read(written *configv1.KubeSchedulerConfiguration) {
	r.checkRange(field.NewPath("percentageOfNodesToScore"), int64(ptr.Deref(written.PercentageOfNodesToScore, 0)), 0, 100)
	if ptr.Deref(written.Parallelism, 1) <= 0 {
		r.failf(field.NewPath("parallelism"), "must be greater than 0")
	}
	backoff := ptr.Deref(written.PodInitialBackoffSeconds, 1)
	if backoff <= 0 {
		r.failf(field.NewPath("podInitialBackoffSeconds"), "must be greater than 0")
	}
	if ptr.Deref(written.PodMaxBackoffSeconds, 10) < backoff {
		r.failf(field.NewPath("podMaxBackoffSeconds"), "must not be less than podInitialBackoffSeconds")
	}

	profiles := written.Profiles
	if len(profiles) == 0 {
		profiles = make([]configv1.KubeSchedulerProfile, 1)
	}
	if len(profiles) == 1 && profiles[0].SchedulerName == nil {
		profiles[0].SchedulerName = ptr.To(corev1.DefaultSchedulerName)
	}
	for i := range profiles {
		at := field.NewPath("profiles").Index(i)
		p := r.readProfile(at, &profiles[i])
		if p.name == "" {
			r.failf(at.Child("schedulerName"), "is required")
		} else if r.config.Handles(p.name) {
			r.failf(at.Child("schedulerName"), "another profile is named %q too", p.name)
		}
		r.config.profiles = append(r.config.profiles, p)
	}
	r.readExtenders(written.Extenders)
	for id := range r.config.registry {
		plugin := &r.config.registry[id]
		r.config.readsKinds = append(r.config.readsKinds, plugin.readsKinds...)
		if plugin.preBind != nil {
			r.config.preBinders = append(r.config.preBinders, plugin)
		}
	}
}

// readExtenders keeps the one effect that needs no call: resources left to an extender are not checked.
func (r *configReader) readExtenders(extenders []configv1.Extender) {
	var ignored []string
	for _, e := range extenders {
		r.config.unsimulated = append(r.config.unsimulated, "the scheduler extender at "+e.URLPrefix)
		for _, managed := range e.ManagedResources {
			if managed.IgnoredByScheduler {
				ignored = append(ignored, managed.Name)
			}
		}
	}
	if len(ignored) > 0 {
		for _, p := range r.config.profiles {
			argsOf[*fitArgs](p).ignoredResources = ignored
		}
	}
}
