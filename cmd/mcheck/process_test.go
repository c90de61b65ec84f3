//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// endless is a search that outgrows its memory at once and outlasts any test.
var endless = strings.Fields("check burns --ids 1,5,3,7,2,6,4 --delay 2 --no-reduce --safety --memory 4MiB --json")

// A process is a real mcheck with a temporary folder of its own.
type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
	temporary      string
}

func prepare(t *testing.T, args []string, more ...string) *process {
	p := &process{
		Cmd:       exec.CommandContext(t.Context(), "mcheck", slices.Concat(args, more)...),
		t:         t,
		temporary: t.TempDir(),
	}
	p.Env = append(os.Environ(), "TMPDIR="+p.temporary, "MCHECK_CHECKPOINT_INTERVAL=10ms")
	p.Stdout, p.Stderr = &p.stdout, &p.stderr
	return p
}

func start(t *testing.T, args []string, more ...string) *process {
	t.Helper()
	p := prepare(t, args, more...)
	must(t, p.Start())
	return p
}

// result waits for an exit with the given code, and returns the JSON result.
func (p *process) result(code int) (result map[string]any) {
	p.t.Helper()
	if got := exitCode(p.t, p.Wait()); got != code {
		p.t.Fatalf("exit code %d, want %d\n%s%s", got, code, &p.stdout, &p.stderr)
	}
	must(p.t, json.Unmarshal(p.stdout.Bytes(), &result))
	return result
}

// refuses waits for a one-line error that mentions something, and no verdict.
func (p *process) refuses(mention string) {
	p.t.Helper()
	code, message := exitCode(p.t, p.Wait()), p.stderr.String()
	if code != exitError || p.stdout.Len() > 0 || !strings.Contains(message, mention) ||
		strings.Contains(message, "goroutine") {
		p.t.Errorf("exit code %d, want an error that mentions %q\n%s%s", code, mention, &p.stdout, message)
	}
}

// files lists the regular files under a folder.
func files(folder string) (paths []string) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// awaitFiles returns once a process has opened a database in the folder.
func awaitFiles(t *testing.T, folder string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); len(files(folder)) < 3; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("nothing was written to %s", folder)
		}
	}
}

func (p *process) leftNothing() {
	p.t.Helper()
	if left, _ := os.ReadDir(p.temporary); len(left) > 0 {
		p.t.Errorf("temporary files are left: %v", left)
	}
}

func TestSignalsGiveAnIncompleteResultAndRemoveSpills(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			p := start(t, endless)
			awaitFiles(t, p.temporary)
			must(t, p.Process.Signal(signal))
			if result := p.result(exitIncomplete); result["verdict"] != "incomplete" || result["reason"] == nil {
				t.Errorf("the result is %v", result)
			}
			p.leftNothing()
		})
	}
}

func TestImpatienceLeavesNoSpills(t *testing.T) {
	t.Parallel()
	p := start(t, endless)
	awaitFiles(t, p.temporary)
	for range 20 {
		_ = p.Process.Signal(syscall.SIGINT) // it may be gone
		time.Sleep(time.Millisecond)
	}
	p.result(exitIncomplete)
	p.leftNothing()
}

func TestAClosedPipeEndsTheSearchAndLeavesNoSpills(t *testing.T) {
	t.Parallel()
	reader, writer, err := os.Pipe()
	must(t, err)
	defer writer.Close()
	p := prepare(t, endless)
	p.Stdout, p.Stderr = writer, writer
	must(t, p.Start())
	awaitFiles(t, p.temporary)
	reader.Close()
	if code := exitCode(t, p.Wait()); code == 0 {
		t.Error("the unfinished search exits 0")
	}
	p.leftNothing()
}

