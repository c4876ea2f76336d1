// A folder of games, one SGF file each, that other programs may read and change too. A game's id is
// the name of its file, and no id leads out of the folder. Each change is on the disk when its call
// returns. One thread uses a Library, and several processes may share a folder.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "base/stopwatch.h"
#include "library/game/edits.h"
#include "library/store/index.h"

namespace kiai::library {

using GameHandle = std::shared_ptr<const SavedGame>;

struct Addition {
  std::string id;
  bool is_new = true;  // Otherwise the library had that game already.
};

// What came of a file's games.
struct AddedFile {
  std::vector<Addition> games;
  std::vector<std::string> failures;  // A sentence for each game that cannot be read.
  std::optional<int> next;            // Where to go on, if the time ran out.
};

class Library {
 public:
  // The folder is made when the first game arrives, for its owner alone to read.
  explicit Library(Path folder) : folder_(std::move(folder)) {}

  const Path& folder() const { return folder_; }

  // Reads new and changed files for about `patience`. Returns how many are still unread.
  int refresh(Seconds patience);
  // As of the last refresh, with this object's changes since. They last until its next call.
  std::vector<const ListedGame*> games() { return index().games(); }
  // Spares the next start from reading every game. It does nothing if nothing has changed.
  void save_index();

  // These four throw UsageError if there is no such game.
  GameHandle open(const std::string& id);
  std::string bytes_of(const std::string& id) const;
  // If `change` throws, or leaves a record that cannot be read, the file stays as it was.
  GameHandle change(const std::string& id, const std::function<void(Edit&)>& change);
  // Reads the game's original again. Returns its id, or that of a new game if more than its texts
  // come out differently.
  std::string change_encoding(const std::string& id, std::string_view encoding);

  std::string create(go::SgfTree tree);
  // Adds the games of any file that go::RecordFile reads, from number `first` on. Throws UsageError
  // if it holds none.
  AddedFile add(std::string_view bytes, std::string_view encoding, int first, Seconds patience);

  void remove(const std::string& id);
  void restore(const std::string& id);
  // As it is now, under a name of its own.
  void copy_to_trash(const std::string& id);
  // Deletes for good what has been in the trash for that long.
  void empty_trash(std::chrono::days age = std::chrono::days(30));

 private:
  struct Loaded {
    std::string id;
    FileState state;
    std::string bytes;
    GameHandle game;
  };

  Index& index();
  Path file_of(const std::string& id) const;
  Path inner_folder(const char* name) const;
  Descriptor lock() const;
  const Loaded& load(const std::string& id, bool trusts_time);
  const Loaded& remember(Loaded loaded);
  GameHandle write(const std::string& id, std::string text);
  Addition add_tree(go::SgfTree tree, bool may_repeat);
  void keep_original(std::string_view bytes, const std::string& hash) const;

  const Path folder_;
  std::optional<Index> index_;  // Read at its first use, so that a start does not wait for it.
  std::optional<Stopwatch> since_refresh_;  // Of the last that left nothing unread.
  std::deque<Loaded> loaded_;               // The last used first.
};

}  // namespace kiai::library
