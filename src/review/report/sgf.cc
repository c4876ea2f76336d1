// A review written into its game's record. Nothing that the record had is changed or moved.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "go/records/find_games.h"
#include "review/review.h"
#include "review/words.h"

namespace kiai::review {
namespace {

constexpr std::string_view kMistakesHeading = "\n\nWorst mistakes:\n";

struct MoveNode {
  int node = 0;
  // Where a variation in its place starts. Nothing if the node has more to it than this move.
  std::optional<int> fork;
};

// One for each move of the main line.
std::vector<MoveNode> places_of_moves(const go::SgfTree& record) {
  const std::vector<int> line = record.main_line();  // Ascending: a child comes after its parent.
  const std::vector<int> nodes = record.move_nodes();
  std::vector<MoveNode> moves;
  for (const int index : nodes) {
    const go::SgfNode& node = record.nodes[index];
    const bool is_plain = index > 0 && std::ranges::equal_range(nodes, index).size() == 1 &&
                          !node.has("AB") && !node.has("AW") && !node.has("AE");
    moves.push_back({index});
    if (is_plain) moves.back().fork = *std::prev(std::ranges::lower_bound(line, index));
  }
  return moves;
}

std::string summary_comment(const Review& review, const go::GameFile& file) {
  std::string text = fmt::format("{} {}, under {}.", go::kReviewWords, one_line(review.net_name()),
                                 rules_words(file));
  for (const std::string& note : file.notes) text += '\n' + note;
  for (const std::string& caveat : review.caveats()) text += '\n' + caveat;
  std::string_view before = kMistakesHeading;
  for (const Verdict& mistake : review.mistakes()) {
    text.append(std::exchange(before, "\n")).append(mistake_words(review, mistake));
  }
  return text;
}

// SGF allows one of these four in a node.
void mark_as_bad(go::SgfNode& node, Grade grade) {
  if (node.has("BM") || node.has("DO") || node.has("IT") || node.has("TE")) return;
  if (grade == Grade::kInaccuracy) return node.add("DO", "");
  node.add("BM", grade == Grade::kBlunder ? "2" : "1");
}

void add_better_line(go::SgfTree& record, int fork, const Review& review, const Verdict& verdict) {
  const auto first = static_cast<int>(record.nodes.size());
  go::Color color = verdict.played.color;
  int node = fork;
  for (const go::Move move : verdict.better.line) {
    node = record.add_move(node, color, move, review.size());
    color = go::opponent(color);
  }
  record.nodes[first].add_comment(
      fmt::format("kiai: better than the game's move, by {}.", loss_words(review, verdict)));
}

void annotate_move(go::SgfTree& record, MoveNode where, const Review& review, int number) {
  const std::optional<PositionReview>& after = review.at(number);
  if (!after) return;
  const std::optional<Verdict> verdict = review.verdict(number);
  const bool is_bad = verdict && verdict->grade >= Grade::kInaccuracy;
  go::SgfNode& node = record.nodes[where.node];
  node.add_comment(fmt::format("kiai: {}.{}", outlook_words(review, *after),
                               is_bad ? '\n' + mistake_words(review, *verdict) : ""));
  // Sabaki draws its graph from this.
  if (!node.has("SBKV")) node.add("SBKV", fmt::format("{:.2f}", 100 * after->win_rate));
  if (!is_bad) return;
  mark_as_bad(node, verdict->grade);
  if (where.fork) add_better_line(record, *where.fork, review, *verdict);
}

}  // namespace

go::SgfTree annotated_record(const Review& review, const go::GameFile& file) {
  go::SgfTree record = file.tree;
  record.root().remove("XK");  // An earlier review's stamp: see review/files.h.
  const std::vector<MoveNode> moves = places_of_moves(record);
  record.root().add_comment(summary_comment(review, file));
  for (int number = 1; number <= review.move_count(); ++number) {
    annotate_move(record, moves.at(number - 1), review, number);
  }
  return record;
}

std::string_view mistakes_in_sgf(std::string_view sgf) {
  const std::size_t heading = sgf.find(kMistakesHeading, sgf.rfind(go::kReviewWords));
  if (heading == std::string_view::npos) return {};
  sgf.remove_prefix(heading + kMistakesHeading.size());
  return sgf.substr(0, sgf.find(']'));
}

}  // namespace kiai::review
