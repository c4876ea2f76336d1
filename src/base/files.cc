#include "base/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/error.h"

namespace kiai {
namespace {

Error failure(std::string_view action, const Path& path) {
  const bool out_of_room = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  return Error(fmt::format("cannot {} {}: {}{}", action, path.string(), last_system_error(),
                           out_of_room ? "; free some disk space and run the command again" : ""));
}

constexpr mode_t kAnyonesMode = 0666;
constexpr mode_t kOwnersMode = 0600;

Descriptor open_file(const Path& path, int flags, mode_t mode = kAnyonesMode) {
  return Descriptor(::open(path.c_str(), flags | O_CLOEXEC, mode));
}

// A new name survives a power cut only once its directory is synced.
void sync_parent(const Path& path) {
  const Path parent = std::filesystem::absolute(path).parent_path();
  const Descriptor directory = open_file(parent, O_RDONLY);
  if (!directory || (::fsync(directory.get()) != 0 && errno != EINVAL)) {
    throw failure("sync", parent);
  }
}

void replace_file(const Path& path, std::string_view bytes, mode_t mode) {
  const Path unfinished = Path(path) += kUnfinishedSuffix;
  ::unlink(unfinished.c_str());  // It would keep its mode.
  const Descriptor file = open_file(unfinished, O_WRONLY | O_CREAT | O_TRUNC, mode);
  if (!file || !file.write_all(bytes) || ::fsync(file.get()) != 0 ||
      ::rename(unfinished.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    ::unlink(unfinished.c_str());
    errno = cause;
    throw failure("write", path);
  }
  sync_parent(path);
}

}  // namespace

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

bool Descriptor::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(number_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

std::string last_system_error() { return std::generic_category().message(errno); }

std::string read_file(const Path& path, std::uintmax_t max_bytes) {
  const Descriptor file = open_file(path, O_RDONLY);
  if (!file) throw failure("read", path);
  std::error_code not_regular;
  const std::uintmax_t size = std::filesystem::file_size(path, not_regular);
  const std::uintmax_t expected = not_regular ? 0 : size;

  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (expected <= max_bytes && bytes.size() <= max_bytes) {
    const ssize_t count = ::read(file.get(), block.data(), block.size());
    if (count == 0) return bytes;
    if (count < 0 && errno != EINTR) throw failure("read", path);
    if (count > 0) bytes.append(block.data(), count);
  }
  throw Error(fmt::format("cannot read {}: it is larger than the limit of {} bytes for such a file",
                          path.string(), max_bytes));
}

void write_file_atomically(const Path& path, std::string_view bytes) {
  replace_file(path, bytes, kAnyonesMode);
}

void write_secret_file(const Path& path, std::string_view bytes) {
  replace_file(path, bytes, kOwnersMode);
}

void make_directory(const Path& path) {
  std::error_code code;
  if (std::filesystem::create_directories(path, code)) sync_parent(path);
  if (code) {
    errno = code.value();
    throw failure("create the directory", path);
  }
}

std::optional<Descriptor> try_lock_file(const Path& path) {
  Descriptor file = open_file(path, O_RDWR | O_CREAT);
  if (!file) throw failure("open", path);
  if (::flock(file.get(), LOCK_EX | LOCK_NB) == 0) return file;
  if (errno == EWOULDBLOCK) return std::nullopt;
  throw failure("lock", path);
}

}  // namespace kiai
