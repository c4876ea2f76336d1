// Reads a file or a string front to back through a small window, so that a large net is never held
// twice.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/io/files.h"

namespace kiai::net {

// Fills the front of a buffer and returns how much of it. Zero means the end.
using ByteSource = std::function<std::size_t(std::span<char>)>;

class ByteStream {
 public:
  static constexpr std::size_t kWindow = 1 << 16;

  // Throws once the source has given more than `max_bytes`.
  ByteStream(ByteSource source, std::uint64_t max_bytes);
  // `file` may be a pipe, and outlives the stream. One that is too long is refused at once.
  ByteStream(const Descriptor& file, std::uint64_t max_bytes);
  // `bytes` outlive the stream.
  explicit ByteStream(std::string_view bytes) : ahead_(bytes), fetched_(bytes.size()) {}
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;

  // The next bytes: at least `count` <= kWindow of them, or all that are left. Valid until the
  // next peek.
  std::string_view peek(std::size_t count = 1) {
    if (ahead_.size() < count && source_) refill(count);
    return ahead_;
  }
  // Of those just peeked at.
  void skip(std::size_t count) { ahead_.remove_prefix(count); }
  std::uint64_t position() const { return fetched_ - ahead_.size(); }

  // Replaces `values`, or throws if the stream is cut off. A `count` that the data does not bear
  // out takes little memory.
  template <class T>
  void read(std::size_t count, std::vector<T>& values) {
    values.clear();
    values.reserve(std::min(count, kTrustedBytes / sizeof(T)));
    while (values.size() < count) {
      const std::string_view bytes = peek(sizeof(T));
      const std::size_t taken = std::min(count - values.size(), bytes.size() / sizeof(T));
      if (taken == 0) throw Error("it is cut off");
      values.resize(values.size() + taken);
      std::memcpy(&values[values.size() - taken], bytes.data(), taken * sizeof(T));
      skip(taken * sizeof(T));
    }
  }

 private:
  static constexpr std::size_t kTrustedBytes = 16 << 20;

  void refill(std::size_t count);

  ByteSource source_;  // Empty once it has ended.
  std::uint64_t max_bytes_ = 0;
  std::vector<char> window_;
  std::string_view ahead_;
  std::uint64_t fetched_ = 0;
};

bool is_gzip(ByteStream& stream);
// What `packed` inflates to. The source throws at damage, and if it gives more than 16 MiB plus 100
// times what it has read.
ByteSource gzip_source(ByteStream& packed);

}  // namespace kiai::net
