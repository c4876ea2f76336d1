// The words and numbers of Leela Zero's and KataGo's files. Every number that it returns is finite.
// Errors give the cause alone; the caller knows the place.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "net/formats/byte_stream.h"

namespace kiai::net {

class WordReader {
 public:
  // Three times the weights of a 3x3 layer of 1,024 channels.
  static constexpr std::size_t kMaxArray = 1 << 25;

  explicit WordReader(ByteStream& stream) : stream_(stream) {}

  // With `?` for any byte that is not printable ASCII.
  std::string word();
  // `meaning` names it in an error: "the version".
  int integer(std::string_view meaning, int min, int max);
  float number();

  // These replace `values`. An array is `count` words, or @BIN@ and as many raw floats.
  void read_array(std::size_t count, std::vector<float>& values);
  // Skips blank lines.
  void read_line(std::vector<float>& values);

  // Whether only white space is left. If so it reads to the end, where gzip has its checksum.
  bool is_at_end() { return skip_space().empty(); }
  // Throws unless it is.
  void finish();

  // Of the last word read; meaningless after raw floats.
  std::int64_t line() const { return line_; }
  std::uint64_t position() const { return stream_.position(); }

 private:
  // Returns the bytes ahead, which hold a whole word unless they are empty.
  std::string_view skip_space();
  std::string_view raw_word();
  bool at_line_end();

  ByteStream& stream_;
  std::int64_t line_ = 1;
};

}  // namespace kiai::net
