#include "net/formats/net_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <utility>

#include "base/text/text.h"
#include "base/text/utf8.h"
#include "net/formats/native/custom_weights.h"
#include "net/formats/readers.h"

namespace kiai::net {
namespace {

// Enough for the first few words of any format.
constexpr std::size_t kTellingBytes = 2048;

// Files that people mistake for a net, by their first bytes.
constexpr auto kNotNets = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"<", "a web page"},
    {"PK\x03\x04", "a zip archive or a PyTorch checkpoint"},
    {"\x1f\x8b", "gzipped twice"},
    {"version https://git-lfs", "a Git LFS pointer"},
    {"\xff\xfe", "UTF-16 text"},
    {"\xfe\xff", "UTF-16 text"},
});

// Short ones only: Leela Zero's training data starts with long runs of zeros.
bool is_integer_word(std::string_view word) { return word.size() < 10 && parse_number<int>(word); }

// A little-endian length, far below 2^32, and then JSON.
bool starts_like_safetensors(std::string_view head) {
  return head.size() > 8 && head.substr(4, 5) == std::string_view("\0\0\0\0{", 5);
}

// A number alone on its line, and then a line of many. A KataGo net may have a number for a name,
// but its version then stands alone too.
bool starts_like_leela(std::string_view head) {
  const auto take_line = [&] {
    head = trim(head);
    const std::string_view line = head.substr(0, head.find_first_of("\r\n"));
    head.remove_prefix(line.size());
    return trim(line);
  };
  return is_integer_word(take_line()) && !is_integer_word(take_line());
}

// A name, the version and the two numbers of inputs.
bool starts_like_katago(std::string_view head) {
  const std::vector<std::string_view> words = split_words(head);
  return words.size() >= 4 && std::all_of(&words[1], &words[1] + 3, is_integer_word);
}

Net read_any_format(ByteStream& stream) {
  if (starts_like_safetensors(stream.peek(kTellingBytes))) return read_native_net(stream);
  if (stream.peek().starts_with(kByteOrderMark)) stream.skip(kByteOrderMark.size());
  const std::string_view head = stream.peek().substr(0, kTellingBytes);
  if (starts_like_leela(head)) return read_leela_net(stream);
  if (starts_like_katago(head)) return read_katago_net(stream);
  if (head.empty()) throw Error("it is empty");
  for (const auto& [start, what] : kNotNets) {
    if (trim(head).starts_with(start)) throw Error(fmt::format("it is {}", what));
  }
  throw Error("it is not a net of kiai, Leela Zero, SAI or KataGo");
}

Net read_any_packing(ByteStream& stream) {
  if (!is_gzip(stream)) return read_any_format(stream);
  ByteStream inflated(gzip_source(stream), kMaxNetBytes);
  return read_any_format(inflated);
}

}  // namespace

bool starts_like_net(const Path& path) {
  const auto has_known_head = [](ByteStream& stream) {
    const std::string_view head = stream.peek(kTellingBytes).substr(0, kTellingBytes);
    const std::string_view text = without_byte_order_mark(head);
    // A short file with a number or two in it is no net.
    return head.size() == kTellingBytes &&
           (starts_like_safetensors(head) || starts_like_leela(text) || starts_like_katago(text));
  };
  const Descriptor file(path, Access::kRead);
  if (!file) return false;
  try {
    ByteStream stream(file, kMaxNetBytes);
    if (!is_gzip(stream)) return has_known_head(stream);
    ByteStream inflated(gzip_source(stream), kMaxNetBytes);
    return has_known_head(inflated);
  } catch (const Error&) {
    return false;
  }
}

Net decode_net(std::string_view bytes) {
  ByteStream stream(bytes);
  return read_any_packing(stream);
}

Net read_net(const Path& path) {
  const auto failure = [&](std::string_view cause, std::string_view fix) {
    return Error(fmt::format("cannot load the net {}: {}. {}", path.string(), cause, fix));
  };
  std::error_code unreadable;
  if (std::filesystem::is_directory(path, unreadable)) {
    throw failure("it is a directory", "Name a file, such as a run's latest.safetensors");
  }
  const Descriptor file(path, Access::kRead);
  if (!file) throw failure(last_system_error(), "Check the path");
  try {
    ByteStream stream(file, kMaxNetBytes);
    return read_any_packing(stream);
  } catch (const Error& error) {
    if (!peek_metadata(path, kCustomWeightsFormat.name).empty()) {
      throw failure("it is a Python model that is not made of kiai's ops",
                    "Only its learner can play it, in Python");
    }
    throw failure(error.what(), "Copy it again, or name another");
  }
}

}  // namespace kiai::net
