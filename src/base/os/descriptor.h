// Open files and streams, as every system has them. A call that fails sets errno.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace kiai {

using Path = std::filesystem::path;

// All but kRead create a missing file.
enum class Access : std::uint8_t {
  kRead,
  kUpdate,
  kAppend,
  kReplace,
  kCreate,        // Fails with EEXIST if there is one.
  kCreateSecret,  // Likewise, for its owner alone to read.
};

// Owns a file descriptor, which no child process inherits.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Path& path, Access access);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  // These three give a number of bytes, or -1.
  std::int64_t size() const;
  std::int64_t read(std::span<char> buffer) const;
  std::int64_t read_at(std::int64_t offset, std::span<char> buffer) const;

  bool write_all(std::string_view bytes) const;
  // The next write goes to the new end.
  bool truncate(std::int64_t bytes) const;
  // Waits until all is on the disk.
  bool sync() const;

  // Exclusive, until the descriptor closes. Fails with EWOULDBLOCK if someone else holds it.
  bool try_lock() const;
  // Likewise until it closes. Unlike a lock, the mark can be tested without being taken.
  void mark_as_writer() const;
  bool has_writer() const;

 private:
  int number_;
};

// Waits for an exclusive lock, which lasts until the result closes.
Descriptor lock_folder(const Path& folder);
// A new name survives a power cut only after this.
bool sync_folder(const Path& folder);
// In one step, whether or not `to` exists.
bool rename_over(const Path& from, const Path& to);
// Fails with EEXIST if there is one.
bool make_private_folder(const Path& path);

// Unlike MinGW's std::filesystem::absolute, it keeps the two slashes of a network path.
Path absolute_path(const Path& path);

bool may_write_to(const Path& folder);
bool may_run(const Path& program);

// What arrives on the standard input within `seconds`, which may be infinite. Nothing once it ends.
std::optional<std::string> receive_input(double seconds);
// To the standard output, unbuffered.
bool send_output(std::string_view bytes);

}  // namespace kiai
