#include "backend/table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "backend/config.h"

namespace kiai::backend {
namespace {

BackendEntry with_kind(BackendKind kind, BackendEntry entry) {
  entry.kind = kind;
  return entry;
}

// The options that are set and that only some back ends honour. Every back end has a device 0.
std::vector<std::string_view> special_options_in(const BackendConfig& config) {
  const BackendConfig usual;
  std::vector<std::string_view> names;
  if (config.kernels != usual.kernels) names.emplace_back("kernels");
  if (config.shared_kilobytes != usual.shared_kilobytes) names.emplace_back("shared-kb");
  if (config.gpus() != usual.gpus()) names.emplace_back("gpus");
  if (!config.tile.empty()) names.emplace_back("tile");
  if (!config.instructions.empty()) names.emplace_back("instructions");
  return names;
}

std::string name_those_that(const auto& honours, std::string_view option) {
  std::vector<std::string_view> titles;
  for (const BackendEntry& entry : backend_table()) {
    if (honours(entry)) titles.push_back(entry.title);
  }
  return fmt::format("--{} needs the {} back end", option, fmt::join(titles, " or "));
}

}  // namespace

bool BackendEntry::has(Precision precision) const {
  return precision == Precision::kAuto || std::ranges::count(precisions, precision) > 0;
}

std::optional<std::string> BackendEntry::objection_to(const BackendConfig& config) const {
  for (const std::string_view option : special_options_in(config)) {
    const auto honours = [&](const BackendEntry& entry) {
      return std::ranges::count(entry.options, option) > 0;
    };
    if (!honours(*this)) return name_those_that(honours, option);
  }
  if (has(config.precision)) return std::nullopt;
  return name_those_that([&](const BackendEntry& entry) { return entry.has(config.precision); },
                         fmt::format("precision {}", name_of(config.precision)));
}

const std::vector<BackendEntry>& backend_table() {
#define KIAI_BACKEND_ROW(kind, entry) with_kind(BackendKind::kind, entry()),
  static const std::vector<BackendEntry> table{KIAI_BACKENDS(KIAI_BACKEND_ROW)};
#undef KIAI_BACKEND_ROW
  return table;
}

const BackendEntry& entry_of(BackendKind kind) {
  return backend_table().at(static_cast<std::size_t>(kind) - 1);
}

}  // namespace kiai::backend
