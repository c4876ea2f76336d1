#include "library/game/stored_analysis.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/error.h"
#include "base/text/lines.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "go/records/sgf/points.h"

namespace kiai::library {
namespace {

constexpr std::string_view kAnalysisVersion = "1";
constexpr std::string_view kNetProperty = "XKN";
constexpr std::string_view kPositionProperty = "XKA";
constexpr std::string_view kCandidateProperty = "XKC";
constexpr std::string_view kPlayedProperty = "XKP";
constexpr std::string_view kPassLetters = "tt";
constexpr float kLargestLead = 2 * (go::kMaxArea + go::kMaxKomi);

// The words of one value, in turn. Throws if one is missing or out of range.
class Words {
 public:
  explicit Words(std::string_view text) : words_(split_words(text)) {}

  bool has_more() const { return next_ < words_.size(); }

  std::string_view word() {
    if (!has_more()) throw Error("a value is cut short");
    return words_[next_++];
  }

  template <class T>
  T number(T least, T most) {
    const std::optional<T> value = parse_number<T>(word());
    if (!value || *value < least || *value > most) throw Error("a number is out of range");
    return *value;
  }

  std::int64_t visits() { return number<std::int64_t>(0, INT32_MAX); }
  review::Outlook outlook() { return {number(0.0F, 1.0F), number(-kLargestLead, kLargestLead)}; }

  std::vector<go::Move> line(go::BoardSize size) {
    std::vector<go::Move> moves;
    for (std::string_view rest = word(); !rest.empty(); rest.remove_prefix(2)) {
      const std::string_view letters = rest.substr(0, 2);
      moves.push_back(letters == kPassLetters ? go::kPass : go::read_sgf_point(letters, size));
    }
    return moves;
  }

 private:
  std::vector<std::string_view> words_;
  std::size_t next_ = 0;
};

std::string line_letters(std::span<const go::Move> line, go::BoardSize size) {
  std::string letters;
  for (const go::Move move : line) {
    letters += move == go::kPass ? std::string(kPassLetters) : go::sgf_coordinates(move, size);
  }
  return letters;
}

std::string outlook_figures(review::Outlook outlook) {
  return fmt::format("{:.4f} {:.2f}", std::clamp(outlook.win_rate, 0.0F, 1.0F), outlook.lead);
}

review::Candidate read_candidate(Words words, go::BoardSize size) {
  review::Candidate candidate{.line = words.line(size)};
  candidate.move = candidate.line.front();
  candidate.visits = words.visits();
  const review::Outlook outlook = words.outlook();
  candidate.win_rate = outlook.win_rate;
  candidate.lead = outlook.lead;
  candidate.prior = words.number(0.0F, 1.0F);
  if (words.has_more()) candidate.checked = words.outlook();
  return candidate;
}

review::PlayedMove read_played(Words words, go::BoardSize size) {
  const std::vector<go::Move> line = words.line(size);
  return {.move = line.front(),
          .after = words.outlook(),
          .reply = {line.begin() + 1, line.end()},
          .kind = static_cast<review::Kind>(words.number(0, review::kKinds - 1))};
}

void remove_analysis(go::SgfNode& node) {
  for (const std::string_view name : {kPositionProperty, kCandidateProperty, kPlayedProperty}) {
    node.remove(name);
  }
}

}  // namespace

std::string format_stamp(std::uint64_t stamp) { return fmt::format("{:08x}", stamp >> 32); }

std::optional<AnalysingNet> read_analysing_net(const go::SgfNode& root) {
  const std::string text = root.text(kNetProperty);
  const std::vector<std::string_view> values = split_lines(text);
  if (values.size() != 4 || values[0] != kAnalysisVersion) return std::nullopt;
  return AnalysingNet{std::string(values[1]), one_line(values[2]), values[3] == "score"};
}

void start_analysis(const AnalysingNet& net, go::SgfTree& tree) {
  for (go::SgfNode& node : tree.nodes) remove_analysis(node);
  go::SgfNode& root = tree.root();
  root.remove(kReviewedProperty);
  root.remove(kNetProperty);
  for (const std::string& value :
       {std::string(kAnalysisVersion), one_line(net.identity), one_line(net.name),
        std::string(net.has_score ? "score" : "no score")}) {
    root.add(kNetProperty, value);
  }
}

std::optional<review::PositionReview> read_analysis(const go::SgfNode& node, std::uint64_t stamp,
                                                    go::BoardSize size) try {
  const std::string position = node.text(kPositionProperty);
  Words words(position);
  if (!words.has_more() || words.word() != format_stamp(stamp)) return std::nullopt;
  review::PositionReview found{.visits = words.visits()};
  const review::Outlook outlook = words.outlook();
  found.win_rate = outlook.win_rate;
  found.lead = outlook.lead;
  for (const go::SgfNode::Property& property : node.properties) {
    for (const std::string& value : property.values) {
      if (property.name == kCandidateProperty)
        found.candidates.push_back(read_candidate(Words(value), size));
      if (property.name == kPlayedProperty) found.played.push_back(read_played(Words(value), size));
    }
  }
  if (found.candidates.empty() ||
      std::max(found.candidates.size(), found.played.size()) > go::kMaxArea + 1) {
    return std::nullopt;
  }
  return found;
} catch (const Error&) {
  return std::nullopt;
}

void write_analysis(const review::PositionReview& found, std::uint64_t stamp, go::BoardSize size,
                    go::SgfNode& node) {
  remove_analysis(node);
  node.add(kPositionProperty, fmt::format("{} {} {}", format_stamp(stamp), found.visits,
                                          outlook_figures({found.win_rate, found.lead})));
  for (const review::Candidate& candidate : found.candidates) {
    std::string value = fmt::format(
        "{} {} {} {:.3f}", line_letters(candidate.line, size), candidate.visits,
        outlook_figures({candidate.win_rate, candidate.lead}), std::max(candidate.prior, 0.0F));
    if (candidate.checked) value += ' ' + outlook_figures(*candidate.checked);
    node.add(kCandidateProperty, value);
  }
  for (const review::PlayedMove& played : found.played) {
    node.add(kPlayedProperty,
             fmt::format("{}{} {} {}", line_letters({&played.move, 1}, size),
                         line_letters(played.reply, size), outlook_figures(played.after),
                         static_cast<int>(played.kind)));
  }
}

}  // namespace kiai::library
