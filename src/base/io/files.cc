#include "base/io/files.h"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/error.h"

namespace kiai {
namespace {

Error failure(std::string_view action, const Path& path) {
#ifdef EDQUOT
  const bool out_of_room = errno == ENOSPC || errno == EFBIG || errno == EDQUOT;
#else
  const bool out_of_room = errno == ENOSPC || errno == EFBIG;
#endif
  return Error(fmt::format("cannot {} {}: {}{}", action, path.string(), last_system_error(),
                           out_of_room ? "; free some disk space and run the command again" : ""));
}

void sync_parent(const Path& path) {
  const Path parent = absolute_path(path).parent_path();
  if (!sync_folder(parent)) throw failure("sync", parent);
}

bool write_new_file(const Path& path, std::string_view bytes, Access access) {
  const Descriptor file(path, access);
  return file && file.write_all(bytes) && file.sync();
}

void replace_file(const Path& path, std::string_view bytes, Access access) {
  const Path unfinished = Path(path) += kUnfinishedSuffix;
  std::error_code absent;
  std::filesystem::remove(unfinished, absent);  // It would keep its mode.
  if (!write_new_file(unfinished, bytes, access) || !rename_over(unfinished, path)) {
    const int cause = errno;
    std::filesystem::remove(unfinished, absent);
    errno = cause;
    throw failure("write", path);
  }
  sync_parent(path);
}

}  // namespace

std::string last_system_error() { return std::generic_category().message(errno); }

std::string read_file(const Path& path, std::uintmax_t max_bytes) {
  const Descriptor file(path, Access::kRead);
  if (!file) throw failure("read", path);
  std::error_code not_regular;
  const std::uintmax_t size = std::filesystem::file_size(path, not_regular);
  const std::uintmax_t expected = not_regular ? 0 : size;

  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (expected <= max_bytes && bytes.size() <= max_bytes) {
    const std::int64_t count = file.read(block);
    if (count == 0) return bytes;
    if (count < 0) throw failure("read", path);
    bytes.append(block.data(), count);
  }
  throw Error(fmt::format("cannot read {}: it is larger than the limit of {} bytes for such a file",
                          path.string(), max_bytes));
}

void write_file_atomically(const Path& path, std::string_view bytes) {
  replace_file(path, bytes, Access::kReplace);
}

void write_secret_file(const Path& path, std::string_view bytes) {
  replace_file(path, bytes, Access::kCreateSecret);
}

void make_directory(const Path& path) {
  std::error_code code;
  if (std::filesystem::create_directories(path, code)) sync_parent(path);
  if (code) {
    errno = code.default_error_condition().value();
    throw failure("create the directory", path);
  }
}

std::optional<Descriptor> try_lock_file(const Path& path) {
  Descriptor file(path, Access::kUpdate);
  if (!file) throw failure("open", path);
  if (file.try_lock()) return file;
  if (errno == EWOULDBLOCK) return std::nullopt;
  throw failure("lock", path);
}

}  // namespace kiai
