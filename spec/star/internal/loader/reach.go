package loader

import (
	"go.starlark.net/starlark"

	"mcheck/spec/star/internal/compile"
	"mcheck/spec/star/internal/machine"
	"mcheck/spec/star/internal/values"
)

// A variable is a global or a captured variable: the place that holds its value.
type variable = *value

// A capture is a function's use of a variable that is not its own.
type capture struct {
	by       *values.Function
	variable variable
	name     string
}

// A reach is all that a call of some functions could come to. It errs on the
// side of too much: every function that is mentioned is taken to be called.
type reach struct {
	codes      []*compile.Code // but for those that are nested in them
	captures   []capture
	defaults   []capture // the default values of parameters, and other values that are given once
	builtins   map[string]bool
	attributes map[string]bool // those that are read
}

// A surveyor finds reaches, once loading has ended and every value is frozen.
type surveyor struct {
	program *compile.Program
	// callables remembers what each variable holds, since a large table may be
	// reached from every property.
	callables map[variable]tuple
	mentions  map[*compile.Code]*mentions
}

// mentions are the names in a code, and in the codes that are nested in it.
type mentions struct {
	globals    []int
	builtins   []string
	attributes []string
}

func newSurveyor(program *compile.Program) *surveyor {
	return &surveyor{program: program, callables: map[variable]tuple{}, mentions: map[*compile.Code]*mentions{}}
}

// reach starts from all the functions that root holds.
func (s *surveyor) reach(root value) reach {
	found := reach{builtins: map[string]bool{}, attributes: map[string]bool{}}
	seen := map[value]bool{}
	followed := map[variable]bool{}
	for pending := callablesIn(root); len(pending) > 0; pending = pending[1:] {
		if builtin, ok := pending[0].(*machine.Builtin); ok {
			found.builtins[builtin.Name()] = true
			continue
		}
		fn := pending[0].(*values.Function)
		if seen[fn] {
			continue
		}
		seen[fn] = true
		found.codes = append(found.codes, fn.Code)
		found.add(s.mentionsIn(fn.Code))
		pending = append(pending, callablesIn(fn.Defaults)...)
		found.defaults = append(found.defaults, defaultsOf(fn)...)
		for _, c := range s.capturesOf(fn) {
			found.captures = append(found.captures, c)
			if !followed[c.variable] {
				followed[c.variable] = true
				pending = append(pending, s.callablesAt(c.variable)...)
			}
		}
	}
	return found
}

func (r *reach) add(m *mentions) {
	for _, name := range m.builtins {
		r.builtins[name] = true
	}
	for _, name := range m.attributes {
		r.attributes[name] = true
	}
}

func (s *surveyor) callablesAt(v variable) tuple {
	callables, known := s.callables[v]
	if !known {
		callables = callablesIn(*v)
		s.callables[v] = callables
	}
	return callables
}

func callablesIn(v value) tuple {
	callables, _ := contentsOf(v)
	return callables
}

// contentsOf lists the functions and built-ins that v holds, and the values that hold others, outside those functions.
func contentsOf(v value) (callables, containers tuple) {
	seen := map[value]bool{}
	for pending := (tuple{v}); len(pending) > 0; pending = pending[1:] {
		switch v := pending[0].(type) {
		case *values.Function, *machine.Builtin:
			callables = append(callables, v)
		case tuple:
			pending = append(pending, v...)
		case *starlark.List, *starlark.Dict, *starlark.Set, *values.Struct, *values.BoundMethod:
			if !seen[v] {
				seen[v] = true
				containers = append(containers, v)
				pending = append(pending, values.Parts(v)...)
			}
		}
	}
	return callables, containers
}

// capturesOf lists the variables that fn, or a function that it makes, may read.
func (s *surveyor) capturesOf(fn *values.Function) []capture {
	var captures []capture
	for i, cell := range fn.Cells {
		name := fn.Code.Variables[fn.Code.FirstCapture()+i]
		captures = append(captures, capture{by: fn, variable: &cell.(*values.Cell).Content, name: name})
	}
	module := fn.Code.Module
	for _, global := range s.mentionsIn(fn.Code).globals {
		captures = append(captures, capture{by: fn, variable: &module.Globals[global], name: module.Names[global].Name})
	}
	return captures
}

func defaultsOf(fn *values.Function) []capture {
	var defaults []capture
	for i, parameter := range fn.Code.Optional {
		defaults = append(defaults, capture{by: fn, variable: &fn.Defaults[i], name: fn.Code.Variables[parameter]})
	}
	return defaults
}

func (s *surveyor) mentionsIn(code *compile.Code) *mentions {
	if known := s.mentions[code]; known != nil {
		return known
	}
	found := new(mentions)
	for pending := []*compile.Code{code}; len(pending) > 0; pending = pending[1:] {
		for _, in := range pending[0].Instructions {
			switch in.Op {
			case compile.OpFunction:
				pending = append(pending, s.program.Codes[in.Arg])
			case compile.OpGetGlobal:
				found.globals = append(found.globals, int(in.Arg))
			case compile.OpField:
				found.attributes = append(found.attributes, s.program.Attributes[in.Arg])
			case compile.OpConstant:
				if builtin, ok := pending[0].Constants[in.Arg].(*machine.Builtin); ok {
					found.builtins = append(found.builtins, builtin.Name())
				}
			}
		}
	}
	s.mentions[code] = found
	return found
}
