#include "base/os/desktop.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "base/os/find_program.h"
#include "base/os/posix/fork.h"
#include "base/os/system.h"
#include "base/random.h"
#include "base/text/markup.h"

namespace kiai {

std::optional<Path> data_folder() {
  if (const Path root = path_in_environment("XDG_DATA_HOME"); root.is_absolute())
    return root / "kiai";
  const Path home = path_in_environment("HOME");
  return home.is_absolute() ? std::optional(home / ".local/share/kiai") : std::nullopt;
}

// Every user can read a command line, so the browser gets a private page that leads on. It is in
// the home folder, as browsers that run in a sandbox can read neither /tmp nor hidden folders.
Path open_in_browser(const std::string& url) {
  const bool has_screen =
      !path_in_environment("DISPLAY").empty() || !path_in_environment("WAYLAND_DISPLAY").empty();
  std::string opener = find_program("xdg-open", "/usr/bin").string();
  const Path home = path_in_environment("HOME");
  if (!has_screen || opener.empty() || !home.is_absolute()) return {};
  std::string page = (home / fmt::format("kiai-start-{:x}.html", fresh_seed())).string();
  write_secret_file(page,
                    fmt::format("<!doctype html><meta http-equiv='refresh' content='0;url={0}'>"
                                "<title>kiai</title><a href='{0}'>Open kiai</a>\n",
                                markup_text(url)));

  // The browser is a grandchild in a session of its own, so it outlives kiai and its Ctrl-C.
  const std::array<char*, 3> words{opener.data(), page.data(), nullptr};
  const pid_t child = fork_to_run_program();
  if (child == 0) {
    if (::setsid() < 0 || fork_to_run_program() != 0) ::_exit(0);
    const int nowhere = ::open("/dev/null", O_RDWR);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(nowhere, stream);
    ::closefrom(STDERR_FILENO + 1);  // Or it would keep kiai's port.
    ::execv(words[0], words.data());
    ::_exit(1);
  }
  if (child > 0) ::waitpid(child, nullptr, 0);
  return page;
}

}  // namespace kiai
