// The summary of each game in a folder. The games' files are the truth: an entry counts only while
// its file's size and time are those that it was made from. So its own file is a mere cache.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/io/files.h"
#include "library/progress/summary.h"

namespace kiai::library {

struct FileState {
  std::int64_t ticks = 0;  // When it was last written.
  std::uintmax_t bytes = 0;

  bool operator==(const FileState&) const = default;
};

// Empty unless it is a plain file. A link is not followed.
std::optional<FileState> state_of_file(const Path& path);
// Whether a game's file may have this name, which then leads nowhere else.
bool is_game_name(const std::string& name);

class Index {
 public:
  explicit Index(Path folder);

  // Forgets the games that are gone or have changed, and returns those that have no entry.
  std::vector<std::string> scan();
  // `hash` is the file's content_hash.
  void put(const std::string& id, FileState state, std::string hash, GameSummary summary);
  void erase(const std::string& id);

  // They last until the next change.
  std::vector<const ListedGame*> games() const;
  // The game that had this content_hash when it arrived, or has it now. Null if there is none.
  const std::string* find_content(const std::string& hash) const;

  bool is_saved() const { return is_saved_; }
  void save();

 private:
  struct Entry {
    FileState state;
    ListedGame game;
    std::string hash;
  };

  void load();

  const Path folder_;
  std::map<std::string, Entry> entries_;
  std::set<std::pair<std::string, std::string>> hashes_with_ids_;
  bool is_saved_ = true;
};

}  // namespace kiai::library
