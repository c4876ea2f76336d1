#include "rating/reference_nets.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/io/sha256.h"
#include "net/model/named_nets.h"

namespace kiai::rating {
namespace {

// They learnt on 7x7 and larger boards, with komi drawn around the default.
constexpr int kSmallestReferenceSide = 7;
constexpr float kReferenceKomiReach = 2;

data::ReferenceEntry reference_named(const char* name) {
  return {.name = name, .sha256 = to_hex(sha256(net::built_in_net_file(name)))};
}

const std::array<data::ReferenceEntry, 3>& all_references() {
  static const std::array references{reference_named(net::kSpecialNet),
                                     reference_named(net::kNetForAllBoards),
                                     reference_named(net::kBuiltInNet)};
  return references;
}

}  // namespace

std::vector<data::ReferenceEntry> reference_nets_for(go::BoardSize size, const go::Rules& rules) {
  if (std::min(size.width, size.height) < kSmallestReferenceSide ||
      std::fabs(rules.komi - go::Rules().komi) > kReferenceKomiReach) {
    return {};
  }
  const auto& [for_9x9, for_all_boards, for_all_rules] = all_references();
  // The zero nets know only how area is counted. A friendly pass changes no count.
  if (rules.scoring != go::Scoring::kArea || rules.tax != go::Tax::kNone || rules.button) {
    return {for_all_rules};
  }
  if (size == net::kSpecialBoard) return {for_9x9, for_all_boards};
  return {for_all_boards};
}

std::string_view reference_net_file(std::string_view sha256) {
  for (const data::ReferenceEntry& reference : all_references()) {
    if (reference.sha256 == sha256) return net::built_in_net_file(reference.name);
  }
  return {};
}

}  // namespace kiai::rating
