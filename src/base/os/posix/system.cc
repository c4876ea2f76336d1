#include "base/os/system.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <malloc.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <thread>

#include "base/error.h"
#include "base/numeric.h"
#include "base/text/text.h"

namespace kiai {
namespace {

// A closed stream's number would pass to the next file opened, which would then get our messages.
// A read-only stand-in holds the number, and writes to it still fail.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) >= 0) continue;
    // Child programs inherit stderr, and may not survive a failed write to it.
    (void)::open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

std::optional<Path> users_folder(const char* variable, const char* below_home) {
  if (const char* root = std::getenv(variable); root != nullptr && *root == '/') {
    return Path(root) / "kiai";
  }
  const char* home = std::getenv("HOME");
  if (home == nullptr || *home != '/') return std::nullopt;
  return Path(home) / below_home / "kiai";
}

// The usual soft limit of 1,024 is too low for a server's connections.
void allow_more_descriptors() {
  constexpr rlim_t kWanted = 65'536;
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= kWanted) return;
  limit.rlim_cur = std::min(kWanted, limit.rlim_max);
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

std::vector<std::string> start_program(int argc, char** argv) {
  fill_closed_streams();
  allow_more_descriptors();
  (void)std::signal(SIGPIPE, SIG_IGN);
  (void)std::signal(SIGXFSZ, SIG_IGN);
  return {argv, argv + argc};
}

void become_program(const Path& program, char** argv) { ::execv(program.c_str(), argv); }

Path path_in_environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void set_environment(const char* name, const std::string& value) {
  ::setenv(name, value.c_str(), /*replace=*/1);
}

int usable_cores() {
  int cores = static_cast<int>(std::thread::hardware_concurrency());
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
  int quota = 0;
  int period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
    cores = std::min(cores, ceil_div(quota, period));
  }
  return std::max(cores, 1);
}

bool enable_amx() {
#ifdef __x86_64__
  constexpr int kRequestPermission = 0x1023;
  constexpr int kTileData = 18;
  return ::syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
#else
  return false;
#endif
}

bool has_neon_dot_product() {
#ifdef __aarch64__
  return (::getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#else
  return false;
#endif
}

ProcessUse use_of_process(std::optional<int> id) {
  std::string line;
  std::getline(std::ifstream(id ? fmt::format("/proc/{}/stat", *id) : "/proc/self/stat"), line);
  const std::vector<std::string_view> after_name =
      split_words(std::string_view(line).substr(line.rfind(')') + 1));
  const auto field = [&](std::size_t number) -> std::int64_t {
    if (number - 3 >= after_name.size()) return 0;
    return parse_number<std::int64_t>(after_name[number - 3]).value_or(0);
  };
  return {static_cast<double>(field(14) + field(15)) / static_cast<double>(::sysconf(_SC_CLK_TCK)),
          field(24) * ::sysconf(_SC_PAGESIZE)};
}

double thread_seconds() {
  timespec used{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
}

Path executable_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::optional<Path> state_folder() { return users_folder("XDG_STATE_HOME", ".local/state"); }
std::optional<Path> cache_folder() { return users_folder("XDG_CACHE_HOME", ".cache"); }

std::optional<int> terminal_columns() {
  if (::isatty(STDERR_FILENO) == 0) return std::nullopt;
  winsize window{};
  ::ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  return window.ws_col;
}

void fill_with_entropy(std::span<std::uint8_t> bytes) {
  if (::getentropy(bytes.data(), bytes.size()) != 0) {
    throw Error("the system gives no random numbers: " + last_system_error());
  }
}

int free_port() {
  // It stays open. A socket that only binds keeps chance takers away, but lets a server listen.
  const int holder = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int on = 1;
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t length = sizeof address;
  auto* general = reinterpret_cast<sockaddr*>(&address);
  if (::bind(holder, general, length) != 0 || ::getsockname(holder, general, &length) != 0 ||
      ::setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0) {
    throw Error("cannot find a free port: " + last_system_error());
  }
  return ntohs(address.sin_port);
}

void lower_thread_priority() {
  const auto thread = static_cast<id_t>(::gettid());
  ::setpriority(PRIO_PROCESS, thread, ::getpriority(PRIO_PROCESS, thread) + 10);
}

void keep_freed_memory() {
#ifdef __GLIBC__
  ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
}

}  // namespace kiai
