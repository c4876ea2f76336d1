#include "match/file_digests.h"

#include <algorithm>
#include <set>
#include <vector>

#include "base/error.h"
#include "base/io/sha256.h"
#include "base/os/find_program.h"
#include "base/os/subprocess.h"
#include "base/text/text.h"
#include "net/formats/net_file.h"
#include "net/model/named_nets.h"
#include "net/store/installed_nets.h"

namespace kiai::match {
namespace {

bool is_plain_file(const Path& path) {
  std::error_code unreadable;
  return std::filesystem::is_regular_file(path, unreadable);
}

std::string digest_of_file(const Path& file) {
  return to_hex(sha256(read_file(file, net::kMaxNetBytes)));
}

std::string digest_of_folder(const Path& folder) {
  const bool is_run = std::filesystem::is_directory(folder / "chunks");
  const std::set<Path> files(
      std::filesystem::directory_iterator(is_run ? folder / "chunks" : folder), {});
  std::string digests;
  for (const Path& file : files) {
    // File managers leave hidden files about.
    if (is_plain_file(file) && !file.filename().string().starts_with('.')) {
      digests += digest_of_file(file);
    }
  }
  return to_hex(sha256(digests));
}

// As in --visit-log, logFile=, --outfile, Leela Zero's -l and GNU Go's -o.
bool is_log_option(std::string_view word) {
  const std::string option = to_lower(word);
  return option == "-l" || option == "-o" ||
         std::ranges::any_of(split_words("log logfile log-file outfile output"),
                             [&](std::string_view ending) { return option.ends_with(ending); });
}

// Those with which kiai takes a net, in any of its dialects.
bool is_net_option(std::string_view word) {
  return word == "-w" || word == "--weights" || word.ends_with("-net") || word.ends_with("-model");
}

// The engine may not be kiai, or may run on another machine. If it is kiai, it refuses a name that
// fits several nets itself.
std::string net_file_of(const std::string& name) {
  try {
    return net::locate_net(name);
  } catch (const UsageError&) {
    return name;
  }
}

}  // namespace

FileDigests digest_of_path(const std::string& name) {
  if (is_plain_file(name)) return {{name, digest_of_file(name)}};
  std::error_code unreadable;
  if (std::filesystem::is_directory(name, unreadable)) return {{name, digest_of_folder(name)}};
  return {};
}

FileDigests digest_of_named_net(const std::string& name) {
  if (net::is_built_in_net(name)) return {{name, net::net_identity(name)}};
  const std::string file = net::locate_net(name);
  return file == name ? digest_of_path(name) : FileDigests{{name, digest_of_file(file)}};
}

FileDigests digests_of_command(std::string_view command) {
  const std::vector<std::string> words = split_command(command);
  FileDigests digests;
  const Path program = find_program(words[0], "/usr/games");
  if (!program.empty()) digests[words[0]] = digest_of_file(program);
  for (std::size_t i = 1; i < words.size(); ++i) {
    std::string option = words[i - 1].starts_with('-') ? words[i - 1] : "";
    std::string value = words[i];
    if (const std::size_t equals = value.find('=');
        equals != std::string::npos && !is_plain_file(value)) {
      option = value.substr(0, equals);
      value.erase(0, equals + 1);
    }
    const std::string file = is_net_option(option) ? net_file_of(value) : value;
    if (is_plain_file(file) && !is_log_option(option) && !value.ends_with(".log")) {
      digests[value] = digest_of_file(file);
    }
  }
  return digests;
}

}  // namespace kiai::match
