package loader

// A test for a misspelt string is never true, so a property that has one may hold for no reason:
//
//	me.role = "leader"
//	always("one-leader", lambda nodes: len([n for n in nodes if n.role == "leadr"]) <= 1)
//
// A string is suspect if the source only ever tests for it, and elsewhere spells out one that is much like it.
// It may yet be computed, so this costs a warning, and never a verdict.

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"mcheck/internal/text/hint"
	"mcheck/spec"
	"mcheck/spec/star/internal/compile"
	"mcheck/spec/star/internal/source"
)

// mostSuspects bounds the work, since each is compared with every string of the source.
const mostSuspects = 100

// misspellings returns [spec.Model.Misspellings].
func (l *loader) misspellings() []spec.Misspelling {
	written := l.writtenStrings()
	candidates := slices.DeleteFunc(slices.Sorted(maps.Keys(written)), l.mayHaveVariants)
	var suspects []spec.Misspelling
	for _, code := range l.checkedCodes() {
		file := code.Module.File
		for _, literal := range testedStrings(code.Syntax.Body) {
			word := literal.Value.(string)
			mayBeMade := written[word] || written[strings.TrimRight(word, "0123456789")]
			if !mayBeMade && !source.IsLibrary(file.Name) && !excuse.MatchString(file.Line(literal.TokenPos.Line)) {
				suspects = append(suspects, spec.Misspelling{Position: file.Position(literal.TokenPos), Word: word})
				written[word] = true // One warning of it is enough.
			}
		}
	}
	suspects = suspects[:min(len(suspects), mostSuspects)]
	for i := range suspects {
		suspects[i].Meant = hint.Nearest(suspects[i].Word, candidates)
	}
	return slices.DeleteFunc(suspects, func(s spec.Misspelling) bool { return s.Meant == "" })
}

// checkedCodes lists the code of the processes and properties, in the order of the source.
func (l *loader) checkedCodes() []*compile.Code {
	roots := l.processValues()
	for _, c := range l.claims {
		for _, predicate := range c.predicates {
			roots = append(roots, predicate)
		}
		if c.monitor != nil {
			roots = append(roots, c.monitor.step)
		}
	}
	codes := newSurveyor(l.program.Code).reach(roots).codes
	slices.SortFunc(codes, func(a, b *compile.Code) int { return cmp.Compare(a.Index, b.Index) })
	return slices.Compact(codes)
}

// mayHaveVariants reports whether strings much like a word are to be expected: it is a format, or
// the default of a parameter.
func (l *loader) mayHaveVariants(word string) bool {
	for _, fallback := range l.defaults {
		if fallback == starlark.String(word) {
			return true
		}
	}
	return strings.ContainsAny(word, "%{")
}

// writtenStrings has those that some file spells out other than to test for them.
func (l *loader) writtenStrings() map[string]bool {
	written := map[string]bool{}
	for _, module := range l.modules {
		body := module.TopLevel.Syntax.Body
		tested := map[*syntax.Literal]bool{}
		for _, literal := range testedStrings(body) {
			tested[literal] = true
		}
		walkAll(body, func(node syntax.Node) {
			if literal, ok := node.(*syntax.Literal); ok && literal.Token == syntax.STRING && !tested[literal] {
				written[literal.Value.(string)] = true
			}
		})
	}
	return written
}

// testedStrings lists the strings that are compared for equality or membership, also as parts of a tuple or a list.
func testedStrings(body []syntax.Stmt) (tested []*syntax.Literal) {
	var add func(operand syntax.Expr)
	add = func(operand syntax.Expr) {
		if literal, ok := source.Unparenthesized(operand).(*syntax.Literal); ok && literal.Token == syntax.STRING {
			tested = append(tested, literal)
		}
		elements, _ := source.Elements(operand)
		for _, element := range elements {
			add(element)
		}
	}
	walkAll(body, func(node syntax.Node) {
		test, ok := node.(*syntax.BinaryExpr)
		if ok && slices.Contains([]syntax.Token{syntax.EQL, syntax.NEQ, syntax.IN, syntax.NOT_IN}, test.Op) {
			add(test.X)
			add(test.Y)
		}
	})
	return tested
}

func walkAll(body []syntax.Stmt, visit func(syntax.Node)) {
	for _, stmt := range body {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			visit(node)
			return true
		})
	}
}
