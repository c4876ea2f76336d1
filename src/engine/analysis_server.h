// KataGo's JSON analysis protocol: requests in, and replies out as their searches end.
#pragma once

#include <iosfwd>
#include <optional>

#include "engine/settings.h"

namespace kiai {

struct AnalysisServerSettings {
  AnalysisServerSettings();

  EngineSettings engine;
  int analyses = 16;
  bool quit_without_waiting = false;
  bool warn_unused = true;

  void declare(Options& options);
};

// Serves until `in` ends and every turn has had its last reply. The calling thread reads; another
// does all the writing, so a client may send everything before it reads anything. Throws if `out`
// fails.
void serve_analysis(AnalysisPool& pool, const std::optional<Model>& human,
                    const AnalysisServerSettings& settings, std::istream& in, std::ostream& out);

}  // namespace kiai
