#include "base/os/descriptor.h"

#include <conio.h>
#include <fcntl.h>
#include <winsock2.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/io/open_folder.h"
#include "base/os/standard_output.h"
#include "base/os/windows/win32.h"
#include "base/stopwatch.h"

namespace kiai {
namespace {

constexpr std::size_t kMostBytesAtOnce = 1 << 30;
// Locks keep others from reading, so they lie where no file reaches.
constexpr std::int64_t kLockOffset = std::int64_t{1} << 62;
constexpr std::int64_t kMarkOffset = kLockOffset + 1;

DWORD disposition_for(Access access) {
  if (access == Access::kRead) return OPEN_EXISTING;
  if (access == Access::kUpdate || access == Access::kAppend) return OPEN_ALWAYS;
  return access == Access::kReplace ? CREATE_ALWAYS : CREATE_NEW;
}

int adopt(HANDLE file, int flags) {
  if (!succeeded(static_cast<BOOL>(file != INVALID_HANDLE_VALUE))) return -1;
  return _open_osfhandle(reinterpret_cast<std::intptr_t>(file), flags | _O_NOINHERIT);
}

OVERLAPPED place_at(std::int64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

bool try_lock_byte(int number, std::int64_t offset, DWORD flags) {
  OVERLAPPED place = place_at(offset);
  return succeeded(
      LockFileEx(handle_of(number), flags | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place));
}

bool write_all_to(int number, std::string_view bytes) {
  while (!bytes.empty()) {
    const int count = _write(number, bytes.data(), std::min(bytes.size(), kMostBytesAtOnce));
    if (count <= 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

bool is_readable(HANDLE stream) {
  DWORD count = 0;
  if (GetConsoleMode(stream, &count) != FALSE) return _kbhit() != 0;
  if (PeekNamedPipe(stream, nullptr, 0, nullptr, &count, nullptr) != FALSE) return count > 0;
  // A socket, and under Wine a Unix pipe. A file or a broken pipe is read at once.
  return GetLastError() == ERROR_BROKEN_PIPE || GetFileType(stream) != FILE_TYPE_PIPE ||
         ioctlsocket(reinterpret_cast<SOCKET>(stream), FIONREAD, &count) != 0 || count > 0;
}

// Virus scanners and indexers hold a file for moments.
template <class Attempt>
bool try_patiently(double seconds, const Attempt& attempt) {
  for (const Stopwatch clock; !attempt(); Sleep(10)) {
    if ((errno != EBUSY && errno != EACCES) || clock.seconds() > seconds) return false;
  }
  return true;
}

}  // namespace

// As elsewhere, an open file can be renamed and deleted. Secrets rely on the folder's permissions,
// which within a user's profile admit nobody else.
Descriptor::Descriptor(const Path& path, Access access)
    : number_(adopt(
          CreateFileW(path.c_str(), GENERIC_READ | (access == Access::kRead ? 0 : GENERIC_WRITE),
                      FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                      disposition_for(access), FILE_ATTRIBUTE_NORMAL, nullptr),
          access == Access::kAppend ? _O_APPEND : 0)) {
  const int cause = errno;
  std::error_code unknown;
  errno = number_ < 0 && std::filesystem::is_directory(path, unknown) ? EISDIR : cause;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) _close(number_);
}

std::int64_t Descriptor::size() const {
  LARGE_INTEGER bytes{};
  return succeeded(GetFileSizeEx(handle_of(number_), &bytes)) ? bytes.QuadPart : -1;
}

std::int64_t Descriptor::read(std::span<char> buffer) const {
  return _read(number_, buffer.data(), std::min(buffer.size(), kMostBytesAtOnce));
}

std::int64_t Descriptor::read_at(std::int64_t offset, std::span<char> buffer) const {
  OVERLAPPED place = place_at(offset);
  DWORD count = 0;
  const bool has_read =
      succeeded(ReadFile(handle_of(number_), buffer.data(),
                         std::min(buffer.size(), kMostBytesAtOnce), &count, &place));
  return has_read || GetLastError() == ERROR_HANDLE_EOF ? std::int64_t{count} : -1;
}

bool Descriptor::write_all(std::string_view bytes) const {
  return number_ >= 0 && write_all_to(number_, bytes);
}

bool Descriptor::truncate(std::int64_t bytes) const {
  return _lseeki64(number_, bytes, SEEK_SET) == bytes &&
         succeeded(SetEndOfFile(handle_of(number_)));
}

bool Descriptor::sync() const { return succeeded(FlushFileBuffers(handle_of(number_))); }

bool Descriptor::try_lock() const {
  return try_lock_byte(number_, kLockOffset, LOCKFILE_EXCLUSIVE_LOCK);
}

void Descriptor::mark_as_writer() const {
  const Stopwatch clock;
  while (!try_lock_byte(number_, kMarkOffset, LOCKFILE_EXCLUSIVE_LOCK) && clock.seconds() < 0.1) {
    Sleep(1);  // Somebody may be testing it.
  }
}

bool Descriptor::has_writer() const {
  if (!try_lock_byte(number_, kMarkOffset, 0)) return errno == EWOULDBLOCK;
  OVERLAPPED place = place_at(kMarkOffset);
  UnlockFileEx(handle_of(number_), 0, 1, 0, &place);
  return false;
}

// A folder itself cannot be locked. This file vanishes with its holder, however that ends.
Descriptor lock_folder(const Path& folder) {
  Descriptor lock;
  try_patiently(may_write_to(folder) ? 60 : 0, [&] {
    lock = Descriptor(adopt(CreateFileW((folder / ".lock").c_str(), GENERIC_WRITE, 0, nullptr,
                                        OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE, nullptr),
                            0));
    return static_cast<bool>(lock);
  });
  return lock;
}

// rename_over has written the name through.
bool sync_folder(const Path& /*folder*/) { return true; }

bool rename_over(const Path& from, const Path& to) {
  return try_patiently(2, [&] {
    return succeeded(
        MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH));
  });
}

bool make_private_folder(const Path& path) {
  return succeeded(CreateDirectoryW(path.c_str(), nullptr));
}

Path absolute_path(const Path& path) {
  return path.native().find_first_not_of(L"/\\") == 2 ? path : std::filesystem::absolute(path);
}

bool may_write_to(const Path& folder) {
  const Descriptor probe(
      adopt(CreateFileW(folder.c_str(), FILE_ADD_FILE, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr,
                        OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr),
            0));
  return static_cast<bool>(probe);
}

bool may_run(const Path& program) {
  DWORD kind = 0;
  return succeeded(GetBinaryTypeW(program.c_str(), &kind));
}

// Nothing waits on an anonymous pipe with a time limit.
bool wait_until_readable(HANDLE stream, double seconds) {
  for (const Stopwatch clock; !is_readable(stream); Sleep(1)) {
    if (clock.seconds() >= seconds) return false;
  }
  return true;
}

std::optional<std::string> receive_input(double seconds) {
  if (std::isfinite(seconds) && !wait_until_readable(handle_of(0), seconds)) return "";
  std::array<char, 4096> bytes;
  const int count = _read(0, bytes.data(), bytes.size());
  if (count <= 0) return std::nullopt;
  return std::string(bytes.data(), count);
}

bool send_output(std::string_view bytes) { return write_all_to(1, bytes); }

// Only a write shows that a pipe has lost its reader, and an empty one is a message to some.
bool is_output_open() { return GetFileType(handle_of(1)) != FILE_TYPE_UNKNOWN; }

// Windows renames no folder that has an open file in it, and ours hold their locks open.
OpenFolder::OpenFolder(const Path& path) : path_(path), fixed_path_(path) { make_directory(path); }

}  // namespace kiai
