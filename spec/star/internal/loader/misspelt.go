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
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"mcheck/internal/text/hint"
	"mcheck/spec"
	"mcheck/spec/star/internal/compile"
	"mcheck/spec/star/internal/source"
)

// These bound the work, since each suspect is compared with every word of the source. A longer string is no word.
const (
	mostComparisons = 100_000
	longestWord     = 32
)

// placeholder matches where a format takes a value.
var placeholder = regexp.MustCompile(`%[a-z]|\{\w*\}`)

// misspellings returns [spec.Model.Misspellings].
func (l *loader) misspellings() []spec.Misspelling {
	written, implied := l.writtenStrings()
	candidates := slices.DeleteFunc(slices.Sorted(maps.Keys(written)), func(word string) bool {
		return len(word) > longestWord || l.mayHaveVariants(word)
	})
	maps.Copy(implied, written)
	warned := map[string]bool{}
	var suspects []spec.Misspelling
	for _, code := range l.checkedCodes() {
		file := code.Module.File
		for _, literal := range testedStrings(code.Syntax.Body, comesFromOutside) {
			word := literal.Value.(string)
			if len(word) > longestWord || warned[word] || mayBeMade(word, implied) {
				continue
			}
			if !source.IsLibrary(file.Name) && !excuse.MatchString(file.Line(literal.TokenPos.Line)) {
				suspects = append(suspects, spec.Misspelling{Position: file.Position(literal.TokenPos), Word: word})
				warned[word] = true
			}
		}
	}
	suspects = suspects[:min(len(suspects), mostComparisons/max(1, len(candidates)))]
	for i := range suspects {
		suspects[i].Meant = hint.Nearest(suspects[i].Word, candidates)
	}
	return slices.DeleteFunc(suspects, func(s spec.Misspelling) bool { return s.Meant == "" })
}

// mayBeMade reports whether a word is one of some parts, or one with a number, or two of them joined.
func mayBeMade(word string, parts map[string]bool) bool {
	for cut := range len(word) {
		if parts[word[:cut]] && parts[word[cut:]] {
			return true
		}
	}
	return parts[word] || parts[strings.TrimRight(word, "0123456789")]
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

// writtenStrings has those that some file spells out other than to test for them. It also returns
// those that the files imply; see [impliedBy].
func (l *loader) writtenStrings() (written, implied map[string]bool) {
	written, implied = map[string]bool{}, map[string]bool{}
	for _, module := range l.modules {
		body := module.TopLevel.Syntax.Body
		tested := map[*syntax.Literal]bool{}
		for _, literal := range testedStrings(body, func(syntax.Expr) bool { return false }) {
			tested[literal] = true
		}
		walkAll(body, func(node syntax.Node) {
			if literal, ok := node.(*syntax.Literal); ok && literal.Token == syntax.STRING && !tested[literal] {
				written[literal.Value.(string)] = true
			}
			for _, word := range impliedBy(node) {
				implied[word] = true
			}
		})
	}
	return written, implied
}

// impliedBy lists the strings that a piece of syntax may give without spelling them out.
func impliedBy(node syntax.Node) []string {
	switch n := node.(type) {
	case *syntax.Literal: // "%s-ok"
		if text, isString := textOf(n); isString && placeholder.MatchString(text) {
			return placeholder.Split(text, -1)
		}
	case *syntax.DotExpr: // "leader follower".split()
		if text, isString := textOf(n.X); isString && n.Name.Name == "split" {
			return strings.Fields(strings.ReplaceAll(text, ",", " "))
		}
	case *syntax.BinaryExpr: // dict(vote = 1)
		if name, isName := n.X.(*syntax.Ident); isName && n.Op == syntax.EQ {
			return []string{name.Name}
		}
	}
	return nil
}

func textOf(expr syntax.Expr) (text string, isString bool) {
	if literal, ok := expr.(*syntax.Literal); ok && literal.Token == syntax.STRING {
		return literal.Value.(string), true
	}
	return "", false
}

// argumentOf returns the argument in a call of a function with one, or nil.
func argumentOf(expr syntax.Expr, function string) syntax.Expr {
	if call, ok := source.Unparenthesized(expr).(*syntax.CallExpr); ok && len(call.Args) == 1 {
		if name, isName := call.Fn.(*syntax.Ident); isName && name.Name == function {
			return call.Args[0]
		}
	}
	return nil
}

// comesFromOutside reports whether an operand's strings need not be in the source: it is a type, or a
// global, which may be a parameter.
func comesFromOutside(operand syntax.Expr) bool {
	name, isName := source.Unparenthesized(operand).(*syntax.Ident)
	return isName && name.Binding.(*resolve.Binding).Scope == resolve.Global || argumentOf(operand, "type") != nil
}

// testedStrings lists the strings that are compared for equality or membership, also as parts of a
// tuple, a list or a set. It passes over a test that has an operand to skip.
func testedStrings(body []syntax.Stmt, skip func(operand syntax.Expr) bool) (tested []*syntax.Literal) {
	var add func(operand syntax.Expr)
	add = func(operand syntax.Expr) {
		if literal, ok := source.Unparenthesized(operand).(*syntax.Literal); ok && literal.Token == syntax.STRING {
			tested = append(tested, literal)
		}
		elements, _ := source.Elements(cmp.Or(argumentOf(operand, "set"), operand))
		for _, element := range elements {
			add(element)
		}
	}
	walkAll(body, func(node syntax.Node) {
		test, ok := node.(*syntax.BinaryExpr)
		compares := ok && slices.Contains([]syntax.Token{syntax.EQL, syntax.NEQ, syntax.IN, syntax.NOT_IN}, test.Op)
		if compares && !skip(test.X) && !skip(test.Y) {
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
