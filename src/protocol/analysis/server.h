// KataGo's JSON analysis protocol: requests in, and replies out as their searches end.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "engine/settings.h"

namespace kiai::protocol {

struct AnalysisServerSettings {
  AnalysisServerSettings();

  engine::EngineSettings engine;
  int analyses = 16;
  bool quit_without_waiting = false;
  bool warn_unused = true;

  void declare(Options& options);
};

// The streams to a client.
struct AnalysisConnection {
  // What arrives within that many seconds, perhaps nothing. Empty once the input has ended.
  std::function<std::optional<std::string>(double seconds)> receive;
  std::function<bool(std::string_view)> send;  // False if it fails.
  std::function<bool()> can_send;

  static AnalysisConnection on_stdio();
};

// Serves until the input ends and every turn has had its last reply. The calling thread reads;
// another does all the writing, so a client may send everything before it reads anything. Throws as
// soon as replies can no longer be sent.
void serve_analysis(search::AnalysisPool& pool, const std::optional<backend::Model>& human,
                    const AnalysisServerSettings& settings, const AnalysisConnection& client);

}  // namespace kiai::protocol
