#include "download/install.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "base/io/sha256.h"
#include "base/log.h"
#include "net/formats/net_file.h"
#include "net/store/installed_nets.h"
#include "net/store/net_folders.h"

namespace kiai::download {
namespace {

namespace fs = std::filesystem;

constexpr int kMostTries = 20;
constexpr int kMostTriesInVain = 3;  // In a row.

bool is_copy_of(const PublishedNet& net, const Path& file) {
  std::error_code unreadable;
  return std::cmp_equal(fs::file_size(file, unreadable), net.bytes) &&
         to_hex(sha256(read_file(file, net::kMaxNetBytes))) == net.sha256;
}

// Why this kiai cannot load the file. Empty if it can.
std::string flaw_of(const Path& file) {
  const std::string bytes = read_file(file, net::kMaxNetBytes);
  try {
    net::decode_net(bytes);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

Descriptor wait_for_lock(const Path& file, std::string_view name) {
  for (bool is_first_try = true;; is_first_try = false) {
    if (std::optional<Descriptor> lock = try_lock_file(file)) return std::move(*lock);
    if (is_first_try) log_line(fmt::format("Waiting for another kiai, which is getting {}", name));
    std::this_thread::sleep_for(Seconds(0.1));
  }
}

// The start of a net's file, which only grows until it is whole. Its owner holds the net's lock.
class PartialFile {
 public:
  PartialFile(const PublishedNet& net, Path path, const InstallSettings& settings)
      : net_(net), path_(std::move(path)), settings_(settings), file_(path_, Access::kUpdate) {
    if (!file_) fail_to_write();
    const std::int64_t found = file_.size();
    keep_only(found <= net.bytes ? found : 0);
  }

  // False if there is no other copy on this machine.
  bool copy_from_another_program() {
    for (const net::InstalledNet& other : net::installed_nets()) {
      if (!is_copy_of(net_, other.file)) continue;
      log_line(fmt::format("Copying {}", other.file.string()));
      keep_only(0);
      require_room();
      append(read_file(other.file, net::kMaxNetBytes));
      return true;
    }
    return false;
  }

  // Returns whether one reply brought the whole file.
  bool download_rest() {
    require_room();
    http::WebClient web(settings_.patience_seconds);
    for (int tries = 1, tries_in_vain = 0;; ++tries) {
      const std::int64_t before = size_;
      try {
        request_rest(web);
        return before == 0;
      } catch (const http::Unavailable& error) {
        if (size_ == net_.bytes) return before == 0;
        tries_in_vain = size_ > before ? 0 : tries_in_vain + 1;
        if (tries == kMostTries || tries_in_vain == kMostTriesInVain) {
          throw http::Unavailable(
              fmt::format("{}. Run the command again to go on from here", error.what()));
        }
        log_line(fmt::format("Warning: {}. Trying again", error.what()));
      }
      std::this_thread::sleep_for(settings_.pause_between_tries);
    }
  }

  // Empties the file unless it has the published hash.
  bool keep_if_sound() {
    if (!file_.sync()) fail_to_write();
    if (is_copy_of(net_, path_)) return true;
    keep_only(0);
    return false;
  }

 private:
  void request_rest(http::WebClient& web) {
    if (size_ == net_.bytes) return;
    settings_.on_progress(size_);
    const bool exists =
        web.get(net_.url, size_, [this](const http::FilePiece& piece) { return take(piece); });
    if (!exists) throw Error(fmt::format("the server lists {}, but lacks {}", net_.name, net_.url));
    if (size_ < net_.bytes) throw http::Unavailable(fmt::format("{} ends too soon", net_.url));
  }

  // Returns whether it wants more.
  bool take(const http::FilePiece& piece) {
    // This also keeps out the page with which a hotel's network answers every request.
    if (piece.file_bytes && *piece.file_bytes != net_.bytes) {
      throw Error(fmt::format("{} has {} bytes, but the server's list says {}. Try again later",
                              net_.url, *piece.file_bytes, net_.bytes));
    }
    if (piece.offset > size_) {
      throw Error(fmt::format("{} sends another part of the file than was asked for", net_.url));
    }
    // A server that cannot resume starts again, and what we have is passed over.
    const auto known = std::min<std::int64_t>(size_ - piece.offset, std::ssize(piece.bytes));
    append(piece.bytes.substr(known, net_.bytes - size_));
    settings_.on_progress(size_);
    return size_ < net_.bytes;
  }

  void append(std::string_view bytes) {
    if (!file_.write_all(bytes)) fail_to_write();
    size_ += std::ssize(bytes);
  }

  void keep_only(std::int64_t bytes) {
    if (!file_.truncate(bytes)) fail_to_write();
    size_ = bytes;
  }

  // Better than to fill the disk, on which other programs rely too.
  void require_room() const {
    std::error_code unknown;
    const fs::space_info disk = fs::space(path_.parent_path(), unknown);
    // Some network file systems report no size at all.
    if (unknown || disk.capacity == 0 || std::cmp_less_equal(net_.bytes - size_, disk.available)) {
      return;
    }
    throw Error(fmt::format(
        "{} needs {:.1f} MB, but {} has room for {:.1f}; free some disk space and run the command "
        "again",
        net_.name, static_cast<double>(net_.bytes - size_) / 1e6, net::own_net_folder().string(),
        static_cast<double>(disk.available) / 1e6));
  }

  [[noreturn]] void fail_to_write() const {
    const std::string cause = last_system_error();
    throw Error(fmt::format("cannot write {}: {}. Once that is mended, run the command again",
                            path_.string(), cause));
  }

  const PublishedNet& net_;
  const Path path_;
  const InstallSettings& settings_;
  const Descriptor file_;
  std::int64_t size_ = 0;
};

// False if the server's file does not have the hash that it published.
bool fill(const PublishedNet& net, const Path& path, const InstallSettings& settings) {
  PartialFile partial(net, path, settings);
  const bool is_one_reply = !partial.copy_from_another_program() && partial.download_rest();
  if (partial.keep_if_sound()) return true;
  if (is_one_reply) return false;
  // An earlier part may be at fault: a power cut can spoil it, and a file can change between parts.
  log_line("Starting again, as the parts do not add up to the published hash");
  partial.download_rest();
  return partial.keep_if_sound();
}

// With those of the files that the server had under this name before.
void remove_partial_files(const PublishedNet& net, const Path& folder) {
  for (const Path& file : net::visible_entries(folder)) {
    std::error_code in_use;
    if (file.stem() == net.name && file.extension() != ".lock") fs::remove(file, in_use);
  }
}

}  // namespace

Path install(const PublishedNet& net, const InstallSettings& settings) {
  Path file = net::own_net_folder() / net.file_name();
  const Path unfinished = file.parent_path() / "unfinished";
  make_directory(unfinished);
  const Descriptor lock = wait_for_lock(unfinished / (net.name + ".lock"), net.name);
  if (is_copy_of(net, file)) return file;
  // A sound file may be what a run, a match or a client relies on.
  if (fs::exists(file) && flaw_of(file).empty()) {
    throw Error(fmt::format("{} is not the net that is now published as {}; move it away first",
                            file.string(), net.name));
  }

  const Path partial = unfinished / fmt::format("{}.{}", net.name, net.sha256);
  if (!fill(net, partial, settings)) {
    fs::remove(partial);
    throw Error(fmt::format("{} does not have its published SHA-256, so it was not kept", net.url));
  }
  if (const std::string flaw = flaw_of(partial); !flaw.empty()) {
    fs::remove(partial);
    throw UnreadableNet(fmt::format("this kiai cannot load {}: {}", net.name, flaw));
  }
  // What this kiai cannot load may be a sound net in a newer format.
  if (fs::exists(file)) fs::rename(file, unfinished / (net.file_name() + ".replaced"));
  if (!rename_over(partial, file) || !sync_folder(file.parent_path())) {
    const std::string cause = last_system_error();
    throw Error(fmt::format("cannot write {}: {}", file.string(), cause));
  }
  remove_partial_files(net, unfinished);
  return file;
}

}  // namespace kiai::download
