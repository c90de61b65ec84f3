// Package loader runs the top level of a model's files, and turns what they
// declare into a [spec.Model].
package loader

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"mcheck/internal/text/hint"
	"mcheck/spec"
	"mcheck/spec/star/internal/compile"
	"mcheck/spec/star/internal/limits"
	"mcheck/spec/star/internal/machine"
	"mcheck/spec/star/internal/source"
	"mcheck/spec/star/internal/values"
)

type (
	value = starlark.Value
	tuple = starlark.Tuple
)

// MaxFileBytes is the size of the largest file. It leaves room for UTF-16 and CRLF.
const MaxFileBytes = 4 * limits.SourceBytes

// Config says what to load.
type Config struct {
	Name string
	// Main names the model's own file.
	Main   string
	Params map[string]string
	// Read returns a file, by its path from the main file's folder or by "@name".
	Read func(file string) ([]byte, error)
	// Saved marks the source of a trace. It has loaded before, and must mean now
	// what it meant then. So its parameters are read exactly, and its declarations
	// are not searched for slips.
	Saved bool
	// Language is that of [spec.Source].
	Language int
	// Context may be nil.
	Context context.Context
}

// Language is the newest [spec.Source.Language].
const Language = 1

// A loader implements [machine.Loader], and collects the declarations.
type loader struct {
	config  Config
	program *machine.Program
	machine *machine.Machine
	model   *spec.Model

	// modules has nil for a file that is still loading.
	modules     map[string]*compile.Module
	sourceBytes int
	running     string // the file whose top level is in progress
	timeline    timeline
	readers     readers

	// modelCall and electionCall are nil until those calls are made.
	modelCall, electionCall *compile.Place
	roles                   []*role
	claims                  []*claim
	// callbacks are the functions that run after loading.
	callbacks tuple
	// defaults has the default of each parameter.
	defaults map[string]value
}

// Load runs a model's top level.
func Load(config Config) (*spec.Model, error) {
	if config.Language < 0 || config.Language > Language {
		return nil, fmt.Errorf("the model is in version %d of the language, which needs a newer mcheck", config.Language)
	}
	l := &loader{
		config:   config,
		modules:  map[string]*compile.Module{},
		timeline: newTimeline(),
		defaults: map[string]value{},
	}
	l.program = machine.NewProgram(l.declarations())
	l.program.Lenient = config.Language == 0
	l.program.Code.AllowSlips = config.Saved
	l.machine = l.program.NewLoadingMachine(config.Context, l)
	l.model = &spec.Model{
		Name:      config.Name,
		Process:   l.program.NewProcess,
		Inspector: l.program,
		Monitor:   l.program,
		Hide:      l.program.Hide,
		Source:    spec.Source{Main: config.Main, Files: map[string]string{}, Language: config.Language},
	}
	if len(config.Params) > 0 {
		l.model.Source.Params = maps.Clone(config.Params)
	}
	main, err := l.module(config.Main)
	if err == nil {
		err = l.finish(main)
	}
	if err != nil {
		return nil, l.machine.Report(err)
	}
	l.model.Digest = l.digest()
	l.model.Points = sync.OnceValue(l.points)
	l.model.Misspellings = l.misspellings
	return l.model, nil
}

// digest returns [spec.Model.Digest].
func (l *loader) digest() string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%d %q", l.config.Language, l.config.Main)
	for _, name := range slices.Sorted(maps.Keys(l.modules)) {
		fmt.Fprintf(hash, "%q %x", name, l.modules[name].File.Digest)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func (l *loader) declarations() []*machine.Builtin {
	return []*machine.Builtin{
		machine.NewDeclaration("model", l.declareModel),
		machine.NewDeclaration("role", l.declareRole),
		machine.NewDeclaration("param", l.declareParam),
		machine.NewDeclaration("election", l.declareElection),
		machine.NewDeclaration("no_deadlock", l.declareNoDeadlock),
		machine.NewDeclaration("monitor", l.declareMonitor),
		machine.NewDeclaration("log_format", l.declareLogFormat),
		machine.NewDeclaration("_linearizable", l.declareHistory),
		l.propertyDeclaration("always", spec.Always),
		l.propertyDeclaration("reachable", spec.Reachable),
		l.propertyDeclaration("eventually", spec.Eventually),
		l.propertyDeclaration("eventually_always", spec.EventuallyAlways),
		l.propertyDeclaration("leads_to", spec.LeadsTo),
	}
}

// module loads a file, the first time that it is asked for.
func (l *loader) module(name string) (*compile.Module, error) {
	if module, begun := l.modules[name]; begun {
		if module == nil {
			return nil, fmt.Errorf("cannot load %s: it is still loading, so the loads form a cycle", name)
		}
		return module, nil
	}
	l.modules[name] = nil
	file, err := l.read(name)
	if err != nil {
		return nil, err
	}
	module, err := l.program.Code.Compile(file)
	if err != nil {
		return nil, err
	}
	if err := l.run(module); err != nil {
		return nil, err
	}
	l.modules[name] = module
	return module, nil
}

func (l *loader) read(name string) (*source.File, error) {
	raw, err := l.config.Read(name)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot load %s: %w", name, err)
	}
	file, err := source.Decode(name, raw)
	if err != nil {
		return nil, fmt.Errorf("cannot load %s: %w", name, err)
	}
	l.sourceBytes += len(file.Text)
	if l.sourceBytes > limits.SourceBytes || len(raw) > MaxFileBytes {
		const message = "the source is too large: the limit is %d MiB for all of a model's files"
		return nil, &spec.Error{
			Message:  fmt.Sprintf(message, limits.SourceBytes>>20),
			Position: file.Position(source.Start),
		}
	}
	l.model.Source.Files[name] = file.Text
	return file, nil
}

