// The visit log: how the root's visits stood at moments of each search.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/files.h"

namespace kiai::search {

struct RootSample {
  struct Entry {
    std::string move;
    std::int64_t visits = 0;
    float win_rate = 0;

    bool operator==(const Entry&) const = default;
  };

  std::int64_t playouts = 0;  // Since the search started.
  double seconds = 0;
  std::vector<Entry> moves;  // Best first. Visits kept from earlier searches count.

  std::int64_t visits() const;
  bool operator==(const RootSample&) const = default;
};

// The samples of one search, oldest first.
using SearchTrace = std::vector<RootSample>;

// Each search is appended in one write, so several engines may share a file.
class VisitLog {
 public:
  explicit VisitLog(Path path);

  // `title` is for people. A failed write is reported on stderr, as it should not cost a game.
  void add(std::string_view title, std::span<const RootSample> trace) const;

 private:
  Path path_;
  Descriptor file_;
};

// Throws with the line and the cause.
std::vector<SearchTrace> read_visit_log(const Path& path);

}  // namespace kiai::search
