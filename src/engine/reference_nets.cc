#include "engine/reference_nets.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/sha256.h"
#include "engine/named_nets.h"

namespace kiai {
namespace {

// They learnt on 7x7 and larger boards, with komi drawn around the default.
constexpr int kSmallestReferenceSide = 7;
constexpr float kReferenceKomiReach = 2;

ReferenceEntry reference_named(const char* name) {
  return {.name = name, .sha256 = to_hex(sha256(built_in_net_file(name)))};
}

// The net for 9x9 first.
const std::array<ReferenceEntry, 2>& all_references() {
  static const std::array references{reference_named(kSpecialNet),
                                     reference_named(kNetForAllBoards)};
  return references;
}

}  // namespace

std::vector<ReferenceEntry> reference_nets_for(BoardSize size, const Rules& rules) {
  if (std::min(size.width, size.height) < kSmallestReferenceSide ||
      std::fabs(rules.komi - Rules().komi) > kReferenceKomiReach) {
    return {};
  }
  return {all_references().begin() + (size == kSpecialBoard ? 0 : 1), all_references().end()};
}

std::string_view reference_net_file(std::string_view sha256) {
  for (const ReferenceEntry& reference : all_references()) {
    if (reference.sha256 == sha256) return built_in_net_file(reference.name);
  }
  return {};
}

}  // namespace kiai