// run runs a file's top level, and freezes its globals.
func (l *loader) run(module *compile.Module) error {
	outer := l.running
	l.running = module.File.Name
	if _, err := l.machine.Apply(&values.Function{Code: module.TopLevel}); err != nil {
		return err
	}
	l.running = outer
	for i, global := range module.Globals {
		if err := l.freeze(global); err != nil {
			return module.File.Errorf(module.Names[i].NamePos, "%v", err)
		}
	}
	return nil
}

func (l *loader) freeze(v value) error { return l.program.Statics.Freeze(v, &l.machine.Meter().Budget) }

// Global implements [machine.Loader].
func (l *loader) Global(from *compile.Module, file, name string) (value, error) {
	file, err := resolvePath(from.File.Name, file)
	if err != nil {
		return nil, err
	}
	module, err := l.module(file)
	if err != nil {
		return nil, err
	}
	var names []string
	for i, global := range module.Names {
		if global.Name == name && module.Globals[i] != nil {
			return module.Globals[i], nil
		}
		names = append(names, global.Name)
	}
	return nil, fmt.Errorf("%s does not define %s%s", file, name, hint.Suggest(name, names))
}

// resolvePath returns the name of the file that load(file) means in the file from.
func resolvePath(from, file string) (string, error) {
	if source.IsLibrary(file) {
		return file, nil
	}
	file = strings.ReplaceAll(file, `\`, "/")
	if path.IsAbs(file) || strings.Contains(file, ":") || source.IsLibrary(from) {
		return "", fmt.Errorf(
			"cannot load %s: give a path relative to this file, or @name for a built-in library",
			file,
		)
	}
	return FileName(path.Join(path.Dir(from), file)), nil
}

// FileName keeps the name of a user's file from being taken for a library's.
func FileName(name string) string {
	if source.IsLibrary(name) {
		return "./" + name
	}
	return name
}

// callback checks that v is a function of the given parameters, and keeps it.
func (l *loader) callback(v value, what string, parameters ...string) (*values.Function, error) {
	signature := strings.Join(parameters, ", ")
	fn, ok := v.(*values.Function)
	if !ok {
		return nil, fmt.Errorf("%s must be a function of (%s), not a value of type %s", what, signature, v.Type())
	}
	if !machine.Accepts(fn, len(parameters)) {
		return nil, fmt.Errorf("%s must be a function of (%s), but %s takes other arguments",
			what, signature, fn.Code.Name)
	}
	l.callbacks = append(l.callbacks, fn)
	return fn, nil
}

// finish checks the declarations against each other, and freezes what they hold.
func (l *loader) finish(main *compile.Module) error {
	if l.modelCall == nil {
		return main.File.Errorf(source.Start, "the file never calls model; add a line such as model(process)")
	}
	if err := l.checkElection(); err != nil {
		return err
	}
	if err := l.checkParams(); err != nil {
		return err
	}
	if err := l.freeze(l.callbacks); err != nil {
		return l.modelCall.Errorf("%v", err)
	}
	survey := newSurveyor(l.program.Code)
	l.readers = newReaders(&l.timeline)
	if err := l.finishRoles(survey); err != nil {
		return err
	}
	if err := l.finishClaims(survey); err != nil {
		return err
	}
	return l.checkUpdates()
}
