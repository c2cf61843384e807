package scheduler

import (
	"cmp"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// argsReader reads one plugin's arguments, which are empty if the profile gives none. Their defaults
// are in apis/config/v1/defaults.go, and their rules in apis/config/validation/validation_pluginargs.go.
type argsReader struct {
	*configReader
	path *field.Path
	data []byte
}

func (r *argsReader) has(feature kubeversion.Feature) bool { return r.config.version.Has(feature) }

func decodeArgs[T any](r *argsReader) *T {
	args := new(T)
	if !decodeStrictly(r.configReader, r.path, r.data, args) {
		return new(T)
	}
	return args
}

// argsOf finds the factory of some type, which holds a plugin's arguments.
func argsOf[T factory](p *profile) T {
	args, _ := firstOfType[T](p.factories)
	return args
}

// readArguments gives every plugin its factory.
func (r *configReader) readArguments(at *field.Path, configs []configv1.PluginConfig, p *profile) {
	for id, plugin := range r.config.registry {
		if p.factories[id] = plugin.factory; plugin.configure != nil {
			p.factories[id] = plugin.configure(&argsReader{configReader: r})
		}
	}
	for i, config := range configs {
		name := at.Index(i).Child("name")
		id, known := r.known(name, config.Name)
		if !known {
			continue
		}
		if slices.ContainsFunc(configs[:i], func(c configv1.PluginConfig) bool { return c.Name == config.Name }) {
			r.failf(name, "the plugin %q is configured twice", config.Name)
		}
		path, data := at.Index(i).Child("args"), config.Args.Raw
		r.checkArgumentsType(path, config)
		if configure := r.config.registry[id].configure; configure != nil {
			p.factories[id] = configure(&argsReader{r, path, data})
		} else if text := string(data); text != "" && text != "{}" {
			r.failf(path, "the plugin %q takes no arguments", config.Name)
		}
	}
}

// checkArgumentsType holds the optional kind and apiVersion of arguments to their plugin.
func (r *configReader) checkArgumentsType(at *field.Path, config configv1.PluginConfig) {
	var written metav1.TypeMeta
	if json.Unmarshal(config.Args.Raw, &written) != nil {
		return // Reading the arguments reports it.
	}
	if want := config.Name + "Args"; cmp.Or(written.Kind, want) != want {
		r.failf(at.Child("kind"), "%q is not %s", written.Kind, want)
	}
	if want := configv1.SchemeGroupVersion.String(); cmp.Or(written.APIVersion, want) != want {
		r.failf(at.Child("apiVersion"), "%q is not %s", written.APIVersion, want)
	}
}

func (r *configReader) checkLabelName(at *field.Path, name string) {
	for _, err := range metavalidation.ValidateLabelName(name, at) {
		r.failf(at, "%s", err.ErrorBody())
	}
}
