package run

import (
	"context"
	"time"

	"mcheck/internal/governor"
)

// TrimmingGrace is how long a counterexample is still trimmed once its search has been cancelled.
const TrimmingGrace = 500 * time.Millisecond

// Outlast returns a context that ends some time after ctx does, with the same cause. It bounds
// the work of finishing a result, once the search for one has been cancelled. It ends sooner at the
// [governor.Ceiling] of ctx.
func Outlast(ctx context.Context, by time.Duration) (later context.Context, release func()) {
	later, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(by, func() { cancel(context.Cause(ctx)) }) })
	ceiling := governor.Ceiling(ctx)
	stopAtCeiling := context.AfterFunc(ceiling, func() { cancel(context.Cause(ceiling)) })
	return later, func() {
		stop()
		stopAtCeiling()
		cancel(nil)
	}
}

type finishingKey struct{}

// WithGrace returns a context whose [Finishing] ends some time after it does.
func WithGrace(ctx context.Context, grace time.Duration) (_ context.Context, release func()) {
	finishing, release := Outlast(ctx, grace)
	return context.WithValue(ctx, finishingKey{}, finishing), release
}

// Finishing returns the context in which to replay what was found before ctx ended.
// It never ends, unless ctx comes from [WithGrace].
func Finishing(ctx context.Context) context.Context {
	if finishing, has := ctx.Value(finishingKey{}).(context.Context); has {
		return finishing
	}
	return context.WithoutCancel(ctx)
}