func TestAKilledSearchResumesToTheSameResult(t *testing.T) {
	for name, line := range map[string]string{
		"one arrangement": "check burns --ids 1,4,3,2 --delay 2 --no-reduce --json",
		"a sweep":         "check burns -n 4 --delay 1 --no-reduce --json",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			args := strings.Fields(line)
			want := start(t, args).result(0)
			began := time.Now()
			start(t, args, "--store", t.TempDir()).result(0)
			whole := time.Since(began)

			resumptions := 0
			for seed := uint64(0); seed < 3 || resumptions == 0 && seed < 10; seed++ {
				random, store := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
				// Each life is longer than the last, so the points run from
				// start-up to the end however busy the machine is.
				for life := whole / 20; ; life += time.Duration(random.Int64N(int64(whole / 8))) {
					p := start(t, args, "--store", store)
					kill := time.AfterFunc(life, func() { _ = p.Process.Kill() })
					code := exitCode(t, p.Wait())
					if kill.Stop(); code == -1 {
						continue
					}
					var got map[string]any
					_ = json.Unmarshal(p.stdout.Bytes(), &got)
					if got["resumed"] == true {
						resumptions++
					}
					if delete(got, "resumed"); code != 0 || !reflect.DeepEqual(got, want) {
						t.Fatalf("seed %d: exit code %d\ngot  %v\nwant %v\n%s", seed, code, got, want, &p.stderr)
					}
					break
				}
			}
			if resumptions == 0 {
				t.Error("no search went on from a checkpoint")
			}
		})
	}
}

func TestAnUnusableStoreGivesNoVerdict(t *testing.T) {
	t.Parallel()
	args := strings.Fields("check burns --ids 1,4,3,2 --delay 1 --no-reduce --json")
	begun := func(t *testing.T) string {
		store := t.TempDir()
		start(t, args, "--store", store, "--max-states", "5000").result(exitIncomplete)
		return store
	}

	t.Run("of another check", func(t *testing.T) {
		store := begun(t)
		start(t, args, "--store", store, "--delay", "2").refuses("another")
		start(t, args, "--store", store, "--ids", "1,2,3,4").refuses("another")
		start(t, slices.Replace(slices.Clone(args), 1, 2, "lelann"), "--store", store).refuses("the model's code")
		if result := start(t, args, "--store", store).result(0); result["resumed"] != true {
			t.Errorf("the refusals cost the checkpoint: %v", result)
		}
	})
	t.Run("in use", func(t *testing.T) {
		store := t.TempDir()
		first := start(t, endless, "--store", store)
		awaitFiles(t, store)
		start(t, endless, "--store", store, "--timeout", "10s").refuses("in use")
		must(t, first.Process.Signal(syscall.SIGINT))
		first.result(exitIncomplete)
	})
	t.Run("damaged", func(t *testing.T) {
		const pieces = 6
		whole := begun(t)
		for _, path := range files(whole) {
			if name := filepath.Base(
				path,
			); !strings.HasSuffix(name, ".sst") && !strings.HasSuffix(name, ".vlog") &&
				name != "mcheck-checkpoint" {
				continue
			}
			for piece := range pieces {
				data, err := os.ReadFile(path)
				must(t, err)
				for i := len(data) * piece / pieces; i < len(data)*(piece+1)/pieces; i++ {
					data[i] ^= 0x55
				}
				store := t.TempDir()
				must(t, os.CopyFS(store, os.DirFS(whole)))
				must(t, os.WriteFile(filepath.Join(store, strings.TrimPrefix(path, whole)), data, 0o666))
				t.Logf("piece %d of %s", piece, filepath.Base(path))
				start(t, args, "--store", store).refuses("damaged")
			}
		}
	})
	t.Run("of other files", func(t *testing.T) {
		thesis := filepath.Join(t.TempDir(), "thesis.tex")
		must(t, os.WriteFile(thesis, []byte("Chapter 1"), 0o666))
		start(t, args, "--store", filepath.Dir(thesis)).refuses("other files")
		start(t, args, "--store", thesis).refuses(thesis)
		if text, _ := os.ReadFile(thesis); string(text) != "Chapter 1" || len(files(filepath.Dir(thesis))) != 1 {
			t.Errorf("the folder now holds %v, and the file %q", files(filepath.Dir(thesis)), text)
		}
	})
}
