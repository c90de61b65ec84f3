package governor

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestTheGovernorEndsWorkThatKeepsTooMuch(t *testing.T) {
	before := debug.SetMemoryLimit(-1)
	governor := Govern(leastBudget)
	tooMuch := errors.New("too much")
	ctx, cancel := governor.Guard(t.Context(), tooMuch)
	defer cancel()

	const piece = 8 << 20
	for range 4 * leastBudget / piece {
		runtime.KeepAlive(make([]byte, piece))
	}
	time.Sleep(3 * lookInterval)
	if ctx.Err() != nil {
		t.Fatal("garbage counts against the budget")
	}

	kept := make([]byte, leastBudget+usedMargin+piece/2)
	runtime.GC()
	select {
	case <-ctx.Done():
	case <-time.After(time.Minute):
	}
	time.Sleep(3 * lookInterval)
	if Ceiling(ctx).Err() != nil {
		t.Error("there is no room to finish")
	}
	more := make([]byte, piece)
	runtime.GC()
	select {
	case <-Ceiling(ctx).Done():
	case <-time.After(time.Minute):
		t.Error("finishing may take any memory")
	}
	runtime.KeepAlive([][]byte{kept, more})
	if !errors.Is(context.Cause(ctx), tooMuch) {
		t.Errorf("the context's cause is %v", context.Cause(ctx))
	}
	governor.Stop()
	if after := debug.SetMemoryLimit(-1); after != before {
		t.Errorf("the collector's limit was %d and is now %d", before, after)
	}
}
