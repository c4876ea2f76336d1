// A match's results on disk, so that it can go on after any stop. The file has a line of JSON with
// the match's terms, then one for each game.
#pragma once

#include "base/io/files.h"
#include "base/options/options.h"
#include "match/file_digests.h"
#include "match/match.h"

namespace kiai::match {

class MatchFile {
 public:
  // Creates the file if it is missing, and holds it against other processes. Throws if it is
  // anything but a match's results.
  explicit MatchFile(Path path);

  // Empty for a new file.
  const Settings& terms() const { return terms_; }

  // Returns the games so far, which were played with `config`'s board and rules. Throws, and
  // changes nothing, if the file has other terms or one of `files` has changed.
  std::vector<MatchGame> resume(Settings terms, const MatchConfig& config,
                                const FileDigests& files = {});

  // On return the game is on the disk.
  void add(const MatchGame& game);

 private:
  void require_terms(const Settings& terms) const;
  void append(const std::string& line);

  Path path_;
  Descriptor lock_;
  Settings terms_;
  std::string text_;      // Until `resume`.
  std::size_t size_ = 0;  // Of the whole lines, without the last one's end.
};

}  // namespace kiai::match
