#include "base/os/system.h"

#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <csignal>
#include <cstdlib>

#include "base/error.h"
#include "base/os/windows/win32.h"

// These need windows.h first.
#include <bcrypt.h>
#include <psapi.h>
#include <shellapi.h>
#include <timeapi.h>
#include <winsock2.h>

namespace kiai {
namespace {

std::atomic<bool> interrupt_seen = false;

// The C library restores the default before it calls this.
void note_interrupt(int /*signal*/) { interrupt_seen = true; }

// Windows ends the process as soon as this returns, and otherwise after a few seconds.
BOOL WINAPI note_closed_console(DWORD event) {
  if (event != CTRL_CLOSE_EVENT) return FALSE;
  interrupt_seen = true;
  Sleep(INFINITE);
  return TRUE;
}

double seconds_in(FILETIME time) {
  return 1e-7 * static_cast<double>(std::bit_cast<std::uint64_t>(time));
}

template <class Getter>
double cpu_seconds(Getter get_times, HANDLE owner) {
  FILETIME created{};
  FILETIME exited{};
  FILETIME kernel{};
  FILETIME user{};
  get_times(owner, &created, &exited, &kernel, &user);
  return seconds_in(kernel) + seconds_in(user);
}

ProcessUse use_of(HANDLE process) {
  PROCESS_MEMORY_COUNTERS memory{};
  GetProcessMemoryInfo(process, &memory, sizeof memory);
  return {cpu_seconds(GetProcessTimes, process), static_cast<std::int64_t>(memory.WorkingSetSize)};
}

std::optional<Path> local_folder(const char* name) {
  const Path root = path_in_environment("LOCALAPPDATA");
  if (root.empty()) return std::nullopt;
  return root / "kiai" / name;
}

}  // namespace

std::vector<std::string> start_program(int /*argc*/, char** /*argv*/) {
  for (const int stream : {0, 1, 2}) _setmode(stream, _O_BINARY);
  SetConsoleOutputCP(CP_UTF8);
  timeBeginPeriod(1);  // Or the shortest sleep takes 16 ms.
  WSADATA sockets{};
  WSAStartup(MAKEWORD(2, 2), &sockets);

  int count = 0;
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> words(count);
  std::transform(wide, wide + count, words.begin(),
                 [](const wchar_t* word) { return Path(word).string(); });
  LocalFree(static_cast<void*>(wide));
  return words;
}

void become_program(const Path& /*program*/, char** /*argv*/) { errno = ENOSYS; }

Path path_in_environment(const char* name) {
  const wchar_t* value = _wgetenv(Path(name).c_str());
  return value != nullptr ? value : L"";
}

void set_environment(const char* name, const std::string& value) { _putenv_s(name, value.c_str()); }

int usable_cores() {
  DWORD_PTR allowed = 0;
  DWORD_PTR present = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
  if (allowed != present) return std::max(std::popcount(allowed), 1);
  return std::max(static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)), 1);
}

// Every process may use what the system has turned on.
bool enable_amx() { return true; }

bool has_neon_dot_product() { return false; }

ProcessUse use_of_process(std::optional<int> id) {
  if (!id) return use_of(GetCurrentProcess());
  HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, *id);
  const ProcessUse use = use_of(process);
  CloseHandle(process);
  return use;
}

double thread_seconds() { return cpu_seconds(GetThreadTimes, GetCurrentThread()); }

Path executable_path() {
  constexpr DWORD kLongestPath = 32'768;
  std::wstring path(kLongestPath, 0);
  path.resize(GetModuleFileNameW(nullptr, path.data(), kLongestPath));
  return path;
}

std::optional<Path> state_folder() { return local_folder("state"); }
std::optional<Path> cache_folder() { return local_folder("cache"); }

// A console that cannot erase a line counts as none.
std::optional<int> terminal_columns() {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleMode(console, &mode) == FALSE ||
      SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) == FALSE) {
    return std::nullopt;
  }
  GetConsoleScreenBufferInfo(console, &screen);
  return screen.dwSize.X;
}

void fill_with_entropy(std::span<std::uint8_t> bytes) {
  if (BCryptGenRandom(nullptr, bytes.data(), bytes.size(), BCRYPT_USE_SYSTEM_PREFERRED_RNG) != 0) {
    throw Error("the system gives no random numbers");
  }
}

int free_port() {
  const SOCKET probe = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{.sin_family = AF_INET};
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  int length = sizeof address;
  auto* general = reinterpret_cast<sockaddr*>(&address);
  const bool is_bound =
      bind(probe, general, length) == 0 && getsockname(probe, general, &length) == 0;
  closesocket(probe);
  if (!is_bound) throw Error("cannot find a free port");
  return ntohs(address.sin_port);
}

void lower_thread_priority() { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_LOWEST); }

void keep_freed_memory() {}

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGBREAK}) (void)std::signal(signal, note_interrupt);
  SetConsoleCtrlHandler(note_closed_console, TRUE);
}

bool interrupted() { return interrupt_seen; }

}  // namespace kiai
