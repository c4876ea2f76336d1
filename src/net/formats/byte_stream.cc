#include "net/formats/byte_stream.h"

#include <fmt/format.h>
#include <zlib.h>

#include <memory>
#include <new>
#include <utility>

namespace kiai::net {
namespace {

class Inflater {
 public:
  explicit Inflater(ByteStream& packed) : packed_(packed) {
    constexpr int kGzipWrapper = 16;
    if (inflateInit2(&state_, MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&state_); }

  std::size_t fill(std::span<char> buffer) {
    state_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    state_.avail_out = buffer.size();
    while (state_.avail_out > 0 && !ended_) step();
    const std::size_t count = buffer.size() - state_.avail_out;
    inflated_ += count;
    if (inflated_ > kFreeBytes + kMaxExpansion * packed_.position()) {
      throw Error(fmt::format("its gzip data expands over {} times, which real data never does",
                              kMaxExpansion));
    }
    return count;
  }

 private:
  // Trained weights expand two or three times as text, and hardly at all as binary.
  static constexpr std::uint64_t kMaxExpansion = 100;
  static constexpr std::uint64_t kFreeBytes = 16 << 20;

  void step() {
    const std::string_view input = packed_.peek().substr(0, ByteStream::kWindow);
    state_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
    state_.avail_in = input.size();
    const int status = inflate(&state_, Z_NO_FLUSH);
    packed_.skip(input.size() - state_.avail_in);
    if (status == Z_STREAM_END) {
      ended_ = !is_gzip(packed_);  // A gzip file may hold several members, one after another.
      inflateReset(&state_);
    } else if (status == Z_BUF_ERROR) {
      throw Error("its gzip data is cut off");
    } else if (status != Z_OK) {
      throw Error(fmt::format("its gzip data is damaged ({})",
                              state_.msg != nullptr ? state_.msg : zError(status)));
    }
  }

  ByteStream& packed_;
  z_stream state_{};
  std::uint64_t inflated_ = 0;
  bool ended_ = false;
};

ByteSource file_source(const Descriptor& file) {
  return [&file](std::span<char> buffer) -> std::size_t {
    const std::int64_t count = file.read(buffer);
    if (count < 0) throw Error(last_system_error());
    return count;
  };
}

void require_within(std::uint64_t bytes, std::uint64_t limit) {
  if (bytes > limit) throw Error(fmt::format("it is larger than the limit of {} bytes", limit));
}

}  // namespace

ByteStream::ByteStream(ByteSource source, std::uint64_t max_bytes)
    : source_(std::move(source)), max_bytes_(max_bytes), window_(kWindow) {}

ByteStream::ByteStream(const Descriptor& file, std::uint64_t max_bytes)
    : ByteStream(file_source(file), max_bytes) {
  if (const std::int64_t size = file.size(); size > 0) require_within(size, max_bytes);
}

void ByteStream::refill(std::size_t count) {
  std::size_t filled = ahead_.size();
  if (filled > 0) std::memmove(window_.data(), ahead_.data(), filled);
  while (filled < count && source_) {
    const std::size_t added = source_(std::span(window_).subspan(filled));
    if (added == 0) source_ = nullptr;
    filled += added;
    fetched_ += added;
  }
  ahead_ = {window_.data(), filled};
  require_within(fetched_, max_bytes_);
}

bool is_gzip(ByteStream& stream) { return stream.peek(2).starts_with("\x1f\x8b"); }

ByteSource gzip_source(ByteStream& packed) {
  return [inflater = std::make_shared<Inflater>(packed)](std::span<char> buffer) {
    return inflater->fill(buffer);
  };
}

}  // namespace kiai::net
