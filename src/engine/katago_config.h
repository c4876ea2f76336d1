// KataGo's config files and its -override-config. Whatever is added later wins.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/options.h"

namespace kiai {

// Mistakes throw UsageError, with the file and the line.
class KataGoConfig {
 public:
  static constexpr std::size_t kMaxFiles = 64;
  static constexpr std::size_t kMaxKeys = 4096;

  // Lines of `key = value` or `@include FILE`, with comments after `#`.
  void add_file(const Path& path);

  // `key=value,key=value`. An empty value takes the key away.
  void add_overrides(std::string_view text);

  // Returns the keys that mean nothing to `options`.
  std::vector<std::string> apply(const Options& options) const;

 private:
  struct Entry {
    std::string key;
    std::string value;
    std::string place;
  };

  void add_line(std::string_view line, const Path& file, const std::string& place,
                Settings& file_values);
  void add(Entry entry);

  std::vector<Entry> entries_;  // Each key once.
  std::vector<Path> open_files_;
  std::size_t files_read_ = 0;
};

}  // namespace kiai
