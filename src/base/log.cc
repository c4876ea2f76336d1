#include "base/log.h"

#include <cstdio>
#include <mutex>
#include <string>

#include "base/os/system.h"
#include "base/stopwatch.h"
#include "base/text/utf8.h"

namespace kiai {
namespace {

constexpr double kPlainProgressSeconds = 15;
constexpr std::string_view kEraseLine = "\r\033[K";

struct Console {
  std::mutex mutex;
  const bool is_terminal = terminal_columns().has_value();
  std::string progress;  // On a terminal, what is showing; elsewhere, what is not yet printed.
  Stopwatch since_plain_progress;
};

Console& console() {
  static Console instance;
  return instance;
}

// A log that cannot be written must not stop the work it describes.
void write(const std::string& text) {
  (void)std::fwrite(text.data(), 1, text.size(), stderr);
  (void)std::fflush(stderr);  // Windows buffers it in a pipe, and clients wait for certain lines.
}

// A line that wraps could not be erased.
std::string fit_to_terminal(const std::string& line) {
  const int columns = terminal_columns().value_or(0);
  if (columns == 0 || std::ssize(line) < columns) return line;
  std::size_t end = columns - 1;
  while (utf8_character_bytes(std::string_view(line).substr(end)) == 0) --end;
  return line.substr(0, end);
}

}  // namespace

void log_line(std::string_view line) {
  Console& out = console();
  const std::scoped_lock lock(out.mutex);
  const std::string text = terminal_text(line) + '\n';
  const bool showing = out.is_terminal && !out.progress.empty();
  write(showing ? std::string(kEraseLine) + text + fit_to_terminal(out.progress) : text);
}

void show_progress(std::string_view line) {
  Console& out = console();
  const std::scoped_lock lock(out.mutex);
  out.progress = printable(terminal_text(line));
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
