// Where reviews are stored. Each file is stamped with a key, for its game and settings, and with a
// checksum. So a later run knows which games are done, and it replaces nothing that differs from
// what it would write: no game, no other review, and no review that someone has edited.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "base/io/files.h"

namespace kiai::review {

// `json` is empty where it is not wanted.
struct ReviewTexts {
  std::string sgf;
  std::string html;
  std::string json;
};

struct ReviewPlace {
  Path stem;
  std::string key;
  bool is_done = false;  // An earlier run left all the files.

  // "games/club.kiai.html" for "html".
  Path file(std::string_view form) const;
  std::string read(std::string_view form) const;
};

class ReviewFiles {
 public:
  explicit ReviewFiles(bool wants_json) : wants_json_(wants_json) {}

  // Where an earlier run put this review, or else the first free one of `stem`, `stem-2` and so on.
  // No place is given twice. `inputs` holds all that decides the review.
  ReviewPlace reserve(const Path& stem, std::string_view inputs);

  // Moves `place` if someone else has written there meanwhile.
  void write(ReviewPlace& place, const ReviewTexts& texts);

 private:
  // The stems NAME, NAME-2 and so on.
  struct Series {
    std::multimap<std::string, std::string> stems_by_key;
    int last_number = 0;
  };

  // Names are in lower case, because some file systems ignore case.
  struct Folder {
    std::multimap<std::string, std::string> stored;  // To each stem as it is spelt.
    std::set<std::string> reserved;
    std::map<std::string, Series> series;
  };

  Folder& folder_of(const Path& stem);
  static Series& series_of(Folder& folder, const Path& stem);
  ReviewPlace reserve_for_key(const Path& stem, const std::string& key);

  bool wants_json_;
  std::map<Path, Folder> folders_;
};

// Writes a player's report as index.html in `folder`, and returns that file. It replaces only an
// unedited report on the same player, and otherwise takes index-2.html and so on.
Path write_player_page(const Path& folder, std::string_view player, const std::string& html);

}  // namespace kiai::review
