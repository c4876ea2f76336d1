#include "base/os/descriptor.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>

#include "base/error.h"
#include "base/io/open_folder.h"
#include "base/os/standard_output.h"

namespace kiai {
namespace {

constexpr double kLongestWaitSeconds = 3600;

int flags_for(Access access) {
  switch (access) {
    case Access::kRead:
      return O_RDONLY;
    case Access::kUpdate:
      return O_RDWR | O_CREAT;
    case Access::kAppend:
      return O_RDWR | O_CREAT | O_APPEND;
    case Access::kReplace:
      return O_WRONLY | O_CREAT | O_TRUNC;
    case Access::kCreate:
    case Access::kCreateSecret:
      break;
  }
  return O_WRONLY | O_CREAT | O_EXCL;
}

bool wait_until_ready(int number, short event, double seconds) {
  pollfd request{number, event, 0};
  const double milliseconds = std::ceil(std::clamp(seconds, 0.0, kLongestWaitSeconds) * 1000);
  return ::poll(&request, 1, static_cast<int>(milliseconds)) > 0;
}

// Some programs hand over a stream that does not block.
bool write_all_to(int number, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(number, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EINTR || errno == EAGAIN) {
      wait_until_ready(number, POLLOUT, kLongestWaitSeconds);
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace

Descriptor::Descriptor(const Path& path, Access access)
    : number_(::open(path.c_str(), flags_for(access) | O_CLOEXEC,
                     access == Access::kCreateSecret ? 0600 : 0666)) {}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::int64_t Descriptor::size() const {
  struct stat status{};
  return ::fstat(number_, &status) == 0 ? status.st_size : -1;
}

std::int64_t Descriptor::read(std::span<char> buffer) const {
  for (;;) {
    const ssize_t count = ::read(number_, buffer.data(), buffer.size());
    if (count >= 0 || errno != EINTR) return count;
  }
}

std::int64_t Descriptor::read_at(std::int64_t offset, std::span<char> buffer) const {
  return ::pread(number_, buffer.data(), buffer.size(), offset);
}

bool Descriptor::write_all(std::string_view bytes) const { return write_all_to(number_, bytes); }

bool Descriptor::truncate(std::int64_t bytes) const {
  return ::ftruncate(number_, bytes) == 0 && ::lseek(number_, bytes, SEEK_SET) == bytes;
}

bool Descriptor::sync() const { return ::fsync(number_) == 0; }

bool Descriptor::try_lock() const { return ::flock(number_, LOCK_EX | LOCK_NB) == 0; }

void Descriptor::mark_as_writer() const {
  struct flock mark{.l_type = F_WRLCK};
  ::fcntl(number_, F_OFD_SETLK, &mark);
}

bool Descriptor::has_writer() const {
  struct flock mark{.l_type = F_RDLCK};
  return ::fcntl(number_, F_OFD_GETLK, &mark) == 0 && mark.l_type != F_UNLCK;
}

Descriptor lock_folder(const Path& folder) {
  Descriptor lock(folder, Access::kRead);
  if (!lock || ::flock(lock.get(), LOCK_EX) != 0) return Descriptor();
  return lock;
}

bool sync_folder(const Path& folder) {
  const Descriptor entries(folder, Access::kRead);
  return entries && (entries.sync() || errno == EINVAL);
}

bool rename_over(const Path& from, const Path& to) {
  return ::rename(from.c_str(), to.c_str()) == 0;
}

bool make_private_folder(const Path& path) { return ::mkdir(path.c_str(), 0700) == 0; }

Path absolute_path(const Path& path) { return std::filesystem::absolute(path); }

bool may_write_to(const Path& folder) { return ::access(folder.c_str(), W_OK) == 0; }

bool may_run(const Path& program) { return ::access(program.c_str(), X_OK) == 0; }

std::optional<std::string> receive_input(double seconds) {
  if (!wait_until_ready(STDIN_FILENO, POLLIN, seconds)) return "";
  std::array<char, 4096> bytes;
  const ssize_t count = ::read(STDIN_FILENO, bytes.data(), bytes.size());
  if (count > 0) return std::string(bytes.data(), count);
  if (count < 0 && (errno == EINTR || errno == EAGAIN)) return "";
  return std::nullopt;
}

bool send_output(std::string_view bytes) { return write_all_to(STDOUT_FILENO, bytes); }

bool is_output_open() {
  // With no events asked for, poll reports only errors and hang-ups.
  pollfd request{STDOUT_FILENO, 0, 0};
  return ::poll(&request, 1, 0) <= 0 && (::fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

OpenFolder::OpenFolder(const Path& path) : path_(path) {
  make_directory(path);
  handle_ = Descriptor(path, Access::kRead);
  if (!handle_) throw Error(fmt::format("cannot open {}: {}", path.string(), last_system_error()));
  fixed_path_ = fmt::format("/proc/self/fd/{}", handle_.get());
}

}  // namespace kiai
