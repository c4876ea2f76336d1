// Analysis as SGF properties of kiai's own, which docs/formats.md describes. Other programs keep
// them but may change the moves, so each position's analysis carries a stamp of that position.
// What is damaged or has the wrong stamp reads as absent.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "go/records/sgf/tree.h"
#include "review/verdict.h"

namespace kiai::library {

inline constexpr std::string_view kReviewedProperty = "XKR";

// All of one record's analysis is by one net.
struct AnalysingNet {
  std::string identity;  // As net_identity gives it.
  std::string name;
  bool has_score = false;
};

std::string format_stamp(std::uint64_t stamp);

std::optional<AnalysingNet> read_analysing_net(const go::SgfNode& root);
// Also removes all analysis.
void start_analysis(const AnalysingNet& net, go::SgfTree& tree);

// The ownership is not stored, and neither is whose turn it is.
std::optional<review::PositionReview> read_analysis(const go::SgfNode& node, std::uint64_t stamp,
                                                    go::BoardSize size);
void write_analysis(const review::PositionReview& found, std::uint64_t stamp, go::BoardSize size,
                    go::SgfNode& node);

}  // namespace kiai::library
