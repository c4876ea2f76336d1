#include "base/log.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <mutex>
#include <string>

#include "base/stopwatch.h"

namespace kiai {
namespace {

constexpr double kPlainProgressSeconds = 15;
constexpr std::string_view kEraseLine = "\r\033[K";

struct Console {
  std::mutex mutex;
  const bool is_terminal = ::isatty(STDERR_FILENO) != 0;
  std::string progress;  // On a terminal, what is showing; elsewhere, what is not yet printed.
  Stopwatch since_plain_progress;
};

Console& console() {
  static Console instance;
  return instance;
}

// A log that cannot be written must not stop the work it describes.
void write(const std::string& text) { (void)std::fwrite(text.data(), 1, text.size(), stderr); }

// A line that wraps could not be erased.
std::string fit_to_terminal(const std::string& line) {
  winsize window{};
  const bool known = ::ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
  return known ? line.substr(0, window.ws_col - 1) : line;
}

}  // namespace

void log_line(std::string_view line) {
  Console& out = console();
  const std::scoped_lock lock(out.mutex);
  const std::string text = std::string(line) + '\n';
  const bool showing = out.is_terminal && !out.progress.empty();
  write(showing ? std::string(kEraseLine) + text + fit_to_terminal(out.progress) : text);
}

void show_progress(std::string_view line) {
  Console& out = console();
  const std::scoped_lock lock(out.mutex);
  out.progress = line;
  if (out.is_terminal) {
    write(std::string(kEraseLine) + fit_to_terminal(out.progress));
  } else if (out.since_plain_progress.seconds() >= kPlainProgressSeconds) {
    write(out.progress + '\n');
    out.progress.clear();
    out.since_plain_progress = {};
  }
}

void end_progress() {
  Console& out = console();
  const std::scoped_lock lock(out.mutex);
  if (out.progress.empty()) return;
  write(std::string(out.is_terminal ? kEraseLine : "") + out.progress + '\n');
  out.progress.clear();
}

}  // namespace kiai
