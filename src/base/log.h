// Messages for people, on stderr. Safe from any thread.
#pragma once

#include <string_view>

namespace kiai {

void log_line(std::string_view line);

// On a terminal, a line that replaces itself and stays below the log. Elsewhere, a plain line
// every few seconds.
void show_progress(std::string_view line);

// Leaves the newest progress line standing.
void end_progress();

}  // namespace kiai
