package disk

// A store is a folder with one small file, the checkpoint, and the Badger
// database of the search in progress. The checkpoint says how many blobs of the
// database count. It is replaced atomically, after those blobs and their names
// are on disk, so a kill or a power cut at any moment leaves a whole checkpoint.
// Each search gets a new database. The old one goes only after the folder has
// been synced with a checkpoint that no longer refers to it.

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/gofrs/flock"
)

// Format is the version of the store's layout and of the meaning of its contents.
// Earlier formats have the same layout, so they open too.
// Format 3 differs from 2 only in its number, which tells that the built-in models are today's.
const Format = 3

const (
	checkpointFile = "mcheck-checkpoint"
	pendingFile    = checkpointFile + ".new"
	lockFile       = "mcheck-lock"
	searchPrefix   = "mcheck-search-"
	header         = "mcheck store, format %d\n"
	fields         = "digest %s\nsearch %d\n"
	sumLine        = "sum %016x\n"
)

var ownFolder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(` + searchPrefix + `|` + scratchPrefix + `)\d+$`)
})

// A Store is an open, locked store.
type Store struct {
	// Record is the content of the checkpoint that was found. It is empty in a new store.
	Record []byte
	// Format is the one that Record was written in.
	Format int
	// Blobs is the database of the search in progress.
	Blobs *Blobs

	folder string
	digest string
	lock   *flock.Flock
	// search numbers the database of Blobs, and committed the one that the checkpoint names.
	search, committed int
}

// OpenStore opens or creates a store. digest identifies the check in the current format.
// A store with another digest is refused, unless accepts is true of that and its format.
func OpenStore(folder, digest string, accepts func(format int, digest string) bool) (*Store, error) {
	s := &Store{
		Format: Format,
		folder: folder,
		digest: digest,
		lock:   flock.New(filepath.Join(folder, lockFile)),
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, fmt.Errorf("cannot use %s as a store: %w", folder, err)
	}
	if err := s.refuseOtherFolder(); err != nil {
		return nil, err
	}
	locked, err := s.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the store %s: %w", folder, err)
	}
	if !locked {
		return nil, fmt.Errorf("the store %s is in use by another check", folder)
	}
	if err := s.load(accepts); err != nil {
		return nil, errors.Join(err, s.lock.Unlock())
	}
	return s, nil
}

// load reads the checkpoint, or writes the first.
func (s *Store) load(accepts func(format int, digest string) bool) error {
	content, err := os.ReadFile(filepath.Join(s.folder, checkpointFile))
	if errors.Is(err, fs.ErrNotExist) {
		s.Blobs = s.newBlobs()
		return s.Commit(nil)
	}
	if err != nil {
		return err
	}
	found, err := s.parse(content)
	if err != nil {
		return err
	}
	if found != s.digest && !accepts(s.Format, found) {
		return s.ofAnotherCheck()
	}
	s.committed = s.search
	s.Blobs = s.newBlobs()
	return s.removeLeftovers()
}

// ErrEarlierCheck is the refusal of a store that has an earlier format. It is left as it was.
var ErrEarlierCheck = errors.New("the store was made by an earlier mcheck for another check")

func (s *Store) ofAnotherCheck() error {
	if s.Format < Format {
		return ErrEarlierCheck
	}
	return fmt.Errorf("the store %s was made for another model, instance or set of options, and is left as it was; "+
		"any edit of the model's code counts, so repeat the same check, or name a new folder", s.folder)
}

func (s *Store) refuseOtherFolder() error {
	if _, err := os.Stat(filepath.Join(s.folder, checkpointFile)); err == nil {
		return nil
	}
	entries, err := os.ReadDir(s.folder)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case ownFolder().MatchString(name):
			return fmt.Errorf("the store %s is %w: its checkpoint is missing", s.folder, ErrDamaged)
		case name != lockFile && name != pendingFile && name != "lost+found":
			return fmt.Errorf(
				"%s is not a store: it holds other files, such as %s; name a new or empty folder",
				s.folder,
				name,
			)
		}
	}
	return err
}

// parse takes the fields of a checkpoint, and returns its digest.
func (s *Store) parse(content []byte) (digest string, err error) {
	damaged := fmt.Errorf("the store %s is %w: its checkpoint fails its checksum", s.folder, ErrDamaged)
	reader := bytes.NewBuffer(content)
	if _, err := fmt.Fscanf(reader, header, &s.Format); err != nil || s.Format < 1 {
		return "", damaged
	}
	if s.Format > Format {
		return "", fmt.Errorf("the store %s has format %d, and this mcheck reads formats up to %d; use a newer mcheck",
			s.folder, s.Format, Format)
	}
	_, err = fmt.Fscanf(reader, fields, &digest, &s.search)
	sumSize := len(fmt.Sprintf(sumLine, 0))
	if err != nil || reader.Len() < sumSize {
		return "", damaged
	}
	s.Record = reader.Next(reader.Len() - sumSize)
	if reader.String() != fmt.Sprintf(sumLine, xxhash.Sum64(content[:len(content)-sumSize])) {
		return "", damaged
	}
	return digest, nil
}

func (s *Store) searchFolder(number int) string {
	return filepath.Join(s.folder, searchPrefix+strconv.Itoa(number))
}

func (s *Store) newBlobs() *Blobs {
	path := s.searchFolder(s.search)
	return &Blobs{durable: true, folder: func() (string, error) { return path, nil }}
}

// NewSearch replaces Blobs with an empty database. The old one stays on disk
// until the next commit, since the checkpoint refers to it.
func (s *Store) NewSearch() error {
	err := s.Blobs.Close()
	s.search++
	s.Blobs = s.newBlobs()
	return err
}

// Commit replaces the checkpoint. The record may refer to all that Blobs holds.
func (s *Store) Commit(record []byte) error {
	content := append(fmt.Appendf(nil, header+fields, Format, s.digest, s.search), record...)
	content = fmt.Appendf(content, sumLine, xxhash.Sum64(content))
	if err := s.Blobs.sync(); err != nil {
		return err
	}
	if err := s.replaceCheckpoint(content); err != nil {
		return err
	}
	for ; s.committed < s.search; s.committed++ {
		if err := os.RemoveAll(s.searchFolder(s.committed)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) replaceCheckpoint(content []byte) error {
	if err := needSpace(s.folder, int64(len(content))); err != nil {
		return err
	}
	pending := filepath.Join(s.folder, pendingFile)
	file, err := os.Create(pending)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	err = errors.Join(err, file.Sync(), file.Close())
	if err != nil {
		return err
	}
	if err := os.Rename(pending, filepath.Join(s.folder, checkpointFile)); err != nil {
		return err
	}
	return syncFolder(s.folder)
}

// removeLeftovers removes the databases and spills of a check that was killed.
func (s *Store) removeLeftovers() error {
	entries, err := os.ReadDir(s.folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(s.folder, entry.Name())
		if !ownFolder().MatchString(entry.Name()) || path == s.searchFolder(s.search) {
			continue
		}
		// The kill may have come between the renaming of the checkpoint and its sync.
		if err := syncFolder(s.folder); err != nil {
			return err
		}
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	return nil
}

// Close releases the store.
func (s *Store) Close() error { return errors.Join(s.Blobs.Close(), s.lock.Unlock()) }
