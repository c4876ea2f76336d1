// Reads KataGo's config files and its -override-config. Whatever is added later wins. Case does not
// matter in a key.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/io/files.h"
#include "base/options/options.h"
#include "base/text/text.h"

namespace kiai::protocol {

// Mistakes throw UsageError, with the file and the line.
class KataGoConfig {
 public:
  static constexpr std::size_t kMaxFiles = 64;
  static constexpr std::size_t kMaxKeys = 4096;

  struct Entry {
    std::string key;
    std::string value;
    std::string place;
    std::string lower_key = to_lower(key);

    [[noreturn]] void fail(std::string_view cause) const;
  };

  // Lines of `key = value` or `@include FILE`, with comments after `#`.
  void add_file(const Path& path);

  // `key=value,key=value`. An empty value takes the key away.
  void add_overrides(std::string_view text);

  // Null if the key is not given.
  const Entry* find(std::string_view key) const;
  bool has_file() const { return files_read_ > 0; }
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  void add_line(std::string_view line, const Path& file, const std::string& place,
                Settings& file_values);
  // `beside` has the keys, in lower case, of the same file or override. A ruleset replaces the
  // keys for single rules that came from elsewhere.
  void add(Entry entry, const Settings& beside);

  std::vector<Entry> entries_;  // Each key once.
  std::vector<Path> open_files_;
  std::size_t files_read_ = 0;
};

}  // namespace kiai::protocol
