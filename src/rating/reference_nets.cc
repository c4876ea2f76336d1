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

// The net for 9x9 first.
const std::array<data::ReferenceEntry, 2>& all_references() {
  static const std::array references{reference_named(net::kSpecialNet),
                                     reference_named(net::kNetForAllBoards)};
  return references;
}

}  // namespace

std::vector<data::ReferenceEntry> reference_nets_for(go::BoardSize size, const go::Rules& rules) {
  if (std::min(size.width, size.height) < kSmallestReferenceSide ||
      std::fabs(rules.komi - go::Rules().komi) > kReferenceKomiReach) {
    return {};
  }
  return {all_references().begin() + (size == net::kSpecialBoard ? 0 : 1), all_references().end()};
}

std::string_view reference_net_file(std::string_view sha256) {
  for (const data::ReferenceEntry& reference : all_references()) {
    if (reference.sha256 == sha256) return net::built_in_net_file(reference.name);
  }
  return {};
}

}  // namespace kiai::rating
